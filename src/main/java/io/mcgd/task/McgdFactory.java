package io.mcgd.task;

import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.optim.ConvexSet;
import io.mcgd.optim.GradientError;
import io.mcgd.optim.McgdRule;
import io.mcgd.optim.Schedule;
import io.mcgd.optim.mcgd.McgdOptimizer;

/** Builds the optimizer of {@code --optimizer mcgd} and its parts from a job's configuration. */
public final class McgdFactory {
    private McgdFactory() {}

    public static McgdOptimizer createOptimizer(TrainingConfig config) {
        return new McgdOptimizer(
                createRule(config),
                config.getModel().getLayout(),
                TrainableModel.getInitialOutputCount(config),
                config.getFeatureConfig().intercept(),
                config.get(Options.SEED));
    }

    static McgdRule createRule(TrainingConfig config) {
        McgdRule rule = McgdRule.withSteps(config.get(Options.STEP), config.get(Options.DECAY))
                .within(createFeasibleSet(config))
                .withL2(config.find(Options.L2).orElse(0.0));
        double noise = config.find(Options.NOISE).orElse(0.0);
        return noise > 0
                ? rule.withError(new GradientError.Injected(
                        new Schedule(noise, config.get(Options.NOISE_DECAY)), config.get(Options.SEED)))
                : rule;
    }

    public static ConvexSet createFeasibleSet(TrainingConfig config) {
        return config.find(Options.RADIUS)
                .<ConvexSet>map(ConvexSet.Ball::new)
                .or(() -> config.find(Options.L1_RADIUS).map(ConvexSet.L1Ball::new))
                .or(() -> config.find(Options.SIMPLEX).map(_ -> new ConvexSet.Simplex(1)))
                .or(() -> config.find(Options.NON_NEGATIVE).map(_ -> ConvexSet.Box.NON_NEGATIVE))
                .or(() -> config.find(Options.BOX).map(bounds -> new ConvexSet.Box(bounds.get(0), bounds.get(1))))
                .orElse(ConvexSet.Box.UNBOUNDED);
    }
}

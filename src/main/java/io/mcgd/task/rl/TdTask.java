package io.mcgd.task.rl;

import io.mcgd.config.Options;
import io.mcgd.config.PredictionType;
import io.mcgd.config.TaskType;
import io.mcgd.config.TrainingConfig;
import io.mcgd.features.DeferredScalingEncoder;
import io.mcgd.optim.SingleIterateOptimizer;
import io.mcgd.optim.td.NormalizedTdOptimizer;
import io.mcgd.task.McgdFactory;
import io.mcgd.task.TaskContext;
import io.mcgd.task.TaskDefinition;
import io.mcgd.task.TaskTrainer;
import io.mcgd.task.TrainableModel;

/** A task that learns from transitions: the value of a policy, or the value of each action. */
public record TdTask(TaskType type) implements TaskDefinition {
    @Override
    public String getWireName() {
        return type.getWireName();
    }

    @Override
    public TaskTrainer createTrainer(TaskContext context) {
        TrainingConfig config = context.config();
        NormalizedTdOptimizer selfTuningOptimizer = config.isAutoOptimizer()
                ? new NormalizedTdOptimizer(
                        config.getModel().getLayout(),
                        TrainableModel.getInitialOutputCount(config),
                        !isControl(config),
                        config.get(Options.SEED))
                : null;
        SingleIterateOptimizer optimizer =
                selfTuningOptimizer != null ? selfTuningOptimizer : McgdFactory.createOptimizer(config);
        TrainableModel model = new TrainableModel(context, optimizer);
        TdLearner learner = new TdLearner(model.getLearner(), optimizer, selfTuningOptimizer);
        return new TdTrainer(
                context, model, (encoder, isTabular) -> createAlgorithm(config, learner, encoder, isTabular));
    }

    static boolean isControl(TrainingConfig config) {
        return config.getPredictionType() == PredictionType.ACTION_VALUES;
    }

    private static TdAlgorithm createAlgorithm(
            TrainingConfig config, TdLearner learner, DeferredScalingEncoder encoder, boolean isTabular) {
        TdConfig tdConfig = new TdConfig(
                isControl(config),
                config.get(Options.DISCOUNT),
                config.get(Options.LAMBDA),
                config.get(Options.REPLAY),
                config.get(isTabular ? Options.TABULAR_MEMORY : Options.MEMORY),
                config.get(Options.SEED));
        if (isTabular) {
            return new TabularValueIteration(tdConfig, learner);
        }
        return config.getModel().isLinear() && !tdConfig.isControl()
                ? new LinearTdLambda(tdConfig, learner, encoder)
                : new SemiGradientTd(tdConfig, learner, config.getModel(), encoder);
    }

    /** At discount 0, TD learning is a regression on the reward. */
    @Override
    public String describeTheoremCoverage(TrainingConfig config) {
        if (config.get(Options.DISCOUNT) == 0) {
            return config.get(Options.REPLAY) == 0
                    ? TaskDefinition.super.describeTheoremCoverage(config)
                    : "Replayed steps do not follow the chain, so the MCGD theorem does not cover them (needs --replay 0).";
        }
        return isControl(config)
                ? "Q-learning is a semi-gradient method, so the MCGD theorem does not cover it."
                : "TD learning is a semi-gradient method (off the policy, a linear model's is a gradient method with an estimated gradient), so the MCGD theorem does not cover it.";
    }
}

package io.mcgd.tools.demo;

import io.mcgd.config.TrainingConfig;
import io.mcgd.scoring.GreedyPolicy;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.tools.sim.CartPole;
import io.mcgd.tools.sim.CartPoleActors;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Closed-loop demo: CartPole actors follow the policy of the latest snapshot, and their transitions train the next
 * snapshot.
 */
final class CartPoleDemoScenario implements DemoScenario {
    private static final int EVALUATION_EPISODE_COUNT = 10;
    private static final int BAR_WIDTH = 20;

    private final CartPoleActors actors;
    private final double recordsPerSecond;
    /** Set by the consumer thread; after that, only the producer thread uses the instance. */
    private volatile @Nullable GreedyPolicy policy;

    CartPoleDemoScenario(long seed, double recordsPerSecond) {
        actors = new CartPoleActors(seed);
        this.recordsPerSecond = recordsPerSecond;
    }

    @Override
    public TrainingConfig getTrainingConfig() {
        return TrainingConfig.of(Map.of("task", "control", "key", "env", "hidden", "64,64"));
    }

    @Override
    public double getRecordsPerSecond() {
        return recordsPerSecond;
    }

    @Override
    public byte[] nextRecord() {
        return actors.nextJson(policy);
    }

    @Override
    public String evaluateSnapshot(Snapshot snapshot) {
        policy = new GreedyPolicy(snapshot);
        double meanStepCount = CartPoleActors.computeMeanReturn(
                new GreedyPolicy(snapshot), EVALUATION_EPISODE_COUNT, snapshot.version());
        int filledWidth = (int) Math.round(BAR_WIDTH * meanStepCount / CartPole.MAX_EPISODE_STEPS);
        return String.format(
                Locale.ROOT,
                "[%s%s] mean episode length %.0f of %d steps",
                "#".repeat(filledWidth),
                ".".repeat(BAR_WIDTH - filledWidth),
                meanStepCount,
                CartPole.MAX_EPISODE_STEPS);
    }
}

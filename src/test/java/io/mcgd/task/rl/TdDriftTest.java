package io.mcgd.task.rl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.train.TrainerCheckpoints;
import io.mcgd.train.TrainerHarness;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests which state value and control jobs discard after a drift, and which they retain. */
class TdDriftTest {
    private static RandomWalkMdp createRandomWalk(boolean useVectors) {
        return new RandomWalkMdp(useVectors ? RandomWalkMdp.ONE_HOT : RandomWalkMdp.DISCRETE);
    }

    private static long getDriftCount(TrainerHarness harness) {
        return harness.trainer.getStatistics().convergence().driftEventCount();
    }

    @ParameterizedTest
    @CsvSource({
        "'', false, 0.5, -1",
        "'', true, 0.5, -1",
        "hidden=16, true, 0.5, -1",
        "'', false, 0.9, 1",
        "'', true, 0.9, 1"
    })
    void valuesTrackRewardAndPolicyChanges(
            String options, boolean useVectors, double rightProbability, double terminalReward) {
        RandomWalkMdp walk = createRandomWalk(useVectors);

        TrainerHarness harness = TdLearningTest.createHarness("task=value " + options)
                .train(walk.generateLog(12_000, 0.5, 1))
                .train(walk.generateLog(8000, rightProbability, terminalReward));

        // The new policy rarely visits the first state.
        assertThat(Arrays.copyOfRange(walk.predictValues(harness), 1, RandomWalkMdp.STATE_COUNT))
                .containsExactly(
                        Arrays.copyOfRange(
                                RandomWalkMdp.computeExactValues(rightProbability, terminalReward),
                                1,
                                RandomWalkMdp.STATE_COUNT),
                        within(0.05));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void controlTracksRewardChange(boolean useVectors) {
        RandomWalkMdp walk = createRandomWalk(useVectors);

        TrainerHarness harness = TdLearningTest.createHarness("task=control")
                .train(walk.generateLog(12_000, 0.5, 1))
                .train(walk.generateLog(5000, 0.5, -1));

        assertThat(walk.predictActionValues(harness, 4)).containsExactly(new double[] {0, -1}, within(0.01));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void controlTracksDynamicsChange(boolean useVectors) {
        RandomWalkMdp walk = createRandomWalk(useVectors);
        TrainerHarness harness = TdLearningTest.createHarness("task=control").train(walk.generateLog(12_000, 0.5, 1));

        walk.swapActions();
        harness.train(walk.generateLog(5000, 0.5, 1));

        assertThat(walk.predictActionValues(harness, 2)).containsExactly(new double[] {0.81, 0.6561}, within(0.01));
    }

    /** The new policy visits only states that the old policy did not. */
    @Test
    void replayBufferIsRetainedWhenOnlyPolicyChanges() {
        Random random = new Random(1);
        List<String> records = TrainerHarness.createRecords(16_000, i -> {
            int state = i < 8000 ? 0 : random.nextInt(2) + 1;
            return TrainerHarness.createRecord(
                    "obs",
                    RandomWalkMdp.ONE_HOT.apply(state),
                    "action",
                    0,
                    "reward",
                    3 * state + random.nextGaussian(),
                    "terminated",
                    true);
        });
        TrainerHarness harness = TdLearningTest.createHarness("task=control").train(records.subList(0, 8000));
        int sizeBefore = TrainerCheckpoints.save(harness.trainer).length;

        harness.train(records.subList(8000, 16_000));

        assertThat(getDriftCount(harness)).isPositive();
        assertThat(TrainerCheckpoints.save(harness.trainer).length)
                .as("checkpoint size after the replay buffer has doubled")
                .isGreaterThan(sizeBefore * 3 / 2);
    }

    @Test
    void unchangedStatesRetainAllCounts() {
        Random random = new Random(1);
        double[] sums = new double[3];
        List<String> records = TrainerHarness.createRecords(30_000, i -> {
            double[] rewards = {
                random.nextGaussian(), random.nextInt(500) == 0 ? 10 : 0, random.nextGaussian() + (i < 18_000 ? 0 : 5)
            };
            sums[i % 3] += rewards[i % 3];
            return TrainerHarness.createRecord("obs", i % 3, "reward", rewards[i % 3], "terminated", true);
        });

        TrainerHarness harness = TdLearningTest.createHarness("task=value").train(records);

        double[] values = TdLearningTest.predictStates(harness, harness.buildServedModel(), 3, RandomWalkMdp.DISCRETE);
        assertThat(values[0]).isCloseTo(sums[0] / 10_000, within(1e-9));
        assertThat(values[1]).isCloseTo(sums[1] / 10_000, within(1e-9));
        assertThat(values[2]).isCloseTo(5, within(0.1));
    }

    @ParameterizedTest
    @CsvSource({"task=value, false", "task=value, true", "task=control, false", "task=control, true"})
    void restartAfterDriftPreservesState(String options, boolean useVectors) {
        RandomWalkMdp walk = createRandomWalk(useVectors);
        List<String> records = new ArrayList<>(walk.generateLog(6000, 0.5, 1));
        records.addAll(walk.generateLog(4000, 0.5, -1));

        TrainerHarness uninterrupted = TdLearningTest.createHarness(options).train(records);
        TrainerHarness restarted = TdLearningTest.createHarness(options).trainWithRestarts(records);

        assertThat(getDriftCount(uninterrupted)).isPositive();
        assertThat(TrainerCheckpoints.save(restarted.trainer))
                .isEqualTo(TrainerCheckpoints.save(uninterrupted.trainer));
    }
}

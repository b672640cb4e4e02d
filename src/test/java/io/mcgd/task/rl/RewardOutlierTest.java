package io.mcgd.task.rl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.mcgd.evaluation.TrainingStatistics;
import io.mcgd.evaluation.TrainingStatistics.ScoreSource;
import io.mcgd.train.TrainerCheckpoints;
import io.mcgd.train.TrainerHarness;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that a reward incident has a bounded effect, and that a rare reward that recurs counts in full. */
class RewardOutlierTest {
    private static final int STATE_COUNT = 5;
    private static final String TABULAR = "task=value";

    /** Returns a cycle of states. Its two actions, which only a control task reads, have the same effect. */
    private static List<String> generateCycle(int stepCount, IntToDoubleFunction reward) {
        return TrainerHarness.createRecords(
                stepCount,
                step -> TrainerHarness.createRecord(
                        "obs",
                        step % STATE_COUNT,
                        "action",
                        step % 2,
                        "reward",
                        reward.applyAsDouble(step),
                        "next_obs",
                        (step + 1) % STATE_COUNT));
    }

    private static TrainerHarness createHarness(String options) {
        return new TrainerHarness("label=reward discount=0.9 " + options);
    }

    private static double computeMeanValue(String options, int stepCount, IntToDoubleFunction reward) {
        TrainerHarness harness = createHarness(options).train(generateCycle(stepCount, reward));
        assertThat(harness.trainer.hasDiverged()).isFalse();
        return IntStream.range(0, STATE_COUNT)
                .mapToDouble(state -> harness.predict(TrainerHarness.createRecord("obs", state)))
                .average()
                .orElseThrow();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                TABULAR,
                "task=value replay=2",
                "task=value hidden=8 replay=2",
                "task=control",
                "task=control replay=2",
                "task=control hidden=8 replay=4"
            })
    void valuesRecoverFromRandomIncident(String options) {
        for (int seed = 0; seed < 4; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            int start = seed % 4 == 0 ? random.nextInt(4) : random.nextInt(6000);
            int length = new int[] {1, 1, 40, 600}[seed / 2 % 2 * 2 + seed % 2];
            double outlier =
                    (random.nextBoolean() ? 1 : -1) * Math.pow(10, new int[] {3, 6, 9, 100}[random.nextInt(4)]);

            TrainingStatistics statistics = createHarness(options)
                    .train(generateCycle(
                            20_000,
                            step -> step >= start && step < start + length ? outlier : random.nextDouble(0.5, 1.5)))
                    .trainer
                    .getStatistics();

            String incident = "%d rewards of %g from step %d".formatted(length, outlier, start);
            assertThat(statistics.episodes().meanValue()).as(incident).isCloseTo(10, within(1.0));
            assertThat(statistics.getLoss(ScoreSource.SERVED).recent())
                    .as(incident)
                    .isLessThan(0.2);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {TABULAR, "task=value replay=2", "task=value hidden=8 replay=2", "task=value step=0.1 decay=0"})
    void lateOutlierLeavesValuesUnchanged(String options) {
        assertThat(computeMeanValue(options, 10_000, step -> step == 9990 ? 1e9 : 1))
                .isCloseTo(10, within(0.1));
    }

    @Test
    void outlierAmongZerosIsBounded() {
        assertThat(computeMeanValue(TABULAR, 5000, step -> step == 2000 ? 1e9 : 0))
                .isBetween(0.0, 1.0);
    }

    /** The first column is the usual reward. The tabular value is exact only if the first occurrences count. */
    @ParameterizedTest
    @CsvSource({"1, 1000, 0, 10000", "0, 1, 50000, 55000", "0, 1e6, 50000, 55000", "-1, -1e4, 0, 10000"})
    void recurringRewardCountsFromItsFirstOccurrence(double usualReward, double rareReward, int start, int stepCount) {
        IntToDoubleFunction reward = step -> step >= start && step % 1000 == 500 ? rareReward : usualReward;
        double meanReward =
                IntStream.range(0, stepCount).mapToDouble(reward).average().orElseThrow();

        assertThat(computeMeanValue(TABULAR, stepCount, reward)).isCloseTo(10 * meanReward, withinPercentage(1));
    }

    @ParameterizedTest
    @ValueSource(strings = {TABULAR, "task=value replay=2"})
    void jackpotCountsAlthoughAnOutlierDoesNot(String options) {
        assertThat(computeMeanValue(options, 60_000, step -> step == 30_000 ? 1e9 : step % 1000 == 500 ? 1000 : 1))
                .isCloseTo(20, withinPercentage(15));
    }

    @Test
    void meanReturnRecoversFromOutlier() {
        List<String> records = TrainerHarness.createRecords(
                5000,
                step -> TrainerHarness.createRecord(
                        "obs", step % 5, "reward", step == 4000 ? 1e100 : 1, "terminated", step % 5 == 4));

        assertThat(createHarness(TABULAR)
                        .train(records)
                        .trainer
                        .getStatistics()
                        .episodes()
                        .meanReturn())
                .isEqualTo(5);
    }

    @ParameterizedTest
    @ValueSource(strings = {TABULAR, "task=control hidden=4 replay=1"})
    void restartsPreserveStateAcrossIncident(String options) {
        List<String> records = generateCycle(6000, step -> step >= 800 && step < 1200 ? 1e9 : step % 7);

        assertThat(TrainerCheckpoints.save(createHarness(options).trainWithRestarts(records).trainer))
                .isEqualTo(TrainerCheckpoints.save(createHarness(options).train(records).trainer));
    }
}

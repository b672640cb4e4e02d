package io.mcgd.evaluation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.mcgd.evaluation.TrainingStatistics.ScoreSource;
import io.mcgd.objective.Link;
import io.mcgd.train.TrainerHarness;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that the recent scores, the baselines and the diagnostics recover from an incident. */
class ScoreRecoveryTest {
    /** Returns y = 2x with a noise variance of 0.01, in which {@code field} is multiplied during the incident. */
    private static List<String> generateRecords(
            int count, long seed, String field, int start, int length, double factor) {
        SplittableRandom random = new SplittableRandom(seed);
        return TrainerHarness.createRecords(count, i -> {
            double x = random.nextGaussian();
            double scale = i >= start && i < start + length ? factor : 1;
            double y = 2 * x + 0.1 * random.nextGaussian();
            return TrainerHarness.createRecord(
                    "x", x, "y", field.equals("y") ? scale * y : y, "w", field.equals("w") ? scale : 1);
        });
    }

    /** The model is fixed, so that the test does not depend on how an optimizer recovers. */
    @ParameterizedTest
    @ValueSource(strings = {"y", "w"})
    void recentScoresRecoverFromRandomIncident(String field) {
        for (int seed = 0; seed < 40; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            int start = seed % 4 == 0 ? random.nextInt(4) : random.nextInt(10_000);
            int length = seed % 2 == 0 ? 1 : random.nextInt(1, 1000);
            double factor = Math.pow(10, random.nextInt(3, 100));
            PrequentialEvaluator evaluator = new PrequentialEvaluator(1);
            BaselineEvaluator baselines = new BaselineEvaluator(Link.IDENTITY, null);
            double lastLabel = Double.NaN;
            for (int i = 0; i < 30_000; i++) {
                double scale = i >= start && i < start + length ? factor : 1;
                double prediction = 2 * random.nextGaussian();
                double label = (prediction + 0.1 * random.nextGaussian()) * (field.equals("y") ? scale : 1);
                double weight = field.equals("w") ? scale : 1;
                double error = Math.abs(label - prediction);
                evaluator.recordModelScores(weight, false, error * error, error, error * error, error);
                baselines.scoreSample(label, lastLabel, weight, 0, evaluator.getScores());
                lastLabel = label;
            }

            Map<Score, TrainingStatistics.ScoreMeans> means =
                    evaluator.getScores().computeMeans();
            String incident = "%d samples times %g from %d".formatted(length, factor, start);
            assertThat(means.get(Score.SERVED_LOSS).recent()).as(incident).isCloseTo(0.01, withinPercentage(15));
            assertThat(means.get(Score.PRIOR_LOSS).recent()).as(incident).isCloseTo(4, withinPercentage(15));
            assertThat(means.get(Score.REPEAT_LOSS).recent()).as(incident).isCloseTo(8, withinPercentage(15));
            assertThat(means.values()).as(incident).allMatch(mean -> Double.isFinite(mean.overall()));
        }
    }

    @ParameterizedTest
    @CsvSource({"'', y, 1e99", "'', w, 1e9", "loss=absolute, y, 1e99"})
    void oneOutlierLeavesScoresAndIntervalsUsable(String options, String field, double factor) {
        TrainerHarness harness =
                new TrainerHarness("weight=w " + options).train(generateRecords(20_000, 1, field, 15_000, 1, factor));

        TrainingStatistics statistics = harness.trainer.getStatistics();
        assertThat(statistics.getLoss(ScoreSource.SERVED).recent()).isCloseTo(0.01, withinPercentage(20));
        assertThat(statistics.getLoss(ScoreSource.PRIOR).recent()).isCloseTo(4, withinPercentage(20));
        assertThat(BaselineComparison.ofSamplesAfterFirstHorizon(statistics).beatsBaselines(ScoreSource.SERVED))
                .isTrue();
        assertThat(statistics.convergence().driftEventCount()).isZero();
        assertThat(harness.trainer.getSummary().diagnostics().intervals())
                .filteredOn(interval -> interval.feature().equals("x"))
                .singleElement()
                .satisfies(interval -> assertThat(List.of(interval.lowerBound(), interval.upperBound()))
                        .allMatch(bound -> Math.abs(bound - 2) < 0.05));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3000})
    void labelOutlierDoesNotHideDivergence(int position) {
        TrainerHarness harness =
                new TrainerHarness("weight=w optimizer=mcgd").train(generateRecords(6000, 1, "y", position, 1, 1e9));

        assertThat(harness.trainer.hasDiverged()).isTrue();
    }

    /** For a random walk with unit Gaussian steps, the minimum loss at quantile 0.9 is the density at that quantile. */
    @Test
    void repeatBaselineUsesBestOffsetAndSummaryUsesTrainingLoss() {
        Random random = new Random(1);
        double[] level = {0};
        TrainerHarness harness = new TrainerHarness("loss=quantile quantile=0.9 lags=1")
                .train(TrainerHarness.createRecords(
                        10_000, _ -> TrainerHarness.createRecord("y", level[0] += random.nextGaussian())));

        TrainingStatistics statistics = harness.trainer.getStatistics();
        assertThat(BaselineComparison.ofSamplesAfterFirstHorizon(statistics).getLoss(ScoreSource.REPEAT_LAST))
                .isCloseTo(0.1755, withinPercentage(4));
        assertThat(harness.trainer.getSummary().loss())
                .isEqualTo(statistics.getScore(Score.SERVED_TRAINING_LOSS).recent());
    }

    @Test
    void rareHeavySamplesAreNotDivergence() {
        TrainerHarness harness = new TrainerHarness("weight=w")
                .train(TrainerHarness.createRecords(
                        50_000,
                        i -> TrainerHarness.createRecord(
                                "x", i % 7, "w", i % 1000 == 500 ? 1000 : 1, "y", i % 1000 == 500 ? 1 : 0)));
        assertThat(harness.trainer.hasDiverged()).isFalse();
        assertThat(harness.predict("{\"x\":3}")).isBetween(0.3, 0.7);
    }
}

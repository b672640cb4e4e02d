package io.mcgd.evaluation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.mcgd.evaluation.TrainingStatistics.ScoreSource;
import io.mcgd.train.TrainerCheckpoints;
import io.mcgd.train.TrainerHarness;
import java.util.List;
import java.util.Random;
import java.util.function.ToDoubleBiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the comparison of models with the constant and last-label baselines. */
class BaselineComparisonTest {
    private static List<String> generateRecords(int sampleCount, ToDoubleBiFunction<Double, Random> labelFunction) {
        Random random = new Random(1);
        return TrainerHarness.createRecords(sampleCount, i -> {
            double x = random.nextGaussian();
            return TrainerHarness.createRecord("x", x, "y", labelFunction.applyAsDouble(x, random));
        });
    }

    private static TrainingStatistics trainAndGetStatistics(
            String options, int sampleCount, ToDoubleBiFunction<Double, Random> labelFunction) {
        return new TrainerHarness(options)
                .train(generateRecords(sampleCount, labelFunction))
                .trainer
                .getStatistics();
    }

    private static double samplePressure(double x, Random random) {
        return 101_325 + 2 * x + 0.1 * random.nextGaussian();
    }

    private static double sampleExponential(Random random) {
        return -Math.log(1 - random.nextDouble());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "horizon=10"})
    void largeLabelOffsetDoesNotDistortComparison(String options) {
        TrainingStatistics statistics = trainAndGetStatistics(options, 3000, BaselineComparisonTest::samplePressure);

        for (BaselineComparison comparison : List.of(
                BaselineComparison.ofSamplesAfterFirstHorizon(statistics),
                BaselineComparison.ofRecentSamples(statistics))) {
            assertThat(comparison.getLoss(ScoreSource.PRIOR)).isCloseTo(4, withinPercentage(15));
            assertThat(ScoreSource.LEARNED).allSatisfy(source -> {
                assertThat(comparison.getLoss(source)).isCloseTo(0.01, withinPercentage(40));
                assertThat(comparison.beatsBaselines(source)).isTrue();
            });
        }
    }

    @Test
    void forecastIsAttributedToHorizonOfPrediction() {
        TrainingStatistics statistics = trainAndGetStatistics("ahead=5", 3000, BaselineComparisonTest::samplePressure);

        assertThat(BaselineComparison.ofSamplesAfterFirstHorizon(statistics).getLoss(ScoreSource.SERVED))
                .isCloseTo(4, withinPercentage(15));
    }

    @Test
    void partitionInFirstHorizonIsExcluded() {
        TrainingStatistics inFirstHorizon = trainAndGetStatistics("", 500, BaselineComparisonTest::samplePressure);
        TrainingStatistics pastFirstHorizon = trainAndGetStatistics("", 3000, BaselineComparisonTest::samplePressure);

        assertThat(inFirstHorizon.getLoss(ScoreSource.SERVED).recent()).isNaN();
        assertThat(BaselineComparison.ofRecentSamples(inFirstHorizon).isAvailable())
                .isFalse();
        assertThat(BaselineComparison.ofRecentSamples(inFirstHorizon.plus(pastFirstHorizon))
                        .computeRelativeGain(ScoreSource.SERVED))
                .isEqualTo(
                        BaselineComparison.ofRecentSamples(pastFirstHorizon).computeRelativeGain(ScoreSource.SERVED));
        assertThat(BaselineComparison.ofSamplesAfterFirstHorizon(pastFirstHorizon.plus(inFirstHorizon))
                        .computeRelativeGain(ScoreSource.LIVE))
                .isEqualTo(BaselineComparison.ofSamplesAfterFirstHorizon(pastFirstHorizon)
                        .computeRelativeGain(ScoreSource.LIVE));
    }

    /**
     * On a unit exponential, the minimum loss of a constant is -(1 - q) ln(1 - q) for quantile q, and ln 2 for the
     * absolute error.
     */
    @ParameterizedTest
    @CsvSource({"loss=quantile quantile=0.9, 0.2303", "loss=quantile quantile=0.1, 0.0948", "loss=absolute, 0.6931"})
    void constantBaselineMinimizesTrainingLoss(String options, double minLoss) {
        BaselineComparison informative = BaselineComparison.ofSamplesAfterFirstHorizon(
                trainAndGetStatistics(options, 20_000, (x, random) -> x + sampleExponential(random)));
        BaselineComparison uninformative = BaselineComparison.ofSamplesAfterFirstHorizon(
                trainAndGetStatistics(options, 20_000, (x, random) -> 50 + sampleExponential(random)));

        assertThat(informative.getLoss(ScoreSource.SERVED)).isCloseTo(minLoss, withinPercentage(4));
        assertThat(informative.beatsBaselines(ScoreSource.SERVED)).isTrue();
        assertThat(uninformative.getLoss(ScoreSource.PRIOR)).isCloseTo(minLoss, withinPercentage(4));
        assertThat(uninformative.getUnbeatenBaselines(ScoreSource.SERVED)).containsExactly(ScoreSource.PRIOR);
    }

    @Test
    void hingeModelIsComparedByErrorRate() {
        TrainingStatistics statistics = trainAndGetStatistics(
                "task=binary loss=hinge", 5000, (x, random) -> x + random.nextGaussian() > 0 ? 1 : 0);

        assertThat(BaselineComparison.ofSamplesAfterFirstHorizon(statistics).getLoss(ScoreSource.SERVED))
                .isCloseTo(0.25, withinPercentage(10));
    }

    @Test
    void restartPreservesScores() {
        String options = "loss=huber ahead=3 horizon=200";
        List<String> records = generateRecords(600, BaselineComparisonTest::samplePressure);
        TrainerHarness restarted = new TrainerHarness(options).train(records.subList(0, 204));
        restarted.trainer = TrainerCheckpoints.restore(restarted.config, TrainerCheckpoints.save(restarted.trainer));

        assertThat(restarted
                        .train(records.subList(204, 600))
                        .trainer
                        .getStatistics()
                        .scores())
                .isEqualTo(new TrainerHarness(options)
                        .train(records)
                        .trainer
                        .getStatistics()
                        .scores());
    }
}

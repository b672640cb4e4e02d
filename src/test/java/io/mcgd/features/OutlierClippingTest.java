package io.mcgd.features;

import static io.mcgd.train.TrainerHarness.createRecord;
import static io.mcgd.train.TrainerHarness.createRecords;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.mcgd.config.MemoryBudget;
import io.mcgd.evaluation.Score;
import io.mcgd.merge.ParameterAverager;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.train.TrainerCheckpoints;
import io.mcgd.train.TrainerHarness;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that values far from a numeric feature's mean are clipped only when clipping reduces the loss. */
class OutlierClippingTest {
    private final Random random = new Random(17);

    private List<String> generateSkewedRecords(int count, DoubleUnaryOperator effect) {
        return createRecords(count, i -> {
            double x = Math.exp(1.5 * random.nextGaussian());
            return createRecord("x", x, "y", effect.applyAsDouble(x) + random.nextGaussian());
        });
    }

    private static double getClipLimit(TrainerHarness harness) {
        return harness.buildServedModel().features().getClipLimit(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "loss=absolute", "hidden=4"})
    void heavyTailWithLinearEffectIsNotClipped(String options) {
        TrainerHarness harness = new TrainerHarness(options).train(generateSkewedRecords(30_000, x -> 2 * x));

        assertThat(harness.predict(createRecord("x", 300))).isCloseTo(600, withinPercentage(2));
        assertThat(harness.trainer.getStatistics().getScore(Score.SERVED_LOSS).recent())
                .isLessThan(1.3);
    }

    @Test
    void heavyTailWithSaturatingEffectStaysClipped() {
        TrainerHarness harness = new TrainerHarness("").train(generateSkewedRecords(30_000, x -> Math.min(x, 40)));

        assertThat(getClipLimit(harness)).isEqualTo(FeatureSpace.DEFAULT_CLIP_LIMIT);
        assertThat(harness.predict(createRecord("x", 300))).isCloseTo(40, withinPercentage(20));
    }

    @Test
    void clipLimitResetsWhenEffectSaturates() {
        TrainerHarness harness = new TrainerHarness("").train(generateSkewedRecords(10_000, x -> 2 * x));
        assertThat(getClipLimit(harness)).isGreaterThan(FeatureSpace.DEFAULT_CLIP_LIMIT);

        assertThat(getClipLimit(harness.train(generateSkewedRecords(60_000, x -> 2 * Math.min(x, 30)))))
                .isEqualTo(FeatureSpace.DEFAULT_CLIP_LIMIT);
    }

    @ParameterizedTest
    @CsvSource({"1e9, 0", "-1e9, 3"})
    void spikeInHeavyTailPreservesClipLimitAndWeight(double x, double y) {
        TrainerHarness harness = new TrainerHarness("").train(generateSkewedRecords(10_000, value -> 2 * value));
        double limitBefore = getClipLimit(harness);

        harness.train(List.of(createRecord("x", x, "y", y)));

        assertThat(getClipLimit(harness)).isEqualTo(limitBefore).isGreaterThan(FeatureSpace.DEFAULT_CLIP_LIMIT);
        assertThat(harness.train(generateSkewedRecords(1000, value -> 2 * value))
                        .predict(createRecord("x", 50)))
                .isCloseTo(100, withinPercentage(2));
    }

    @ParameterizedTest
    @CsvSource({"0, 1, 0.005", "0, 1, 0.001", "2, -1, 0.005"})
    void learnsCoefficientOfRareValue(double commonValue, double rareValue, double rareFraction) {
        TrainerHarness harness = new TrainerHarness("").train(createRecords(40_000, i -> {
            double x = random.nextDouble() < rareFraction ? rareValue : commonValue;
            return createRecord("x", x, "y", 5 * x + 0.1 * random.nextGaussian());
        }));

        double midpoint = (commonValue + rareValue) / 2;
        assertThat(harness.predict(createRecord("x", rareValue))).isCloseTo(5 * rareValue, within(0.2));
        assertThat(harness.predict(createRecord("x", midpoint))).isCloseTo(5 * midpoint, within(0.2));
    }

    @Test
    void learnsCoefficientOfZeroInflatedFeature() {
        TrainerHarness harness = new TrainerHarness("").train(createRecords(60_000, i -> {
            double x = random.nextInt(200) == 0 ? random.nextExponential() : 0;
            return createRecord("x", x, "y", 10 * x + random.nextGaussian());
        }));

        assertThat(harness.predict(createRecord("x", 0.5))).isCloseTo(5, withinPercentage(10));
        assertThat(harness.predict(createRecord("x", 4))).isCloseTo(40, withinPercentage(10));
    }

    @Test
    void restartsAndSnapshotsPreserveClipLimits() {
        List<String> inputRecords = generateSkewedRecords(10_000, x -> 2 * x);
        TrainerHarness uninterrupted = new TrainerHarness("horizon=500").train(inputRecords);

        TrainerHarness restarted = new TrainerHarness("horizon=500").train(inputRecords.subList(0, 500));
        for (int from = 500; from < inputRecords.size(); from += 500) {
            List<String> nextRecords = inputRecords.subList(from, from + 500);
            List<double[]> expected = restarted.predictRecords(restarted.buildServedModel(), nextRecords);
            restarted.trainer =
                    TrainerCheckpoints.restore(restarted.config, TrainerCheckpoints.save(restarted.trainer));
            restarted.train(nextRecords);
            for (int i = 0; i < nextRecords.size(); i++) {
                assertThat(restarted.servedPredictions.get(from + i)).containsExactly(expected.get(i), within(1e-9));
            }
        }

        assertThat(getClipLimit(restarted)).isGreaterThan(FeatureSpace.DEFAULT_CLIP_LIMIT);
        assertThat(TrainerCheckpoints.save(restarted.trainer))
                .isEqualTo(TrainerCheckpoints.save(uninterrupted.trainer));
    }

    @Test
    void mergedModelUsesLargestClipLimit() {
        TrainerHarness shortRun = new TrainerHarness("").train(generateSkewedRecords(200, x -> 2 * x));
        TrainerHarness longRun = new TrainerHarness("").train(generateSkewedRecords(10_000, x -> 2 * x));

        ServedModel merged = new ParameterAverager(MemoryBudget.forTopic(shortRun.config, 2))
                .merge(shortRun.buildServedModel(), longRun.buildServedModel(), 0.5);

        assertThat(merged.features().getClipLimit(1))
                .isEqualTo(getClipLimit(longRun))
                .isGreaterThan(getClipLimit(shortRun));
    }
}

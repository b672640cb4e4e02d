package io.mcgd.train;

import static io.mcgd.train.TrainerHarness.createRecord;
import static io.mcgd.train.TrainerHarness.createRecords;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.mcgd.data.Rejection;
import io.mcgd.evaluation.Score;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.DoubleStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the default learner on difficult streams whose solutions are known. */
class LearningTest {
    private final Random random = new Random(17);

    private static double getRecentMean(TrainerHarness harness, Score score) {
        return harness.trainer.getStatistics().getScore(score).recent();
    }

    @ParameterizedTest
    @CsvSource({"101325, 500, 0, 1", "0, 1e-12, 0, 1", "0, 1, 1e6, 1e3", "1.7e9, 1e30, 0, 1e-9"})
    void predictionsAreInvariantToAffineScaling(double offset, double scale, double labelOffset, double labelScale) {
        double[] xs = DoubleStream.generate(random::nextGaussian).limit(3000).toArray();
        double[] ys =
                Arrays.stream(xs).map(x -> 2 * x + 0.3 * random.nextGaussian()).toArray();

        TrainerHarness unscaled =
                new TrainerHarness("").train(createRecords(xs.length, i -> createRecord("x", xs[i], "y", ys[i])));
        TrainerHarness rescaled = new TrainerHarness("")
                .train(createRecords(
                        xs.length,
                        i -> createRecord("x", offset + scale * xs[i], "y", labelOffset + labelScale * ys[i])));

        for (int i = 1; i < xs.length; i++) {
            assertThat((rescaled.livePredictions.get(i)[0] - labelOffset) / labelScale)
                    .isCloseTo(unscaled.livePredictions.get(i)[0], within(1e-4));
        }
        assertThat((rescaled.predict(createRecord("x", offset + scale)) - labelOffset) / labelScale)
                .isCloseTo(2, within(0.03));
    }

    @ParameterizedTest
    @CsvSource({
        "100, 1e9, 0",
        "100, 1e9, 2e9",
        "100, 0, 1e12",
        "0, 1e9, 0",
        "1, -1e30, 0",
        "0, 1e9, 2e9",
        "1, 0, 1e9",
        "3000, 1e9, 2e9"
    })
    void recoversFromSingleOutlier(int spikeIndex, double spikeX, double spikeY) {
        TrainerHarness harness = new TrainerHarness("").train(createRecords(4000, i -> {
            double x = random.nextGaussian();
            return i == spikeIndex ? createRecord("x", spikeX, "y", spikeY) : createRecord("x", x, "y", 2 * x);
        }));

        assertThat(harness.predict("{\"x\":1}")).isCloseTo(2, within(0.1));
        assertThat(harness.predict("{\"x\":-1}")).isCloseTo(-2, within(0.1));
    }

    @Test
    void tracksMonotonicallyIncreasingFeature() {
        TrainerHarness harness =
                new TrainerHarness("").train(createRecords(5000, i -> createRecord("x", i, "y", 3 * i + 7)));

        assertThat(harness.predict("{\"x\":5100}")).isCloseTo(15_307, withinPercentage(0.5));
    }

    @Test
    void rareLargeLabelContributesToMean() {
        TrainerHarness harness = new TrainerHarness("")
                .train(createRecords(100_000, i -> createRecord("y", i % 2000 == 1999 ? 20_000 : random.nextDouble())));

        assertThat(harness.predict("{}")).isCloseTo(10.5, within(2.0));
    }

    @Test
    void learnsMissingAndLateFields() {
        TrainerHarness harness = new TrainerHarness("").train(createRecords(6000, i -> {
            Double a = i > 0 && random.nextInt(4) == 0 ? null : random.nextGaussian();
            Double b = i < 500 || random.nextBoolean() ? null : 1000 + random.nextGaussian();
            return createRecord(
                    "a",
                    a == null ? "NaN" : a.toString(),
                    "b",
                    b,
                    "y",
                    (a == null ? 5 : a) + (b == null ? 0 : b - 1003));
        }));

        assertThat(harness.predict("{\"a\":null}")).isCloseTo(5, within(0.05));
        assertThat(harness.predict("{\"a\":1}")).isCloseTo(1, within(0.05));
        assertThat(harness.predict("{\"a\":1,\"b\":1001,\"unseen\":\"x\"}")).isCloseTo(-1, within(0.05));
    }

    @Test
    void unseenMonthPreservesBaseRate() {
        TrainerHarness harness = new TrainerHarness("task=binary")
                .train(createRecords(
                        20_000,
                        i -> createRecord(
                                "t",
                                LocalDateTime.of(2024, 3, 4, 0, 0)
                                        .plusSeconds(30L * i)
                                        .toString(),
                                "device",
                                "d" + random.nextInt(3),
                                "y",
                                random.nextDouble() < 0.08)));

        double marchPrediction = harness.predict(createRecord("t", "2024-03-10T12:00", "device", "d0"));
        assertThat(harness.predict(createRecord("t", "2024-04-07T12:00", "device", "d0")))
                .isCloseTo(marchPrediction, withinPercentage(10));
        assertThat(harness.predict(createRecord("t", "2024-03-10T12:00", "device", "new")))
                .isCloseTo(marchPrediction, withinPercentage(15));
    }

    @Test
    void monthChangeDoesNotTriggerDrift() {
        double[] levels = new double[4];
        TrainerHarness harness = new TrainerHarness("key=id categorical=id lags=3 ahead=6")
                .train(createRecords(24_000, i -> {
                    int id = i % 4;
                    levels[id] = 0.9 * levels[id] + 0.4 * random.nextGaussian();
                    String time = LocalDateTime.of(2024, 3, 1, 0, 0)
                            .plusMinutes(i / 4 * 10L)
                            .toString();
                    return createRecord("t", time, "id", id, "y", 18 + 3 * id + levels[id]);
                }));

        assertThat(harness.trainer.getStatistics().convergence().driftEventCount())
                .isZero();
    }

    @Test
    void baselinesDetectUninformativeModel() {
        boolean[] label = {true};
        TrainerHarness harness = new TrainerHarness("task=binary").train(createRecords(30_000, i -> {
            label[0] ^= random.nextDouble() < 0.005;
            return createRecord("noise", random.nextGaussian(), "y", label[0]);
        }));

        assertThat(harness.getOverallMean(Score.LIVE_ERROR)).isLessThan(0.02);
        assertThat(harness.getOverallMean(Score.REPEAT_ERROR)).isCloseTo(0.005, within(0.001));
        assertThat(harness.getOverallMean(Score.REPEAT_LOSS)).isCloseTo(0.0315, within(0.006));
        assertThat(harness.getOverallMean(Score.PRIOR_LOSS)).isCloseTo(Math.log(2), within(0.03));
        assertThat(harness.getOverallMean(Score.SERVED_LOSS)).isBetween(0.6, 0.9);
    }

    @Test
    void lagsAreTrackedPerKeyOrSuppliedByConsumer() {
        double[] lastLabels = new double[5];
        TrainerHarness harness = new TrainerHarness("key=id lags=1").train(createRecords(10_000, i -> {
            int id = random.nextInt(5);
            lastLabels[id] = -0.9 * lastLabels[id] + random.nextGaussian();
            return createRecord("id", id, "y", lastLabels[id]);
        }));

        assertThat(getRecentMean(harness, Score.SERVED_LOSS)).isCloseTo(1, within(0.12));
        assertThat(harness.predict("{\"y_lag1\":2}")).isCloseTo(-1.8, within(0.06));
        assertThat(harness.predictRecords(
                                harness.buildServedModel(),
                                List.of("{\"id\":1,\"y\":2}", "{\"id\":2,\"y\":7}", "{\"id\":1}"))
                        .get(2)[0])
                .isEqualTo(harness.predict("{\"y_lag1\":2}"));
    }

    @Test
    void supportsClassLabelsAsLags() {
        TrainerHarness harness =
                new TrainerHarness("task=multiclass lags=1").train(createRecords(3000, i -> createRecord("y", i % 3)));

        assertThat(harness.predictRecords(harness.buildServedModel(), List.of("{\"y_lag1\":1.0}"))
                        .get(0)[2])
                .isGreaterThan(0.95);
    }

    @Test
    void forecastsAreScoredWithOriginalPredictions() {
        double[] level = {0};
        TrainerHarness harness = new TrainerHarness("lags=1 ahead=4").train(createRecords(20_000, i -> {
            level[0] = 0.9 * level[0] + random.nextGaussian();
            return createRecord("y", level[0]);
        }));

        double optimalLoss = (1 - Math.pow(0.9, 8)) / (1 - 0.81);
        assertThat(harness.getOverallMean(Score.SERVED_LOSS)).isBetween(0.95 * optimalLoss, 1.15 * optimalLoss);
        assertThat(harness.getOverallMean(Score.LIVE_LOSS)).isBetween(0.95 * optimalLoss, 1.15 * optimalLoss);
        assertThat(harness.predict("{\"y\":2}")).isCloseTo(2 * Math.pow(0.9, 4), within(0.15));
        assertThat(harness.trainer.getStatistics().unlabelledCount()).isEqualTo(4);
    }

    @Test
    void memoryIsBoundedAndEvictionsAreCounted() {
        TrainerHarness harness = new TrainerHarness("key=id lags=1 max-keys=10 max-features=32");
        IntFunction<String> uniqueRecord = i -> createRecord(
                "id", random.nextLong(), "word", "w" + random.nextLong(), "n" + random.nextLong(), 1, "y", 1);
        int checkpointSize = TrainerCheckpoints.save(harness.train(createRecords(5000, uniqueRecord)).trainer).length;

        // Quantile sketches add a few buckets until their windows are full.
        assertThat(TrainerCheckpoints.save(harness.train(createRecords(3000, uniqueRecord)).trainer).length)
                .isCloseTo(checkpointSize, within(1500));
        assertThat(harness.trainer.getStatistics().evictedKeyCount()).isEqualTo(7990);
    }

    @Test
    void partitionKeyLimitAllowsForSkew() {
        TrainerHarness harness = new TrainerHarness("key=id lags=1 max-keys=640");
        harness.trainer = new Trainer(harness.config, 64);
        harness.train(createRecords(50, i -> createRecord("id", i, "y", 1)));
        harness.trainer = TrainerCheckpoints.restore(harness.config, 64, TrainerCheckpoints.save(harness.trainer));
        harness.train(createRecords(50, i -> createRecord("id", 50 + i, "y", 1)));

        assertThat(harness.trainer.getStatistics().evictedKeyCount()).isEqualTo(80);
    }

    @ParameterizedTest
    @CsvSource({
        "'', 1",
        "loss=absolute, 0.693",
        "loss=quantile quantile=0.9, 2.303",
        "loss=quantile quantile=0.9 step=3, 2.303",
        "loss=huber huber-delta=50, 1"
    })
    void eachLossConvergesToItsMinimizer(String options, double expected) {
        TrainerHarness harness = new TrainerHarness(options).train(createRecords(30_000, i -> {
            double x = random.nextGaussian();
            return createRecord("x", x, "y", x + random.nextExponential());
        }));

        assertThat(harness.predict("{\"x\":1}")).isCloseTo(1 + expected, within(0.08));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "optimizer=mcgd"})
    void sampleWeightsCorrectNonUniformStationaryDistribution(String options) {
        TrainerHarness harness = new TrainerHarness("weight=w " + options)
                .train(createRecords(
                        40_000,
                        i -> random.nextInt(10) == 0
                                ? createRecord("w", 5, "y", 1)
                                : createRecord("w", 5 / 9.0, "y", 0)));

        assertThat(harness.predict("{}")).isCloseTo(0.5, within(0.04));
    }

    @ParameterizedTest
    @ValueSource(strings = {"task=binary", "task=multiclass", "task=regression", "task=binary step=0.3 decay=0.3"})
    void networkLearnsNonlinearTarget(String options) {
        List<String> dense = createRecords(15_000, i -> {
            double a = random.nextGaussian();
            double b = random.nextGaussian();
            return createRecord("a", a, "b", b, "y", a * b > 0 ? 1 : 0);
        });
        List<String> sparse = createRecords(15_000, i -> {
            int a = random.nextInt(6);
            int b = random.nextInt(6);
            return createRecord("a", "a" + a, "b", "b" + b, "y", (a + b) % 2);
        });

        for (List<String> inputRecords : List.of(dense, sparse)) {
            assertThat(getRecentMean(new TrainerHarness(options).train(inputRecords), Score.SERVED_ERROR))
                    .isGreaterThan(0.35);
            assertThat(getRecentMean(
                            new TrainerHarness(options + " hidden=16").train(inputRecords), Score.SERVED_ERROR))
                    .isLessThan(0.22);
        }
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "0.9, 0", "0.9, 0.9"})
    void servedModelErrorIsComparableToBatchFit(double featureRho, double noiseRho) {
        int featureCount = 10;
        int[] sampleCounts = {4000, 40_000};
        double[] onlineErrors = new double[sampleCounts.length];
        double[] batchErrors = new double[sampleCounts.length];
        for (int seed = 0; seed < 4; seed++) {
            DMatrixRMaj xs = new DMatrixRMaj(sampleCounts[1], featureCount + 1);
            DMatrixRMaj ys = new DMatrixRMaj(sampleCounts[1], 1);
            List<String> inputRecords = generateAutoregressiveRecords(xs, ys, featureRho, noiseRho);
            TrainerHarness harness = new TrainerHarness("");
            for (int sizeIndex = 0; sizeIndex < sampleCounts.length; sizeIndex++) {
                harness.train(inputRecords.subList(
                        sizeIndex == 0 ? 0 : sampleCounts[sizeIndex - 1], sampleCounts[sizeIndex]));
                DMatrixRMaj batchWeights = new DMatrixRMaj(featureCount + 1, 1);
                CommonOps_DDRM.solve(
                        CommonOps_DDRM.extract(xs, 0, sampleCounts[sizeIndex], 0, featureCount + 1),
                        CommonOps_DDRM.extract(ys, 0, sampleCounts[sizeIndex], 0, 1),
                        batchWeights);
                // The features are independent with unit variance, so the excess loss is the squared error of the
                // weights.
                double intercept = harness.predict(createRecord("x", new double[featureCount]));
                onlineErrors[sizeIndex] += intercept * intercept;
                batchErrors[sizeIndex] += batchWeights.get(featureCount) * batchWeights.get(featureCount);
                for (int j = 0; j < featureCount; j++) {
                    double[] unitVector = new double[featureCount];
                    unitVector[j] = 1;
                    onlineErrors[sizeIndex] +=
                            Math.pow(harness.predict(createRecord("x", unitVector)) - intercept - 1, 2);
                    batchErrors[sizeIndex] += Math.pow(batchWeights.get(j) - 1, 2);
                }
            }
        }

        assertThat(onlineErrors[0]).isLessThan(2 * batchErrors[0]);
        assertThat(onlineErrors[1]).isLessThan(2 * batchErrors[1]).isLessThan(onlineErrors[0] / 4);
    }

    private List<String> generateAutoregressiveRecords(
            DMatrixRMaj xs, DMatrixRMaj ys, double featureRho, double noiseRho) {
        double[] x = new double[xs.numCols - 1];
        double[] noise = {0};
        return createRecords(xs.numRows, i -> {
            Arrays.setAll(x, j -> featureRho * x[j] + Math.sqrt(1 - featureRho * featureRho) * random.nextGaussian());
            noise[0] = noiseRho * noise[0] + Math.sqrt(1 - noiseRho * noiseRho) * random.nextGaussian();
            System.arraycopy(x, 0, xs.data, i * xs.numCols, x.length);
            xs.set(i, x.length, 1);
            ys.set(i, Arrays.stream(x).sum() + noise[0]);
            return createRecord("x", x, "y", ys.get(i));
        });
    }

    @Test
    void divergedModelIsNotServed() {
        TrainerHarness harness = new TrainerHarness("step=1 decay=0")
                .train(createRecords(500, i -> createRecord("x", 100 + random.nextGaussian(), "y", 1)));

        assertThat(harness.trainer.hasDiverged()).isTrue();
        assertThat(harness.trainer.buildServedModel()).isEmpty();
    }

    @Test
    void rejectsUnlistedClassAndPreservesClassNames() {
        TrainerHarness harness =
                new TrainerHarness("classes=1.0,b").train(List.of("{\"y\":1}", "{\"y\":\"c\"}", "{\"y\":\"b\"}"));

        assertThat(harness.buildServedModel().classes()).containsExactly("1.0", "b");
        assertThat(harness.rejections)
                .singleElement()
                .extracting(Rejection::cause)
                .isEqualTo("the label 'c' is not among --classes");
    }
}

package io.mcgd.train;

import static io.mcgd.train.TrainerHarness.createRecord;
import static io.mcgd.train.TrainerHarness.createRecords;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.evaluation.Score;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests stationary streams long enough for the default learner to reduce its per-sample work. */
class StationaryStreamTest {
    private static final int STEADY_STATE_SAMPLE_COUNT = 210_000;

    private final Random random = new Random(5);

    @ParameterizedTest
    @ValueSource(strings = {"regression", "binary", "multiclass"})
    void restartsPreserveState(String task) {
        TrainerHarness uninterrupted =
                new TrainerHarness("task=" + task).train(generateLabelledRecords(task, 0, STEADY_STATE_SAMPLE_COUNT));
        TrainerHarness restarted = new TrainerHarness("task=" + task);
        restarted.trainer =
                TrainerCheckpoints.restore(restarted.config, TrainerCheckpoints.save(uninterrupted.trainer));
        List<String> remainingRecords = generateLabelledRecords(task, STEADY_STATE_SAMPLE_COUNT, 9000);

        assertThat(TrainerCheckpoints.save(restarted.trainWithRestarts(remainingRecords).trainer))
                .isEqualTo(TrainerCheckpoints.save(uninterrupted.train(remainingRecords).trainer));
    }

    /** Generates records with more categories than the Newton matrix covers, and with a class that appears late. */
    private List<String> generateLabelledRecords(String task, int firstIndex, int count) {
        return createRecords(count, i -> {
            double x = random.nextGaussian();
            int word = random.nextInt(100);
            double y = x + word % 2 + random.nextGaussian();
            Object label = switch (task) {
                case "binary" -> y > 0;
                case "multiclass" ->
                    firstIndex + i > STEADY_STATE_SAMPLE_COUNT + 2500 && y > 4 ? "rare" : y > 0 ? "high" : "low";
                default -> y;
            };
            return createRecord("x", x, "word", "w" + word, "y", label);
        });
    }

    @Test
    void servedModelErrorIsComparableToBatchFit() {
        int featureCount = 12;
        TrainerHarness harness = new TrainerHarness("");
        double[] x = new double[featureCount];
        double[][] gramMatrix = new double[featureCount][featureCount];
        double[] featureLabelProducts = new double[featureCount];
        for (int chunk = 0; chunk < 8; chunk++) {
            harness.train(createRecords(100_000, _ -> {
                Arrays.setAll(x, j -> 0.9 * x[j] + Math.sqrt(0.19) * random.nextGaussian());
                double y = Arrays.stream(x).sum() + random.nextGaussian();
                for (int j = 0; j < featureCount; j++) {
                    featureLabelProducts[j] += x[j] * y;
                    for (int k = 0; k < featureCount; k++) {
                        gramMatrix[j][k] += x[j] * x[k];
                    }
                }
                return createRecord("x", x, "y", y);
            }));
        }

        DMatrixRMaj batchWeights = new DMatrixRMaj(featureCount, 1);
        CommonOps_DDRM.solve(new DMatrixRMaj(gramMatrix), new DMatrixRMaj(featureLabelProducts), batchWeights);
        double batchError = Arrays.stream(batchWeights.data)
                .map(weight -> Math.pow(weight - 1, 2))
                .sum();
        double intercept = harness.predict(createRecord("x", new double[featureCount]));
        double squaredError = IntStream.range(0, featureCount)
                .mapToDouble(j -> {
                    double[] unitVector = new double[featureCount];
                    unitVector[j] = 1;
                    return Math.pow(harness.predict(createRecord("x", unitVector)) - intercept - 1, 2);
                })
                .sum();
        assertThat(squaredError).isLessThan(2 * batchError);
    }

    @Test
    void tracksLevelThatBecomesNonStationary() {
        TrainerHarness harness =
                new TrainerHarness("").train(generateRecordsWithLevel(STEADY_STATE_SAMPLE_COUNT, _ -> 0));

        harness.train(generateRecordsWithLevel(20_000, i -> 2 * Math.sin(i / 300.0)));

        // A model that ignored the sinusoid would have a loss of 3.
        assertThat(harness.trainer.getStatistics().getScore(Score.LIVE_LOSS).recent())
                .isCloseTo(1, within(0.2));
    }

    private List<String> generateRecordsWithLevel(int count, IntToDoubleFunction level) {
        return createRecords(count, i -> {
            double x = random.nextGaussian();
            return createRecord("x", x, "y", x + level.applyAsDouble(i) + random.nextGaussian());
        });
    }
}

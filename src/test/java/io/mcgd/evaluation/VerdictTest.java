package io.mcgd.evaluation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.snapshot.TrainingStatus;
import io.mcgd.train.TrainerHarness;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that the status is {@code CONVERGED} only while the served model is fit to use. */
class VerdictTest {
    private final Random random = new Random(1);

    private List<String> generateLinear(int count) {
        return TrainerHarness.createRecords(count, _ -> {
            double x = random.nextGaussian();
            return TrainerHarness.createRecord("x", x, "w", 1, "y", 2 * x + 0.1 * random.nextGaussian());
        });
    }

    /** Returns the status, after checking that the statistics and the snapshot's summary agree on it. */
    private static TrainingStatus getStatus(TrainerHarness harness) {
        TrainingStatus status = harness.trainer.getStatistics().convergence().status();
        assertThat(harness.trainer.getSummary().diagnostics().status()).isEqualTo(status);
        return status;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"x":                 | were rejected
            {"x":1}               | have no label
            {"x":1,"y":2,"w":0}   | have a weight of 0
            {"y":0,"w":1}         | have no features
            """)
    void uninformativeRecordsRevokeConvergence(String record, String expectedReason) {
        TrainerHarness harness = new TrainerHarness("weight=w").train(generateLinear(6000));
        assertThat(getStatus(harness)).isEqualTo(TrainingStatus.CONVERGED);

        harness.trainWithRestarts(Collections.nCopies(1000, record));
        assertThat(getStatus(harness)).isNotEqualTo(TrainingStatus.CONVERGED);
        assertThat(harness.trainer.getStatistics().convergence().statusReason()).endsWith(expectedReason);

        assertThat(getStatus(harness.train(generateLinear(10_000)))).isEqualTo(TrainingStatus.CONVERGED);
    }

    @Test
    void streamWithFewLabelsConverges() {
        TrainerHarness harness = new TrainerHarness("weight=w");
        generateLinear(6000)
                .forEach(record -> harness.train(List.of(record)).train(Collections.nCopies(30, "{\"x\":1}")));

        assertThat(getStatus(harness.train(Collections.nCopies(550, "{\"x\":1}"))))
                .isEqualTo(TrainingStatus.CONVERGED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"task=binary", "task=regression"})
    void streamWithRareLabelConverges(String options) {
        TrainerHarness harness = new TrainerHarness(options)
                .train(TrainerHarness.createRecords(
                        17_000,
                        i -> TrainerHarness.createRecord("x", random.nextGaussian(), "y", i % 510 == 1 ? 1 : 0)));

        assertThat(getStatus(harness)).isEqualTo(TrainingStatus.CONVERGED);
    }

    @Test
    void idleMachineHasNotConvergedUntilItsModelFits() {
        TrainerHarness harness = new TrainerHarness("").train(Collections.nCopies(10_000, "{\"a\":0,\"y\":0}"));
        assertThat(getStatus(harness)).isEqualTo(TrainingStatus.CONVERGING);

        for (int segment = 0; segment < 60; segment++) {
            harness.train(TrainerHarness.createRecords(250, _ -> {
                double a = 50 + 10 * random.nextGaussian();
                return TrainerHarness.createRecord("a", a, "y", 95 + 0.3 * a + 0.1 * random.nextGaussian());
            }));
            if (getStatus(harness) == TrainingStatus.CONVERGED) {
                assertThat(harness.predict("{\"a\":60}")).isCloseTo(113, within(0.2));
            }
        }
    }

    @Test
    void modelThatOnlyTracksTheLabelHasNotConverged() {
        int[] label = {0};
        TrainerHarness harness = new TrainerHarness("task=binary").train(TrainerHarness.createRecords(200_000, _ -> {
            label[0] ^= random.nextDouble() < 0.005 ? 1 : 0;
            return TrainerHarness.createRecord("x", random.nextGaussian(), "y", label[0]);
        }));

        assertThat(getStatus(harness)).isNotEqualTo(TrainingStatus.CONVERGED);
        assertThat(harness.trainer.getStatistics().convergence().statusReason()).contains("live model is far better");
    }

    /** The gradient of so small a feature is far below the tolerance, although the model has not learned its weight. */
    @Test
    void modelThatIgnoresSmallFeatureHasNotConverged() {
        TrainerHarness harness = new TrainerHarness("optimizer=mcgd").train(TrainerHarness.createRecords(20_000, _ -> {
            double x = random.nextGaussian();
            return TrainerHarness.createRecord("x", x / 1000, "y", 2 * x + 0.1 * random.nextGaussian());
        }));

        assertThat(harness.trainer.getStatistics().convergence().gradientNorm().isWithinTolerance())
                .isTrue();
        assertThat(getStatus(harness)).isEqualTo(TrainingStatus.CONVERGING);
    }

    @Test
    void effectiveSampleSizeIsAtMostSampleCount() {
        TrainerHarness harness = new TrainerHarness("")
                .train(TrainerHarness.createRecords(6000, i -> TrainerHarness.createRecord("x", 1, "y", i % 2)));

        assertThat(harness.trainer.getSummary().diagnostics().effectiveSampleSize())
                .isEqualTo(6000);
    }
}

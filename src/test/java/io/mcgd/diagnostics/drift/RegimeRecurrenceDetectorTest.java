package io.mcgd.diagnostics.drift;

import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.diagnostics.Ar1TrainingHarness;
import io.mcgd.diagnostics.ConvergenceStatistics;
import io.mcgd.train.TrainerCheckpoints;
import io.mcgd.train.TrainerHarness;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that recurring regime switches are reported as slow mixing, and lasting changes as drift. */
class RegimeRecurrenceDetectorTest {
    /**
     * A hidden state that switches about once in 2,000 samples shifts the mean of x. The label is quadratic in x, so no
     * linear model fits both regimes.
     */
    private static List<String> generateRegimeRecords(int sampleCount, long seed) {
        Random random = new Random(seed);
        int[] state = {0};
        return TrainerHarness.createRecords(sampleCount, i -> {
            state[0] ^= random.nextDouble() < 0.0005 ? 1 : 0;
            double x = 3 * state[0] + random.nextGaussian();
            return TrainerHarness.createRecord("x", x, "y", x * x / 3 + random.nextGaussian());
        });
    }

    /** Alternates between shifted weights and the harness's current true weights, ending on the latter. */
    private static Ar1TrainingHarness alternateRegimes(Ar1TrainingHarness harness, int dwellSamples, int cycleCount) {
        double[] baselineWeights = harness.trueWeights.clone();
        double[] shiftedWeights = harness.shiftWeights(1).trueWeights.clone();
        for (int phase = 0; phase < 2 * cycleCount; phase++) {
            double[] trueWeights = phase % 2 == 0 ? shiftedWeights : baselineWeights;
            Arrays.setAll(harness.trueWeights, i -> trueWeights[i]);
            harness.train(dwellSamples);
        }
        return harness;
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void hiddenChainIsReportedAsSlowMixing(long seed) {
        ConvergenceStatistics statistics = new TrainerHarness("")
                .train(generateRegimeRecords(200_000, seed))
                .trainer
                .getStatistics()
                .convergence();

        assertThat(statistics.driftEventCount()).as("of about 100 switches").isLessThanOrEqualTo(5);
        assertThat(statistics.lastDriftSampleCount()).isLessThan(50_000);
        assertThat(statistics.autocorrelationTime().isLowerBound()).isTrue();
        assertThat(statistics.autocorrelationTime().samples())
                .as("140 at the optimal linear model")
                .isGreaterThan(60);
    }

    @ParameterizedTest
    @CsvSource({"0, 5000", "0.9, 30000"})
    void everyNonRecurringShiftIsDetected(double rho, int period) {
        Ar1TrainingHarness harness = new Ar1TrainingHarness("", rho, 1).train(20_000);
        for (int shiftCount = 1; shiftCount <= 8; shiftCount++) {
            assertThat(harness.shiftWeights(1)
                            .train(period)
                            .getConvergenceStatistics()
                            .driftEventCount())
                    .isEqualTo(shiftCount);
        }
    }

    @ParameterizedTest
    @CsvSource({"5000, 1", "20000, 4"})
    void singleReturnAndLongRegimesAreDrift(int dwellSamples, int cycleCount) {
        Ar1TrainingHarness harness =
                alternateRegimes(new Ar1TrainingHarness("", 0, 1).train(10_000), dwellSamples, cycleCount);

        assertThat(harness.getConvergenceStatistics().driftEventCount()).isEqualTo(2L * cycleCount);
    }

    @Test
    void driftSensitivityRecoversAfterSwitchingStops() {
        Ar1TrainingHarness harness = alternateRegimes(new Ar1TrainingHarness("", 0, 1).train(10_000), 1000, 20);
        assertThat(harness.getConvergenceStatistics().driftEventCount()).isLessThanOrEqualTo(3);
        assertThat(harness.getConvergenceStatistics().autocorrelationTime().samples())
                .isGreaterThan(3);

        assertThat(harness.train(200_000)
                        .getConvergenceStatistics()
                        .autocorrelationTime()
                        .samples())
                .isLessThan(1.5);
        long eventCount = harness.getConvergenceStatistics().driftEventCount();
        assertThat(harness.shiftWeights(1)
                        .train(4000)
                        .getConvergenceStatistics()
                        .driftEventCount())
                .isEqualTo(eventCount + 1);
    }

    @Test
    void checkpointRestorePreservesState() {
        List<String> records = generateRegimeRecords(60_000, 1);
        TrainerHarness restarted = new TrainerHarness("");
        for (int from = 0; from < records.size(); from += 750) {
            restarted.train(records.subList(from, from + 750));
            restarted.trainer =
                    TrainerCheckpoints.restore(restarted.config, TrainerCheckpoints.save(restarted.trainer));
        }

        assertThat(TrainerCheckpoints.save(restarted.trainer))
                .isEqualTo(TrainerCheckpoints.save(new TrainerHarness("").train(records).trainer));
    }
}

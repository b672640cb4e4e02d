package io.mcgd.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.mcgd.evaluation.TrainingStatistics;
import io.mcgd.snapshot.DiagnosticsSummary;
import io.mcgd.snapshot.TrainingStatus;
import io.mcgd.train.TrainerCheckpoints;
import java.util.IntSummaryStatistics;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Fast versions of the measurements in {@link DiagnosticsStudy}. */
class DiagnosticsTest {
    private static final String MCGD = "optimizer=mcgd";

    @ParameterizedTest
    @CsvSource({"0, 1", "0.5, 1", "0.9, 1", "0.99, 1", "0, 64", "0.9, 64", "0.99, 64"})
    void autocorrelationTimeIsWithinThirtyPercent(double rho, int keyCount) {
        Ar1TrainingHarness harness =
                new Ar1TrainingHarness("", 10, rho, rho, keyCount, 1).train(rho > 0.9 ? 500_000 : 100_000);

        ConvergenceStatistics statistics = harness.getConvergenceStatistics();
        assertThat(statistics.autocorrelationTime().samples())
                .isCloseTo(harness.computeTrueAutocorrelationTime(), withinPercentage(30));
        assertThat(statistics.autocorrelationTime().isLowerBound()).isFalse();
        assertThat(statistics.status()).isEqualTo(TrainingStatus.CONVERGED);
        assertThat(statistics.driftEventCount()).isZero();
    }

    @Test
    void correlatedFeaturesWithIndependentNoiseKeepEffectiveSampleSize() {
        ConvergenceStatistics statistics =
                new Ar1TrainingHarness("", 10, 0.99, 0, 1, 1).train(100_000).getConvergenceStatistics();

        assertThat(statistics.getEffectiveSampleSize()).isCloseTo(100_000, withinPercentage(30));
        assertThat(statistics.driftEventCount()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"0.999, 1", "0.9, 2048"})
    void shortStreamReportsLowerBoundAndNoDrift(double rho, int keyCount) {
        Ar1TrainingHarness harness = new Ar1TrainingHarness("", 10, rho, rho, keyCount, 1).train(40_000);

        assertThat(harness.getConvergenceStatistics().autocorrelationTime().isLowerBound())
                .isTrue();
        assertThat(harness.getConvergenceStatistics().autocorrelationTime().samples())
                .isLessThan(harness.computeTrueAutocorrelationTime());
        assertThat(harness.getConvergenceStatistics().driftEventCount()).isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "'', 10, 0, 4000",
        "'', 10, 0.9, 16000",
        "optimizer=mcgd, 10, 0, 4000",
        "optimizer=mcgd, 10, 0.9, 16000",
        "'', 50, 0, 4000",
        "optimizer=mcgd step=0.002 decay=0, 400, 0, 16000",
        "task=binary, 10, 0, 4000",
        "task=multiclass, 10, 0, 4000",
        "hidden=8, 10, 0, 8000"
    })
    void weightShiftTriggersOneEventWithinMaxDelay(String options, int featureCount, double rho, long maxDelay) {
        for (int seed = 0; seed < 2; seed++) {
            Ar1TrainingHarness harness = new Ar1TrainingHarness(options, featureCount, rho, rho, 1, seed);

            assertThat(harness.measureDetectionDelay(20_000, 1, 30_000)).isBetween(1L, maxDelay);
        }
    }

    @Test
    void servedModelReconvergesAfterDrift() {
        Ar1TrainingHarness harness =
                new Ar1TrainingHarness("", 0, 1).train(200_000).shiftWeights(1).train(1000);
        assertThat(harness.getConvergenceStatistics().status()).isEqualTo(TrainingStatus.DRIFTING);

        double servedLoss = harness.train(9000)
                .trainer
                .getStatistics()
                .getLoss(TrainingStatistics.ScoreSource.SERVED)
                .recent();

        assertThat(servedLoss)
                .as("the noise has variance 1, and the weight shift adds 1")
                .isLessThan(1.1);
        assertThat(harness.getConvergenceStatistics().status()).isEqualTo(TrainingStatus.CONVERGED);
    }

    @Test
    void outlierLabelNeitherTriggersNorMasksDrift() {
        Ar1TrainingHarness harness = new Ar1TrainingHarness("", 0, 1).train(20_000);
        harness.noiseScale = 1e9;
        harness.train(1).noiseScale = 1;

        assertThat(harness.train(40_000).getConvergenceStatistics().driftEventCount())
                .isZero();
        assertThat(harness.shiftWeights(1)
                        .train(4000)
                        .getConvergenceStatistics()
                        .driftEventCount())
                .isOne();
    }

    @Test
    void noiseFreeStreamConvergesAndDetectsDrift() {
        Ar1TrainingHarness harness = new Ar1TrainingHarness("", 0, 1);
        harness.noiseScale = 0;

        assertThat(harness.train(20_000).getConvergenceStatistics().status()).isEqualTo(TrainingStatus.CONVERGED);
        assertThat(harness.shiftWeights(1)
                        .train(20_000)
                        .getConvergenceStatistics()
                        .driftEventCount())
                .isOne();
    }

    /** Negligible step sizes leave the model at zero, where the gradient has the norm of the true weights, 2. */
    @ParameterizedTest
    @CsvSource({"10, 0.9, 5", "600, 0, 15"})
    void squaredGradientNormIsUnbiased(int featureCount, double rho, double tolerancePercent) {
        double mean = LongStream.range(0, featureCount > 10 ? 6 : 40)
                .mapToObj(seed -> new Ar1TrainingHarness("step=1e-12", featureCount, rho, rho, 1, seed)
                        .train(featureCount > 10 ? 4096 : 20_000))
                .mapToDouble(harness ->
                        harness.getConvergenceStatistics().gradientNorm().squaredNorm())
                .average()
                .orElseThrow();

        assertThat(mean).isCloseTo(4, withinPercentage(tolerancePercent));
    }

    @ParameterizedTest
    @ValueSource(strings = {"radius=0.5", "box=-0.1,0.1", "simplex=true no-intercept=true", "l1-radius=1", "l2=1"})
    void gradientIsProjectedWhenConstraintIsActive(String options) {
        ConvergenceStatistics statistics =
                new Ar1TrainingHarness(options, 0, 1).train(30_000).getConvergenceStatistics();

        assertThat(statistics.gradientNorm().squaredNorm())
                .as("without the projection, 1 or more")
                .isLessThan(0.1);
        assertThat(statistics.status()).isEqualTo(TrainingStatus.CONVERGED);
    }

    @Test
    void stepSizeSumMatchesSchedule() {
        double expectedSum = IntStream.rangeClosed(1, 50_000)
                .mapToDouble(k -> 0.1 / Math.pow(k, 0.6))
                .sum();

        assertThat(new Ar1TrainingHarness(MCGD, 0, 1)
                        .train(50_000)
                        .getConvergenceStatistics()
                        .stepSizeSum())
                .isCloseTo(expectedSum, withinPercentage(0.02));
    }

    @Test
    void divergedModelIsWithheldBeforeOverflow() {
        Ar1TrainingHarness harness = new Ar1TrainingHarness("step=0.5 decay=0", 0, 1).train(50);

        assertThat(harness.trainer
                        .getStatistics()
                        .getLoss(TrainingStatistics.ScoreSource.LIVE)
                        .overall())
                .isFinite();
        assertThat(harness.getConvergenceStatistics().status()).isEqualTo(TrainingStatus.DIVERGED);
        assertThat(harness.trainer.buildServedModel()).isEmpty();
    }

    @Test
    void divergedAverageIsWithheldAfterLiveModelRecovers() {
        Ar1TrainingHarness harness = new Ar1TrainingHarness("step=2 decay=0.6 horizon=1000000", 0, 1).train(100_000);

        assertThat(harness.trainer
                        .getStatistics()
                        .getLoss(TrainingStatistics.ScoreSource.LIVE)
                        .recent())
                .isLessThan(2);
        assertThat(harness.trainer.buildServedModel()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", MCGD})
    void intervalsCoverTrueWeightsOnCorrelatedStream(String options) {
        IntSummaryStatistics coverage = LongStream.range(0, 20)
                .mapToObj(seed -> new Ar1TrainingHarness(options, 0.9, seed).train(60_000))
                .flatMapToInt(Ar1TrainingHarness::getCoverageIndicators)
                .summaryStatistics();

        assertThat(coverage.getCount()).isGreaterThanOrEqualTo(150);
        assertThat(coverage.getAverage()).isGreaterThanOrEqualTo(0.9);
        assertThat(new Ar1TrainingHarness(options, 0.9, 0)
                        .train(60_000)
                        .trainer
                        .getSummary()
                        .diagnostics()
                        .intervals())
                .as("the best possible standard error is 0.013")
                .isNotEmpty()
                .allMatch(it -> it.upperBound() - it.weight() < 0.15);
    }

    @ParameterizedTest
    @CsvSource({
        "hidden=4, 10, not convex",
        "task=multiclass, 10, neither",
        "radius=1, 10, constrained",
        "decay=0, 10, --decay",
        "'', 500, verdict is converging"
    })
    void intervalsAreOmittedWhenAssumptionFails(String options, int sampleCount, String expectedReason) {
        DiagnosticsSummary summary = new Ar1TrainingHarness(options, 0, 1)
                .train(sampleCount)
                .trainer
                .getSummary()
                .diagnostics();

        assertThat(summary.intervals()).isEmpty();
        assertThat(summary.missingIntervalsReason()).contains(expectedReason);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "task=multiclass hidden=4", "radius=1.5", "step=2 decay=0.6"})
    void checkpointRestorePreservesState(String options) {
        Ar1TrainingHarness uninterrupted = new Ar1TrainingHarness(options, 5, 0.5, 0.5, 3, 1);
        Ar1TrainingHarness restarted = new Ar1TrainingHarness(options, 5, 0.5, 0.5, 3, 1);
        for (int segment = 0; segment < 40; segment++) {
            uninterrupted.shiftWeights(segment == 20 ? 2 : 0).train(777);
            restarted.shiftWeights(segment == 20 ? 2 : 0).train(777);
            restarted.trainer =
                    TrainerCheckpoints.restore(restarted.settings, TrainerCheckpoints.save(restarted.trainer));
        }

        assertThat(TrainerCheckpoints.save(restarted.trainer))
                .isEqualTo(TrainerCheckpoints.save(uninterrupted.trainer));
        assertThat(restarted.trainer.getSummary().diagnostics())
                .isEqualTo(uninterrupted.trainer.getSummary().diagnostics());
    }

    @Test
    void mergeSumsPartitionsAndIgnoresEmptyOnes() {
        ConvergenceStatistics converged =
                new Ar1TrainingHarness("", 0, 1).train(10_000).getConvergenceStatistics();
        ConvergenceStatistics converging =
                new Ar1TrainingHarness("", 0.9, 2).train(1000).getConvergenceStatistics();

        assertThat(ConvergenceStatistics.NONE.merge(converged).merge(ConvergenceStatistics.NONE))
                .isEqualTo(converged);
        assertThat(converged.merge(converging).status()).isEqualTo(TrainingStatus.CONVERGING);
        assertThat(converged.merge(converging).getEffectiveSampleSize())
                .isCloseTo(
                        converged.getEffectiveSampleSize() + converging.getEffectiveSampleSize(),
                        withinPercentage(1e-6));
    }
}

package io.mcgd.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.function.LongToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Measures the figures in docs/diagnostics.md. It takes minutes, so its name excludes it from the default test run. */
class DiagnosticsStudy {
    private static final double[] RHOS = {0, 0.9, 0.99};
    private static final int SEED_COUNT = Integer.getInteger("seeds", 20);

    private static DoubleSummaryStatistics measureAndPrint(String label, LongToDoubleFunction measurement) {
        double[] values = LongStream.range(0, SEED_COUNT)
                .mapToDouble(measurement)
                .sorted()
                .toArray();
        System.out.printf(
                "  %s: median %.6g (%.6g to %.6g)%n", label, values[SEED_COUNT / 2], values[0], values[SEED_COUNT - 1]);
        return DoubleStream.of(values).summaryStatistics();
    }

    @ParameterizedTest
    @ValueSource(strings = {"optimizer=auto", "optimizer=mcgd"})
    void measureAutocorrelationTime(String options) {
        SoftAssertions.assertSoftly(softly -> {
            for (int keyCount : new int[] {1, 64}) {
                for (double rho : new double[] {0, 0.5, 0.9, 0.99}) {
                    DoubleSummaryStatistics ratios =
                            measureAndPrint(options + ", time / truth, rho " + rho + ", keys " + keyCount, seed -> {
                                Ar1TrainingHarness harness =
                                        new Ar1TrainingHarness(options, 10, rho, rho, keyCount, seed).train(500_000);
                                return harness.getConvergenceStatistics()
                                                .autocorrelationTime()
                                                .samples()
                                        / harness.computeTrueAutocorrelationTime();
                            });
                    softly.assertThat(List.of(ratios.getMin(), ratios.getMax()))
                            .allMatch(ratio -> Math.abs(ratio - 1) < 0.3);
                }
            }
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"optimizer=auto", "optimizer=mcgd"})
    void measureFalseAlarms(String options) {
        long totalEventCount = 0;
        for (double rho : RHOS) {
            ConvergenceStatistics statistics =
                    new Ar1TrainingHarness(options, rho, 1).train(10_000_000).getConvergenceStatistics();
            // False alarms are most likely early in a run, when the autocorrelation time is poorly estimated.
            long shortRunEventCount = LongStream.range(0, 10L * SEED_COUNT)
                    .map(seed -> new Ar1TrainingHarness(options, rho, seed)
                            .train(50_000)
                            .getConvergenceStatistics()
                            .driftEventCount())
                    .sum();
            System.out.printf(
                    "  %s, rho %s: %d events in one long run (%s), %d in short ones%n",
                    options, rho, statistics.driftEventCount(), statistics.status(), shortRunEventCount);
            totalEventCount += statistics.driftEventCount() + shortRunEventCount;
        }
        long slowFeatureEventCount = new Ar1TrainingHarness(options, 10, 0.99, 0, 1, 1)
                .train(10_000_000)
                .getConvergenceStatistics()
                .driftEventCount();
        System.out.printf("  %s, rho 0.99 with independent noise: %d events%n", options, slowFeatureEventCount);
        assertThat(totalEventCount + slowFeatureEventCount).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"optimizer=auto", "optimizer=mcgd"})
    void measureDetectionDelay(String options) {
        SoftAssertions.assertSoftly(softly -> {
            long[] maxDelays = {4_000, 16_000, 131_072};
            for (int i = 0; i < RHOS.length; i++) {
                double rho = RHOS[i];
                long samplesBeforeShift = rho > 0.9 ? 200_000 : 20_000;
                DoubleSummaryStatistics delays = measureAndPrint(
                        options + ", delay, rho " + rho, seed -> (double) new Ar1TrainingHarness(options, rho, seed)
                                .measureDetectionDelay(samplesBeforeShift + 3_333 * seed, 1, 150_000));
                softly.assertThat(delays.getMin()).isPositive();
                softly.assertThat(delays.getMax()).isLessThan((double) maxDelays[i]);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"optimizer=auto", "optimizer=mcgd"})
    void measureIntervalCoverage(String options) {
        for (double rho : new double[] {0, 0.9}) {
            IntSummaryStatistics coverage = LongStream.range(0, 5L * SEED_COUNT)
                    .mapToObj(seed -> new Ar1TrainingHarness(options, rho, seed).train(100_000))
                    .flatMapToInt(Ar1TrainingHarness::getCoverageIndicators)
                    .summaryStatistics();
            System.out.printf(
                    "  %s, rho %s: %.1f%% of %d intervals cover%n",
                    options, rho, 100 * coverage.getAverage(), coverage.getCount());
            assertThat(coverage.getAverage()).isGreaterThanOrEqualTo(0.9);
        }
    }
}

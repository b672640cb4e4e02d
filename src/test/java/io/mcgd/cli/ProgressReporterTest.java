package io.mcgd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.config.BuiltInTask;
import io.mcgd.diagnostics.ConvergenceStatistics;
import io.mcgd.evaluation.ComparisonMetric;
import io.mcgd.evaluation.EpisodeStatistics;
import io.mcgd.evaluation.Score;
import io.mcgd.evaluation.TrainingStatistics;
import io.mcgd.runtime.JobStatus;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Tests the progress line, both on a terminal and in a log. */
class ProgressReporterTest {
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    private final JobStatus jobStatus = new JobStatus();
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();

    private ProgressReporter createReporter(boolean isTerminal) {
        return new ProgressReporter(jobStatus, new PrintStream(output, false, UTF_8), isTerminal, 0);
    }

    private static TrainingStatistics createStatistics(long sampleCount) {
        return new TrainingStatistics(
                BuiltInTask.REGRESSION,
                sampleCount,
                0,
                Map.of(),
                Map.of(Score.LIVE_LOSS, new TrainingStatistics.ScoreMeans(0.9, 0.25, 2, 0.25, 1)),
                ComparisonMetric.SQUARED_ERROR,
                0.1,
                0,
                ConvergenceStatistics.NONE,
                EpisodeStatistics.NONE);
    }

    @Test
    void logOutputIsPlainAndRateExcludesRestoredSamples() {
        jobStatus.setNotReadyReason(null);
        jobStatus.onPartitionAssigned(0, createStatistics(1_000_000));
        jobStatus.updateStatistics(0, createStatistics(1_020_000));
        jobStatus.setLag(1234);
        try (ProgressReporter reporter = createReporter(false)) {
            reporter.printProgress(10 * NANOS_PER_SECOND);
            reporter.printProgress(20 * NANOS_PER_SECOND);
        }
        assertThat(output.toString(UTF_8).lines().map(line -> line.replaceFirst("^\\S+Z ", "")))
                .containsExactly(
                        "1,020,000 samples  2,000/s  loss 0.2500  lag 1,234",
                        "1,020,000 samples  0/s  loss 0.2500  lag 1,234");
    }

    @Test
    void terminalOutputIsOneLineErasedOnClose() {
        jobStatus.setNotReadyReason("no field\n\033[2Jy");
        jobStatus.setFractionDone(0.999);
        ProgressReporter reporter = createReporter(true);
        reporter.printProgress(NANOS_PER_SECOND);
        reporter.close();
        reporter.printProgress(2 * NANOS_PER_SECOND);
        assertThat(output.toString(UTF_8))
                .contains("0 samples  0/s  99%  (no field  [2Jy)")
                .doesNotContain("\n")
                .endsWith("\r\033[K");
    }

    @Test
    void shortRunPrintsNothing() {
        createReporter(true).close();
        assertThat(output.size()).isZero();
    }
}

package io.mcgd.cli;

import io.mcgd.evaluation.TrainingStatistics;
import io.mcgd.runtime.JobStatus;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleFunction;
import java.util.function.LongSupplier;

/** Reports job progress on standard error: one redrawn line on a terminal, or periodic lines in a log. */
final class ProgressReporter implements StatusOptions.Display {
    /** Set by the launcher, because Java can detect a terminal only for standard input and output. */
    private static final String TERMINAL_PROPERTY = "mcgd.stderr.terminal";

    private static final Duration TERMINAL_INTERVAL = Duration.ofSeconds(1);
    private static final Duration LOG_INTERVAL = Duration.ofSeconds(10);

    private static final String ERASE_LINE = "\r\033[K";
    // Line wrapping is disabled, because a line that wraps in a narrow window cannot be redrawn.
    private static final String WRAP_OFF = "\033[?7l";
    private static final String WRAP_ON = "\033[?7h";

    private final LongSupplier processedCount;
    private final DoubleFunction<String> lineFormatter;
    private final PrintStream out;
    private final boolean isTerminal;
    private final CountDownLatch closed = new CountDownLatch(1);
    private long lastUpdateNanos;
    private long lastSampleCount;
    private boolean isLineVisible;

    // The rate counts only samples read by this process, so that restoring a checkpoint causes no spike.
    ProgressReporter(JobStatus jobStatus, PrintStream out, boolean isTerminal, long startNanos) {
        this(jobStatus::getProcessReadCount, rate -> formatLine(jobStatus, rate), out, isTerminal, startNanos);
    }

    private ProgressReporter(
            LongSupplier processedCount,
            DoubleFunction<String> lineFormatter,
            PrintStream out,
            boolean isTerminal,
            long startNanos) {
        this.processedCount = processedCount;
        this.lineFormatter = lineFormatter;
        this.out = out;
        this.isTerminal = isTerminal;
        lastUpdateNanos = startNanos;
    }

    /** Starts reporting. A run shorter than one update interval prints nothing. */
    static ProgressReporter start(JobStatus jobStatus) {
        return start(jobStatus::getProcessReadCount, rate -> formatLine(jobStatus, rate));
    }

    /** Starts reporting for a command that only transfers records. */
    static ProgressReporter start(LongSupplier recordCount) {
        return start(
                recordCount, rate -> String.format(Locale.ROOT, "%,d records  %,.0f/s", recordCount.getAsLong(), rate));
    }

    private static ProgressReporter start(LongSupplier processedCount, DoubleFunction<String> lineFormatter) {
        ProgressReporter progress = new ProgressReporter(
                processedCount, lineFormatter, System.err, Boolean.getBoolean(TERMINAL_PROPERTY), System.nanoTime());
        Thread.ofPlatform().name("progress").daemon().start(progress::updateUntilClosed);
        return progress;
    }

    /** Prints a permanent line, erasing the progress line first if one is displayed. */
    static void printLine(PrintStream out, String line) {
        if (Boolean.getBoolean(TERMINAL_PROPERTY)) {
            System.err.print(ERASE_LINE);
            System.err.flush();
        }
        out.println(line);
    }

    private void updateUntilClosed() {
        Duration interval = isTerminal ? TERMINAL_INTERVAL : LOG_INTERVAL;
        try {
            while (!closed.await(interval.toMillis(), TimeUnit.MILLISECONDS)) {
                printProgress(System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    synchronized void printProgress(long nowNanos) {
        if (closed.getCount() == 0) {
            return;
        }
        long sampleCount = processedCount.getAsLong();
        String line = lineFormatter.apply((sampleCount - lastSampleCount) * 1e9 / (nowNanos - lastUpdateNanos));
        lastSampleCount = sampleCount;
        lastUpdateNanos = nowNanos;
        if (isTerminal) {
            out.print(ERASE_LINE + WRAP_OFF + line + "  " + WRAP_ON);
            isLineVisible = true;
        } else {
            out.println(Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + line);
        }
        out.flush();
    }

    private static String formatLine(JobStatus jobStatus, double samplesPerSecond) {
        TrainingStatistics statistics = jobStatus.getStatistics();
        StringJoiner line = new StringJoiner("  ");
        line.add(String.format(Locale.ROOT, "%,d samples  %,.0f/s", statistics.getReadCount(), samplesPerSecond));
        addUnlessNaN(
                line,
                "loss %.4g",
                statistics.getDisplayedLoss(TrainingStatistics.ScoreSource.LIVE).recent());
        if (statistics.convergence().sampleCount() > 0) {
            line.add(statistics.convergence().status().getWireName());
        }
        addUnlessNaN(line, "lag %,.0f", jobStatus.getLag());
        addUnlessNaN(line, "%.0f%%", Math.floor(100 * jobStatus.getFractionDone()));
        if (statistics.getRejectedCount() > 0) {
            line.add(String.format(Locale.ROOT, "%,d rejected", statistics.getRejectedCount()));
        }
        // The not-ready reason can quote a record, whose control characters must not reach the terminal.
        jobStatus.getNotReadyReason().ifPresent(reason -> line.add("(" + reason.replaceAll("\\p{Cc}", " ") + ")"));
        return line.toString();
    }

    private static void addUnlessNaN(StringJoiner line, String format, double value) {
        if (!Double.isNaN(value)) {
            line.add(String.format(Locale.ROOT, format, value));
        }
    }

    @Override
    public synchronized void close() {
        closed.countDown();
        if (isLineVisible) {
            out.print(ERASE_LINE);
            out.flush();
        }
    }
}

package io.mcgd.cli;

import io.mcgd.runtime.JobStatus;
import io.mcgd.tools.demo.Demo;
import io.mcgd.tools.demo.DemoScenarioType;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs a {@link Demo} with a progress display and the live page. */
@Command(
        name = "demo",
        description = "Trains on a simulated Markov process through a real Kafka broker, until stopped.")
final class DemoCommand implements Callable<Integer> {
    @Mixin
    private StatusOptions statusOptions = new StatusOptions();

    @Option(
            names = "--duration",
            paramLabel = "TIME",
            description = "The training duration, such as 30s. Default: until Ctrl-C.")
    private @Nullable Duration duration;

    @Option(
            names = "--scenario",
            paramLabel = "NAME",
            description =
                    "ar: a classifier on an autoregressive process; drift: a regression whose true weights change abruptly; cartpole: actors that learn to balance a pole. Default: ar.")
    private DemoScenarioType scenarioType = DemoScenarioType.AUTOREGRESSIVE;

    @Override
    public Integer call() throws IOException {
        JobStatus jobStatus = new JobStatus();
        Demo demo = new Demo(
                scenarioType,
                jobStatus,
                line -> ProgressReporter.printLine(System.out, line),
                line -> ProgressReporter.printLine(System.err, line));
        BooleanSupplier stopRequested = ShutdownHandler.enableGracefulStop();
        try (var _ = statusOptions.startDisplay(jobStatus, Demo.JOB_NAME, StatusOptions.DEFAULT_PORT)) {
            demo.run(duration, stopRequested);
        }
        return 0;
    }
}

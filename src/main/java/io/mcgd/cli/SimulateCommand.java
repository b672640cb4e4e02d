package io.mcgd.cli;

import static java.util.Objects.requireNonNullElse;

import io.mcgd.base.InputException;
import io.mcgd.base.JobFailedException;
import io.mcgd.tools.sim.RateLimiter;
import io.mcgd.tools.sim.Scenario;
import io.mcgd.tools.sim.ScenarioFileWriter;
import io.mcgd.tools.sim.ScenarioOutput;
import io.mcgd.tools.sim.ScenarioTopicWriter;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs a scenario at the requested rate, until it has written --samples records or is stopped. */
@Command(name = "simulate", description = "Writes the records of a seeded Markov process.")
final class SimulateCommand implements Runnable {
    @Mixin
    private ScenarioOptions scenarioOptions = new ScenarioOptions();

    @Option(names = "--samples", paramLabel = "N", description = "The number of records to write. Default: unlimited.")
    private long sampleCount = Long.MAX_VALUE;

    @Option(names = "--rate", paramLabel = "PER_SECOND", description = "Records per second. Default: no limit.")
    private double rate = Double.POSITIVE_INFINITY;

    @Option(
            names = "--output",
            paramLabel = "FILE",
            description = "JSON Lines, or CSV if the name ends in .csv; .gz compresses. Default: -, standard output.")
    private @Nullable String file;

    @Mixin
    private TopicOutputOptions topicOptions = new TopicOutputOptions();

    @Override
    public void run() {
        InputException.require(sampleCount >= 0, "--samples must be 0 or more, not %d.", sampleCount);
        Scenario scenario = scenarioOptions.createScenario();
        RateLimiter limiter = new RateLimiter(rate);
        BooleanSupplier stopRequested = ShutdownHandler.enableGracefulStop();
        try (ScenarioOutput output = openOutput(scenario)) {
            output.writeRecords(sampleCount, limiter, stopRequested);
        } catch (IOException e) {
            if (!isClosedPipe(e)) {
                throw new JobFailedException("cannot write the records: " + e.getMessage() + ".", e);
            }
        }
    }

    /** Opens the file or topic that the options select. */
    private ScenarioOutput openOutput(Scenario scenario) throws IOException {
        if (!topicOptions.isSpecified()) {
            return ScenarioFileWriter.open(requireNonNullElse(file, ScenarioFileWriter.STANDARD_OUTPUT), scenario);
        }
        InputException.require(file == null, "give either --output or --bootstrap and --topic, not both.");
        return new ScenarioTopicWriter(scenario::nextJson, topicOptions.openWriter());
    }

    /**
     * Returns whether a reader such as {@code head} closed the pipe. Java exposes this only through the operating
     * system's message.
     */
    private static boolean isClosedPipe(IOException failure) {
        return String.valueOf(failure.getMessage()).contains("pipe");
    }
}

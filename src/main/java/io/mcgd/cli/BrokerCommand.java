package io.mcgd.cli;

import io.mcgd.tools.broker.EmbeddedBroker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the embedded broker until it is stopped. */
@Command(name = "broker", description = "Runs a one-node Kafka broker on loopback, for development.")
final class BrokerCommand implements Runnable {
    private static final Duration STOP_POLL_INTERVAL = Duration.ofMillis(100);

    @Option(
            names = "--port",
            paramLabel = "N",
            description = "The listening port; 0 selects any free port. Default: 9092.")
    private int port = 9092;

    @Option(
            names = "--dir",
            paramLabel = "DIR",
            required = true,
            description = "The data directory, which persists across restarts.")
    private Path dataDirectory = Path.of("");

    @Override
    public void run() {
        BooleanSupplier stopRequested = ShutdownHandler.enableGracefulStop();
        try (EmbeddedBroker broker = EmbeddedBroker.start(port, dataDirectory)) {
            System.err.println("Kafka is ready at " + broker.getAddress() + ", with its data in " + dataDirectory
                    + ". Ctrl-C stops it.");
            while (!stopRequested.getAsBoolean()) {
                LockSupport.parkNanos(STOP_POLL_INTERVAL.toNanos());
            }
        }
    }
}

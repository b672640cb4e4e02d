package io.mcgd.cli;

import io.mcgd.base.JobFailedException;
import io.mcgd.file.InputFile;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;

/** Converts SIGTERM and SIGINT to a stop request, so that a command can finish its work and set its exit status. */
final class ShutdownHandler {
    /** Shorter than the 30 s termination grace period of Kubernetes. */
    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(25);

    private static final CompletableFuture<Integer> EXIT_STATUS = new CompletableFuture<>();
    private static volatile boolean gracefulStopEnabled;
    private static volatile boolean stopRequested;

    private ShutdownHandler() {}

    /** Runs the process's one command and exits with its status. */
    static void run(IntSupplier command) {
        Runtime.getRuntime().addShutdownHook(new Thread(ShutdownHandler::awaitCommand, "shutdown"));
        int exitStatus = 1;
        try {
            exitStatus = command.getAsInt();
        } finally {
            EXIT_STATUS.complete(exitStatus);
        }
        System.exit(exitStatus);
    }

    /**
     * Returns a supplier that is true once a stop was requested. If a command never calls this, a signal terminates it
     * immediately.
     */
    static BooleanSupplier enableGracefulStop() {
        gracefulStopEnabled = true;
        return () -> stopRequested;
    }

    /**
     * Fails if a stop was requested while reading a regular file, because the result would cover only a part of it. A pipe
     * has no known end, so a signal is a regular way to stop.
     *
     * @param unchangedOutputs a clause that names the outputs that are not written
     */
    static void requireNotInterrupted(InputFile input, String unchangedOutputs) {
        if (stopRequested && input.isRegularFile()) {
            throw new JobFailedException(
                    "interrupted before the end of " + input.getName() + "; " + unchangedOutputs + ".");
        }
    }

    private static void awaitCommand() {
        stopRequested = true;
        if (!gracefulStopEnabled) {
            return;
        }
        int exitStatus;
        try {
            exitStatus = EXIT_STATUS.get(SHUTDOWN_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (TimeoutException | InterruptedException | ExecutionException e) {
            System.err.println("mcgd: could not stop cleanly within " + SHUTDOWN_TIMEOUT.toSeconds() + " s.");
            exitStatus = 1;
        }
        // Only halt can override the exit status that the signal would set.
        Runtime.getRuntime().halt(exitStatus);
    }
}

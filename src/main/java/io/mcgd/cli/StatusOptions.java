package io.mcgd.cli;

import io.mcgd.http.StatusServer;
import io.mcgd.runtime.JobStatus;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Options for reporting a running job's status over HTTP and on standard error. */
final class StatusOptions {
    /** The default for a job that runs until stopped. */
    static final int DEFAULT_PORT = 9464;

    /** A running status display. Closing it releases the port and clears the progress line. */
    interface Display extends AutoCloseable {
        @Override
        void close();
    }

    @Option(
            names = "--port",
            paramLabel = "N",
            description =
                    "The HTTP port of the live page, /metrics, /healthz and /readyz; 0 selects a free port. Default: "
                            + DEFAULT_PORT + " for a job that runs until stopped, else none.")
    private @Nullable Integer port;

    @Option(
            names = "--host",
            paramLabel = "ADDRESS",
            description = "The bind address; 0.0.0.0 exposes the port to the network. Default: 127.0.0.1.")
    private String host = "127.0.0.1";

    /**
     * Starts the progress display and, if a port applies, the HTTP server.
     *
     * @param defaultPort the port to open if --port is not set, or null for no server
     */
    Display startDisplay(JobStatus jobStatus, String jobName, @Nullable Integer defaultPort) {
        Integer effectivePort = port != null ? port : defaultPort;
        if (effectivePort == null) {
            return ProgressReporter.start(jobStatus);
        }
        // Only this path loads Jetty and Micrometer, which would slow the start of every short run.
        StatusServer server = new StatusServer(host, effectivePort, jobStatus, jobName);
        System.err.println(
                "The live page is at " + server.getUrl() + "/ and metrics are at " + server.getUrl() + "/metrics");
        ProgressReporter progress = ProgressReporter.start(jobStatus);
        return () -> {
            progress.close();
            server.close();
        };
    }
}

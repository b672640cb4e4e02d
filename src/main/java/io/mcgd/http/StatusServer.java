package io.mcgd.http;

import io.mcgd.metrics.PrometheusExporter;
import io.mcgd.runtime.JobStatus;

/** Serves a running job's status page, Prometheus metrics and health checks. */
public final class StatusServer implements AutoCloseable {
    private final PrometheusExporter exporter;
    private final StatusPage page;
    private final WebServer server;

    /** Starts listening; see {@link WebServer}. */
    public StatusServer(String host, int port, JobStatus jobStatus, String jobName) {
        exporter = new PrometheusExporter(jobStatus, jobName);
        page = new StatusPage(jobStatus, jobName);
        try {
            server = new WebServer(host, port, new StatusHandler(jobStatus, exporter, page));
        } catch (RuntimeException e) {
            page.close();
            exporter.close();
            throw e;
        }
    }

    public String getUrl() {
        return server.getUrl();
    }

    @Override
    public void close() {
        server.close();
        page.close();
        exporter.close();
    }
}

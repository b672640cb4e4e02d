package io.mcgd.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.alibaba.fastjson2.JSONObject;
import io.mcgd.evaluation.TrainingStatistics;
import io.mcgd.metrics.StatisticsJson;
import io.mcgd.runtime.JobStatus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.IOUtils;

/** The static assets of the status page, and the JSON that it polls every second. */
final class StatusPage implements AutoCloseable {
    private static final String UPLOT_RESOURCE_PATH = "/META-INF/resources/webjars/uplot/1.6.30/dist/";

    /** A static asset, identified by its class path resource name. */
    record Asset(String resource, String mediaType) {
        String readText() {
            try {
                return IOUtils.toString(requireNonNull(StatusPage.class.getResource(resource), resource), UTF_8);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    static final Map<String, Asset> ASSETS = Map.of(
            "/", new Asset("page/index.html", "text/html"),
            "/page.css", new Asset("page/page.css", "text/css"),
            "/page.js", new Asset("page/page.js", "text/javascript"),
            "/charts.js", new Asset("page/charts.js", "text/javascript"),
            "/icon.svg", new Asset("page/icon.svg", "image/svg+xml"),
            "/uplot.css", new Asset(UPLOT_RESOURCE_PATH + "uPlot.min.css", "text/css"),
            "/uplot.js", new Asset(UPLOT_RESOURCE_PATH + "uPlot.iife.min.js", "text/javascript"));

    private final JobStatus jobStatus;
    private final String jobName;
    private final StatusHistory history;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("history").daemon().factory());

    @SuppressWarnings("FutureReturnValueIgnored") // Shutting down the timer cancels the task.
    StatusPage(JobStatus jobStatus, String jobName) {
        this.jobStatus = jobStatus;
        this.jobName = jobName;
        history = new StatusHistory(jobStatus);
        timer.scheduleWithFixedDelay(
                () -> history.recordTick(System.currentTimeMillis()),
                0,
                StatusHistory.TICK_INTERVAL.toMillis(),
                TimeUnit.MILLISECONDS);
    }

    /**
     * Builds the body of {@code /status.json}.
     *
     * @param includeRecords whether to include the content and cause of rejected records
     */
    String buildStatusJson(boolean includeRecords) {
        TrainingStatistics statistics = jobStatus.getStatistics();
        return new JSONObject()
                .fluentPut("job", jobName)
                .fluentPut("task", statistics.task().getWireName())
                .fluentPut("not_ready_reason", jobStatus.getNotReadyReason().orElse(null))
                .fluentPut("report", StatisticsJson.encodeRecent(statistics))
                .fluentPut("history", history.toJson())
                .fluentPut(
                        "weights",
                        jobStatus
                                .requestModel()
                                .map(TopWeightsJson::encodeTopWeights)
                                .orElse(null))
                .fluentPut(
                        "snapshots",
                        jobStatus.getRecentPublications().stream()
                                .map(StatusPage::toJson)
                                .toList())
                .fluentPut(
                        "rejections",
                        jobStatus.getRecentRejections().stream()
                                .map(it -> toJson(it, includeRecords))
                                .toList())
                .toString();
    }

    private static JSONObject toJson(JobStatus.Publication publication) {
        return JSONObject.of(
                "version",
                publication.version(),
                "time",
                publication.time().toEpochMilli(),
                "samples",
                publication.sampleCount(),
                "weight_norm",
                publication.weightNorm());
    }

    private static JSONObject toJson(JobStatus.RejectedRecord rejection, boolean includeRecord) {
        JSONObject json = JSONObject.of(
                "partition",
                rejection.partition(),
                "position",
                rejection.position(),
                "reason",
                rejection.reason().getWireName());
        return includeRecord
                ? json.fluentPut("cause", rejection.cause()).fluentPut("record", rejection.recordPrefix())
                : json;
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}

package io.mcgd.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.mcgd.base.InputException;
import io.mcgd.config.BuiltInTask;
import io.mcgd.data.RejectionReason;
import io.mcgd.diagnostics.ConvergenceStatistics;
import io.mcgd.evaluation.ComparisonMetric;
import io.mcgd.evaluation.EpisodeStatistics;
import io.mcgd.evaluation.Score;
import io.mcgd.evaluation.TrainingStatistics;
import io.mcgd.runtime.JobStatus;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotCodec;
import io.mcgd.testing.ProgramAssumptions;
import io.mcgd.train.TrainerHarness;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Tests the metrics, health checks and port handling of {@link StatusServer}. */
class StatusServerTest {
    private static final String LOOPBACK = "127.0.0.1";
    private static final String JOB_NAME = "a \"quoted\\ job\n€";
    private static final HttpClient CLIENT = HttpClient.newHttpClient();

    private final JobStatus jobStatus = new JobStatus();
    private final StatusServer server = new StatusServer(LOOPBACK, 0, jobStatus, JOB_NAME);

    @AfterEach
    void stopServer() {
        server.close();
    }

    private static HttpResponse<String> get(String url) throws Exception {
        return CLIENT.send(HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.ofString());
    }

    private String scrapeMetrics() throws Exception {
        return get(server.getUrl() + "/metrics").body();
    }

    private final Snapshot snapshot = SnapshotCodec.decode(
            new TrainerHarness("").train(List.of("{\"x\":1,\"y\":2.5}")).encodeSnapshot());

    private void resumeAndTrain() {
        jobStatus.onPartitionAssigned(
                0,
                new TrainingStatistics(
                        BuiltInTask.REGRESSION,
                        1000,
                        10,
                        Map.of(RejectionReason.MALFORMED, 5L),
                        Map.of(),
                        ComparisonMetric.SQUARED_ERROR,
                        1,
                        0,
                        ConvergenceStatistics.NONE,
                        EpisodeStatistics.NONE));
        Map<Score, TrainingStatistics.ScoreMeans> scores = Map.of(
                Score.LIVE_LOSS, new TrainingStatistics.ScoreMeans(0.5, 0.25, 2, 0.25, 1),
                Score.SERVED_LOSS, new TrainingStatistics.ScoreMeans(0.75, 0.375, 2, 0.375, 1));
        jobStatus.updateStatistics(
                0,
                new TrainingStatistics(
                        BuiltInTask.REGRESSION,
                        1040,
                        12,
                        Map.of(RejectionReason.MALFORMED, 8L, RejectionReason.EMPTY, 1L),
                        scores,
                        ComparisonMetric.SQUARED_ERROR,
                        0.125,
                        0,
                        ConvergenceStatistics.NONE,
                        EpisodeStatistics.NONE));
        jobStatus.recordPublication(snapshot);
        jobStatus.recordCommit(Duration.ofMillis(250));
        jobStatus.setLag(99);
        jobStatus.setNotReadyReason(null);
    }

    @Test
    void countersExcludeRestoredCounts() throws Exception {
        resumeAndTrain();
        assertThat(scrapeMetrics().lines())
                .contains(
                        "mcgd_samples_total{outcome=\"trained\"} 40.0",
                        "mcgd_samples_total{outcome=\"unlabelled\"} 2.0",
                        "mcgd_samples_total{outcome=\"rejected\"} 4.0",
                        "mcgd_rejections_total{reason=\"malformed\"} 3.0",
                        "mcgd_rejections_total{reason=\"bad_label\"} 0.0",
                        "mcgd_loss{model=\"live\"} 0.25",
                        "mcgd_loss{model=\"served\"} 0.375",
                        "mcgd_lifetime_loss{model=\"served\"} 0.75",
                        "mcgd_step_size 0.125",
                        "mcgd_weight_norm 2.5",
                        "mcgd_consumer_lag_offsets 99.0",
                        "mcgd_snapshot_version 1.0",
                        "mcgd_commit_duration_seconds_count 1",
                        "mcgd_commit_duration_seconds_sum 0.25",
                        "mcgd_ready 1.0");
    }

    @Test
    void readinessReportsReasonAsPlainTextWhileHealthy() throws Exception {
        jobStatus.setNotReadyReason("no field <b>größe</b>");
        HttpResponse<String> notReadyResponse = get(server.getUrl() + "/readyz");
        assertThat(notReadyResponse.statusCode()).isEqualTo(503);
        assertThat(notReadyResponse.body()).isEqualTo("no field <b>größe</b>\n");
        assertThat(notReadyResponse.headers().firstValue("Content-Type").orElseThrow())
                .startsWith("text/plain");
        assertThat(get(server.getUrl() + "/healthz").statusCode()).isEqualTo(200);
        jobStatus.setNotReadyReason(null);
        assertThat(get(server.getUrl() + "/readyz").statusCode()).isEqualTo(200);
        assertThat(get(server.getUrl() + "/other").statusCode()).isEqualTo(404);
    }

    @Test
    void bindErrorNamesPortInUse() {
        int port = URI.create(server.getUrl()).getPort();
        assertThatThrownBy(() -> new StatusServer(LOOPBACK, port, jobStatus, JOB_NAME).close())
                .isInstanceOf(InputException.class)
                .hasMessageContainingAll("cannot listen on 127.0.0.1:" + port, "in use", "--port");
    }

    @Test
    void documentedMetricsMatchExportedMetrics() throws Exception {
        String metricsText = scrapeMetrics();
        List<String> rows = Pattern.compile("# HELP (mcgd_\\w+) (.*)\n# TYPE \\1 (\\w+)\n\\w+(?:\\{(\\w+)=)?")
                .matcher(metricsText)
                .results()
                .map(it -> "| `%s` | %s |%s | %s |"
                        .formatted(
                                it.group(1),
                                it.group(3),
                                it.group(4) == null ? "" : " `" + it.group(4) + "`",
                                it.group(2)))
                .toList();
        assertThat(metricsText.lines().filter(line -> line.startsWith("# TYPE mcgd_")))
                .hasSameSizeAs(rows);
        String docs = Files.readString(Path.of("docs/metrics.md"));
        assertThat(docs.lines().filter(line -> line.startsWith("| `mcgd_"))).containsExactlyInAnyOrderElementsOf(rows);
        assertThat(docs)
                .contains(Stream.of(RejectionReason.values())
                        .map(RejectionReason::getWireName)
                        .collect(Collectors.joining("`, `", "| `", "` |")));
    }

    @Test
    void exportedMetricsPassPromtoolCheck() throws Exception {
        ProgramAssumptions.assumeInstalled("promtool");
        assertThat(runPromtoolCheck(scrapeMetrics())).isEmpty();
        resumeAndTrain();
        // The GC pause metrics appear only after a garbage collection.
        System.gc();
        await().until(() -> scrapeMetrics().contains("jvm_gc_pause_seconds"));
        assertThat(runPromtoolCheck(scrapeMetrics())).isEmpty();
    }

    private static String runPromtoolCheck(String metricsText) throws Exception {
        Process promtool = new ProcessBuilder("promtool", "check", "metrics")
                .redirectErrorStream(true)
                .start();
        try (OutputStream in = promtool.getOutputStream()) {
            in.write(metricsText.getBytes(UTF_8));
        }
        String output = new String(promtool.getInputStream().readAllBytes(), UTF_8);
        assertThat(promtool.waitFor()).as(output).isZero();
        return output;
    }
}

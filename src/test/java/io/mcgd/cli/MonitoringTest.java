package io.mcgd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONArray;
import com.alibaba.fastjson2.JSONObject;
import io.mcgd.http.StatusServerFixture;
import io.mcgd.testing.ProgramAssumptions;
import io.mcgd.tools.broker.TestKafka;
import io.mcgd.train.TrainerHarness;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the dashboards, the alert rules and the documented queries against a real Prometheus server. */
class MonitoringTest {

    private static final Path ALERTS = Path.of("prometheus/alerts.yml");

    @TempDir
    private Path directory;

    private static List<JSONObject> readPanels(String dashboard) throws IOException {
        return JSON.parseObject(Files.readString(Path.of("grafana/dashboards", dashboard + ".json")))
                .getList("panels", JSONObject.class);
    }

    private static List<String> findMatches(String pattern, Path file) throws IOException {
        return Pattern.compile(pattern)
                .matcher(Files.readString(file))
                .results()
                .map(it -> it.group(1))
                .toList();
    }

    @Test
    void everyPanelHasUnitAndDescription() throws IOException {
        assertThat(Path.of("grafana/dashboards").toFile().list())
                .containsOnly("convergence.json", "stream.json", "episodes.json");
        for (String dashboard : List.of("convergence", "stream", "episodes")) {
            assertThat(readPanels(dashboard)).allSatisfy(panel -> {
                assertThat(panel.getString("description")).isNotBlank();
                assertThat((String) panel.getByPath("fieldConfig.defaults.unit"))
                        .isNotBlank();
                assertThat(panel.getByPath("datasource.uid")).isEqualTo("${datasource}");
            });
        }
    }

    @Test
    void everyAlertHasRunbookEntryAndPassingRuleTest() throws Exception {
        List<String> alerts = findMatches("alert: (\\w+)", ALERTS);
        assertThat(findMatches("(?m)^## (\\w+)", Path.of("docs/runbook.md"))).isEqualTo(alerts);
        assertThat(findMatches("alertname: (\\w+)\\s+exp_alerts", Path.of("prometheus/alerts_test.yml")))
                .containsAll(alerts);

        ProgramAssumptions.assumeInstalled("promtool");
        Process promtool = new ProcessBuilder("promtool", "test", "rules", "prometheus/alerts_test.yml")
                .redirectErrorStream(true)
                .start();
        String output = new String(promtool.getInputStream().readAllBytes(), UTF_8);
        assertThat(promtool.waitFor()).as(output).isZero();
    }

    /**
     * The demo is a regression job, so two small additional jobs supply data for the classification and episode panels.
     */
    @Test
    void everyQueryReturnsDataFromRunningJobs() throws Exception {
        ProgramAssumptions.assumeInstalled("prometheus");
        Path log = directory.resolve("demo.log");
        Process demo = CliProcessLauncher.launch(log, "demo", "--scenario", "drift", "--port", "0");
        try (StatusServerFixture classificationJob = new StatusServerFixture("classes", "task=binary");
                StatusServerFixture episodicJob =
                        new StatusServerFixture("episodes", "task=value label=reward discount=0.9")) {
            classificationJob.train(
                    TrainerHarness.createRecords(100, i -> TrainerHarness.createRecord("x", i % 2, "y", i % 2)));
            episodicJob.train(StatusServerFixture.createEpisodeRecords(400));
            String demoUrl = await().atMost(TestKafka.TIMEOUT)
                    .until(() -> findMatches("(http://\\S+)/metrics", log), urls -> !urls.isEmpty())
                    .get(0);
            String address = findFreeAddress();
            Process prometheus =
                    startPrometheus(address, demoUrl, classificationJob.server.getUrl(), episodicJob.server.getUrl());
            try {
                checkQueries(address);
            } finally {
                prometheus.destroyForcibly().waitFor();
            }
        } finally {
            demo.destroyForcibly().waitFor();
        }
    }

    private static void checkQueries(String address) throws IOException {
        for (String dashboard : List.of("convergence", "stream", "episodes")) {
            for (JSONObject panel : readPanels(dashboard)) {
                String job = dashboard.equals("episodes")
                        ? "episodes"
                        : panel.getString("title").equals("Accuracy") ? "classes" : "demo";
                for (JSONObject target : panel.getList("targets", JSONObject.class)) {
                    String query = target.getString("expr").replaceAll("\\$__(rate_interval|range)", "1m");
                    awaitFiniteResult(address, query.replace("$name", job));
                    assertThat(queryPrometheus(address, query.replace("$name", "another")))
                            .as(query)
                            .isEmpty();
                }
            }
        }
        List<String> documentedQueries = findMatches("(?m)^\\| [A-Z][^|]+\\| `(.+)` \\|$", Path.of("docs/metrics.md"));
        assertThat(documentedQueries).isNotEmpty().allSatisfy(query -> awaitFiniteResult(address, query));
        // A rule with a misspelled metric name would pass its promtool test but never fire.
        assertThat(findMatches("(?<![:\\w])(mcgd_\\w+)", ALERTS))
                .isNotEmpty()
                .allSatisfy(name -> awaitFiniteResult(address, name));
    }

    private static String findFreeAddress() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return "127.0.0.1:" + socket.getLocalPort();
        }
    }

    private Process startPrometheus(String address, String... urls) throws IOException {
        List<String> targets =
                Stream.of(urls).map(url -> URI.create(url).getAuthority()).toList();
        Path config = Files.writeString(directory.resolve("prometheus.yml"), """
                scrape_configs:
                  - {job_name: any, scrape_interval: 1s, static_configs: [{targets: %s}]}
                """.formatted(JSON.toJSONString(targets)));
        return new ProcessBuilder(
                        "prometheus",
                        "--config.file=" + config,
                        "--storage.tsdb.path=" + directory.resolve("data"),
                        "--web.listen-address=" + address)
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("prometheus.log").toFile())
                .start();
    }

    private static void awaitFiniteResult(String address, String query) {
        await(query)
                .atMost(Duration.ofMinutes(3))
                .pollDelay(Duration.ZERO)
                .ignoreExceptions()
                .until(() -> queryPrometheus(address, query).toList(JSONObject.class).stream()
                        .anyMatch(series -> Double.isFinite(
                                Double.parseDouble(series.getJSONArray("value").getString(1)))));
    }

    private static JSONArray queryPrometheus(String address, String query) throws IOException {
        URI url = URI.create("http://" + address + "/api/v1/query?query=" + URLEncoder.encode(query, UTF_8));
        try (InputStream response = url.toURL().openStream()) {
            return JSON.parseObject(response.readAllBytes())
                    .getJSONObject("data")
                    .getJSONArray("result");
        }
    }
}

package io.mcgd.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.runtime.JobStatus;
import io.mcgd.testing.ProgramAssumptions;
import io.mcgd.train.TrainerHarness;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests browser rendering, record visibility and time series of the status page. */
class StatusPageTest {
    private static final String MARKUP = "<b id=injected>bold</b>";

    @TempDir
    private Path tempDirectory;

    private static StatusServerFixture createJobWithMarkup() {
        Random random = new Random(1);
        return new StatusServerFixture("job " + MARKUP, "").train(TrainerHarness.createRecords(5000, i -> {
            double x = random.nextGaussian();
            return i == 4990
                    ? "{" + MARKUP
                    : TrainerHarness.createRecord(MARKUP, x, "y", 3 * x + 0.1 * random.nextGaussian());
        }));
    }

    /** Returns the DOM after the page's scripts have run, in a browser that can reach only this host. */
    private String renderPage(StatusServerFixture job) throws Exception {
        ProgramAssumptions.assumeInstalled("chromium");
        Path page = tempDirectory.resolve("page.html");
        Path log = tempDirectory.resolve("browser.log");
        Process browser = new ProcessBuilder(
                        "chromium",
                        "--headless",
                        // Its sandbox does not start under root, which CI runs as.
                        "--no-sandbox",
                        "--no-proxy-server",
                        "--disable-background-networking",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                        "--user-data-dir=" + tempDirectory.resolve("profile"),
                        "--enable-logging=stderr",
                        "--virtual-time-budget=2500",
                        "--dump-dom",
                        job.server.getUrl())
                .redirectOutput(page.toFile())
                .redirectError(log.toFile())
                .start();
        try {
            assertThat(browser.waitFor(3, TimeUnit.MINUTES)).isTrue();
        } finally {
            browser.destroyForcibly().waitFor();
        }
        assertThat(Files.readAllLines(log))
                .as("script errors and blocked resource loads")
                .noneMatch(line -> line.contains("CONSOLE"));
        return Files.readString(page);
    }

    @Test
    void browserRendersJobAndEscapesMarkup() throws Exception {
        try (StatusServerFixture job = createJobWithMarkup()) {
            String page = renderPage(job);

            String escaped = "&lt;b id=injected&gt;bold&lt;/b&gt;";
            assertThat(page)
                    .contains(
                            ">converged<",
                            ">4,999<",
                            "<canvas",
                            "Repeat last label",
                            "% below the best baseline",
                            "class=\"bar\" style=\"width: 100%;\"",
                            "id=\"episodes\" hidden")
                    .contains(">job " + escaped + "<", "<td>" + escaped + "</td>", "<code>{" + escaped, "<td>3</td>")
                    .doesNotContain("id=\"injected\"");
        }
    }

    @Test
    void episodicJobShowsReturnWithoutBaselines() throws Exception {
        try (StatusServerFixture job = new StatusServerFixture("walk", "task=value label=reward discount=0.9")
                .train(StatusServerFixture.createEpisodeRecords(400))) {
            job.jobStatus.setNotReadyReason("no broker");

            assertThat(renderPage(job))
                    .contains("id=\"episodes\">", "Squared TD error", "Not ready: no broker")
                    .doesNotContain("Repeat last label");
        }
    }

    @Test
    void recordsAreIncludedOnlyForLoopbackHostHeader() throws Exception {
        try (StatusServerFixture job = createJobWithMarkup()) {
            assertThat(fetchStatusJson(job, "localhost")).contains("\"record\":", "\"cause\":");
            assertThat(fetchStatusJson(job, "trainer.example"))
                    .contains("\"reason\":\"malformed\"")
                    .doesNotContain("\"record\":", "\"cause\":");
        }
    }

    private static String fetchStatusJson(StatusServerFixture job, String hostHeader) throws IOException {
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(),
                URI.create(job.server.getUrl()).getPort())) {
            socket.getOutputStream()
                    .write(("GET /status.json HTTP/1.0\r\nHost: " + hostHeader + "\r\n\r\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    @Test
    void lossSeriesOmitsFirstHorizonAfterItEnds() {
        try (StatusServerFixture job = new StatusServerFixture("pressure", "")) {
            StatusHistory history = new StatusHistory(job.jobStatus);
            List<String> records = TrainerHarness.createRecords(
                    600, i -> TrainerHarness.createRecord("x", i % 3, "y", 101_325 + i % 3));
            job.train(records);
            history.recordTick(0);
            assertThat(history.toJson().getList("live", Float.class).get(0)).isBetween(0f, 0.1f);

            job.train(records);
            history.recordTick(500);

            List<Float> live = history.toJson().getList("live", Float.class);
            assertThat(live.get(0)).isNaN();
            assertThat(live.get(1)).isLessThan(0.1f);
        }
    }

    @Test
    void historyIsBoundedAndEndsAtLatestTick() {
        StatusHistory history = new StatusHistory(new JobStatus());
        for (long tick = 0; tick <= 32_000; tick++) {
            history.recordTick(500 * tick);
        }

        List<Double> times = history.toJson().getList("time", Double.class);
        assertThat(times).hasSize(480).isSorted().startsWith(16_000 - 479 * 8.0).endsWith(16_000.0);
    }
}

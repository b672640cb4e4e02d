package io.mcgd.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONArray;
import com.alibaba.fastjson2.JSONObject;
import io.mcgd.client.Model;
import io.mcgd.decode.InputLimits;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotCodec;
import io.mcgd.snapshot.TrainedModelFixture;
import io.mcgd.train.TrainerHarness;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the routes, validation, authentication and model swapping of {@link PredictionServer}. */
class PredictionServerTest {
    private static final Snapshot SNAPSHOT = new TrainedModelFixture("task=regression").decodeSnapshot();

    private final AtomicReference<Model> model = new AtomicReference<>(new Model(SNAPSHOT));
    private PredictionServer server;

    private TestHttpClient startServer(String token) {
        server = new PredictionServer("127.0.0.1", 0, () -> Optional.ofNullable(model.get()), token);
        return new TestHttpClient(server.getUrl());
    }

    @AfterEach
    void stopServer() {
        server.close();
    }

    private static void assertError(HttpResponse<String> response, int expectedStatus, String expectedMessage) {
        assertThat(response.statusCode()).as(response.body()).isEqualTo(expectedStatus);
        assertThat(JSON.parseObject(response.body()).getString("error")).contains(expectedMessage);
    }

    @Test
    void batchPreservesOrderAndUpdatesMetrics() {
        TestHttpClient client = startServer(null);

        JSONArray results =
                JSON.parseArray(client.post(" [{\"x\":0}, {\"x\":1}]").body());

        assertThat(results).containsExactly(client.predict("{\"x\":0}"), client.predict("{\"x\":1}"));
        assertThat(results.get(0)).isNotEqualTo(results.get(1));
        assertThat(client.post("[{\"x\":null}]").body())
                .startsWith("[{")
                .contains("\"missing\":[\"x\",\"p\",")
                .endsWith("\"version\":7}]");
        assertThat(client.get("/metrics").body())
                .contains(
                        "mcgd_serve_predictions_total 5.0",
                        "mcgd_serve_requests_total{code=\"200\"} 4.0",
                        "mcgd_serve_model_version 7.0",
                        "mcgd_serve_request_seconds_bucket{le=\"0.005\"}");
        assertThat(JSON.parseObject(client.get("/model").body()))
                .containsEntry("version", 7)
                .containsKeys("settings", "tests")
                .doesNotContainKey("layers");
    }

    @Test
    void invalidRequestReturnsDescriptiveError() {
        TestHttpClient client = startServer(null);

        assertError(client.post("{}"), 400, "none of the model's fields, which include x, p");
        assertError(client.post("{\"X\":1}"), 400, "none of the model's fields");
        assertError(client.post("{\"x\":1e999}"), 400, "the value of x is infinite");
        assertError(client.post("{\"p\":\"high\"}"), 400, "the value of p is not a number");
        assertError(client.post("[{},{\"v\":[1,\"inf\"]}]"), 400, "record 2: the value of v.1");
        assertError(client.post("{\"x\":"), 400, "not valid JSON");
        assertError(client.post(""), 400, "empty");
        assertError(client.post("{\"a\":".repeat(50) + "1" + "}".repeat(50)), 400, "levels of nesting");
        assertError(client.get("/predict"), 405, "POST");
        assertError(client.get("/other"), 404, "/predict");
        assertThat(client.predict("{\"x\":0}")).containsKey("prediction");
    }

    @Test
    void rejectsNonNumericValueInNumericField() {
        TestHttpClient client = startServer(null);
        for (String value : "[1,2] [\"a\"] {\"a\":1} {\"a\":{\"b\":\"c\"}} \"2020-01-01\" true".split(" ", -1)) {
            assertError(client.post("{\"x\":" + value + "}"), 400, "the value of x is not a number");
            assertThat(client.predict("{\"x\":1,\"x.new\":" + value + "}")).containsKey("prediction");
        }
    }

    @Test
    void acceptsJsonLinesAndMultilineRecord() {
        TestHttpClient client = startServer(null);
        assertThat(JSON.parseArray(client.post("{\"x\":0}\r\n\n{\"x\":1}\n").body()))
                .containsExactly(client.predict("{\"x\":0}"), client.predict("{\"x\":1}"));
        assertThat(client.predict("\n{\n\"v\":[1,2]\n,\"o\":\n{\"on\":true}\n}\n"))
                .isEqualTo(client.predict("{\"v\":[1,2],\"o\":{\"on\":true}}"));
        assertError(client.post("{}\n{\"x\":"), 400, "record 2: not valid JSON");
        assertError(client.post("{}\n{\"v\":3}"), 400, "record 2: the value of v is not a list of numbers");
    }

    @Test
    void acceptsStringInMixedTypeField() {
        TrainerHarness harness = new TrainerHarness("")
                .train(TrainerHarness.createRecords(
                        20, i -> TrainerHarness.createRecord("zip", i % 2 == 0 ? (Object) i : "AB1", "y", i)));
        model.set(new Model(SnapshotCodec.decode(harness.encodeSnapshot())));

        assertThat(startServer(null).predict("{\"zip\":\"CD2\"}")).containsKey("prediction");
    }

    @Test
    void rejectsOversizedBodyWithOrWithoutContentLength() throws IOException {
        startServer(null);
        int size = InputLimits.MAX_RECORD_BYTES + 1;

        assertThat(requestStatusLine("Content-Length: " + size + "\r\n\r\n")).contains("413");
        assertThat(requestStatusLine(
                        "Transfer-Encoding: chunked\r\n\r\n" + Integer.toHexString(size) + "\r\n" + " ".repeat(size)))
                .contains("413");
    }

    /** Uses a raw socket, because the JDK client cannot read a response that arrives before the whole body is sent. */
    private String requestStatusLine(String headersAndBody) throws IOException {
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(server.getUrl()).getPort())) {
            socket.getOutputStream()
                    .write(("POST /predict HTTP/1.1\r\nHost: localhost\r\n" + headersAndBody).getBytes(UTF_8));
            return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
        }
    }

    @Test
    void rejectsBatchExceedingOutputLimit() {
        TrainerHarness harness = new TrainerHarness("task=multiclass")
                .train(TrainerHarness.createRecords(300, i -> TrainerHarness.createRecord("y", i % 100)));
        model.set(new Model(SnapshotCodec.decode(harness.encodeSnapshot())));

        assertError(startServer(null).post("[" + "{},".repeat(10_000) + "{}]"), 413, "at most 10000 records");
    }

    @Test
    void isHealthyButNotReadyWithoutModel() {
        model.set(null);
        TestHttpClient client = startServer(null);

        assertError(client.post("{}"), 503, "no model yet");
        assertError(client.get("/model"), 503, "no model yet");
        assertThat(client.get("/readyz").statusCode()).isEqualTo(503);
        assertThat(client.get("/healthz").statusCode()).isEqualTo(200);
        model.set(new Model(SNAPSHOT));
        assertThat(client.get("/readyz").statusCode()).isEqualTo(200);
    }

    @Test
    void requiresTokenExceptForProbesAndMetrics() {
        TestHttpClient client = startServer("sesame");

        assertError(client.post("{}"), 401, "Bearer");
        assertError(client.post("{}", "Authorization", "Bearer sesam"), 401, "Bearer");
        assertError(client.get("/model"), 401, "Bearer");
        assertThat(client.post("{\"x\":0}", "Authorization", "bearer sesame").statusCode())
                .isEqualTo(200);
        assertThat(Stream.of("/healthz", "/readyz", "/metrics"))
                .allMatch(path -> client.get(path).statusCode() == 200);
    }

    @ParameterizedTest
    @CsvSource({"vw, '%d |u age:%d vip |p shoes', '|u age:3 vip new'", "libsvm, '%d 1:%d 5:1', '1:3 9:2'"})
    void acceptsVwAndLibsvmLines(String format, String trainingTemplate, String line) {
        TrainerHarness harness = new TrainerHarness("format=" + format)
                .train(TrainerHarness.createRecords(50, i -> trainingTemplate.formatted(2 * (i % 5), i % 5)));
        model.set(new Model(SnapshotCodec.decode(harness.encodeSnapshot())));
        TestHttpClient client = startServer(null);

        assertThat(client.predict(line + "\n").getDouble("prediction")).isCloseTo(harness.predict(line), within(1e-12));
        assertThat(JSON.parseArray(client.post(line + "\r\n" + line).body()))
                .containsExactly(client.predict(line), client.predict(line));
        assertThat(client.post("{\"u\":1}").statusCode()).isEqualTo(400);
        assertThat(JSON.parseObject(client.get("/model").body()).getList("tests", JSONObject.class))
                .hasSize(3)
                .allSatisfy(test -> assertThat(
                                client.predict(test.getString("record")).get("prediction"))
                        .isEqualTo(test.get("prediction")))
                .extracting(test -> test.get("prediction"))
                .doesNotHaveDuplicates();
    }

    @Test
    void predictionMatchesReportedVersionDuringModelSwaps() {
        TrainerHarness otherHarness = new TrainerHarness("")
                .train(TrainerHarness.createRecords(9, i -> TrainerHarness.createRecord("x", i, "y", -i)));
        Model[] models = {new Model(SNAPSHOT), new Model(SnapshotCodec.decode(otherHarness.encodeSnapshot()))};
        TestHttpClient client = startServer(null);

        IntStream.range(0, 8)
                .mapToObj(callerIndex -> CompletableFuture.runAsync(
                        () -> {
                            for (int i = 0; i < 50; i++) {
                                model.set(models[i % 2]);
                                String record = TrainerHarness.createRecord("x", callerIndex + i / 50.0);
                                JSONObject result = client.predict(record);
                                Model reportedModel = models[result.getLongValue("version") == 7 ? 0 : 1];
                                assertThat(result.getDouble("prediction"))
                                        .isCloseTo(reportedModel.predict(record).value(), within(1e-12));
                            }
                        },
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }
}

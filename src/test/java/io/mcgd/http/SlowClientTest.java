package io.mcgd.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSON;
import io.mcgd.client.Model;
import io.mcgd.snapshot.SnapshotCodec;
import io.mcgd.train.TrainerHarness;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Tests that clients that stop sending or reading hold bounded memory and no thread. */
class SlowClientTest {
    private static final Model MODEL = new Model(SnapshotCodec.decode(new TrainerHarness("task=multiclass")
            .train(TrainerHarness.createRecords(300, i -> TrainerHarness.createRecord("y", i % 100)))
            .encodeSnapshot()));
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final String RECORD = "{\"x\":0}";
    private static final String LARGE_BODY = RECORD + " ".repeat(500_000);

    private final List<Socket> sockets = new ArrayList<>();
    private PredictionServer server;

    private TestHttpClient startServer(Duration timeout) {
        server = new PredictionServer(
                "127.0.0.1", 0, () -> Optional.of(MODEL), null, new PredictionServer.Limits(1 << 20, 1 << 20, timeout));
        return new TestHttpClient(server.getUrl());
    }

    @AfterEach
    void stopServer() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
        server.close();
    }

    private Socket sendRequest(String headersAndBody) throws IOException {
        Socket socket = new Socket();
        sockets.add(socket);
        socket.setReceiveBufferSize(4096);
        socket.setSoTimeout((int) TIMEOUT.toMillis());
        socket.connect(new InetSocketAddress(
                InetAddress.getLoopbackAddress(), URI.create(server.getUrl()).getPort()));
        socket.getOutputStream()
                .write(("POST /predict HTTP/1.1\r\nHost: localhost\r\n" + headersAndBody).getBytes(UTF_8));
        return socket;
    }

    private static String readStatusLine(Socket socket) throws IOException {
        return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
    }

    private static void awaitStatus(TestHttpClient client, String body, int expectedStatus) {
        await().atMost(TIMEOUT).until(() -> client.post(body).statusCode() == expectedStatus);
    }

    @Test
    void stalledUploadsBlockOnlyLargeBodiesUntilTheyClose() throws IOException {
        TestHttpClient client = startServer(Duration.ofHours(1));
        for (int i = 0; i < 300; i++) {
            sendRequest("Content-Length: 4000000\r\n\r\n{\"x\":");
        }
        assertThat(client.post(LARGE_BODY).statusCode()).isEqualTo(200);
        Socket upload = sendRequest("Content-Length: 4000000\r\n\r\n" + " ".repeat(3_000_000));
        assertThat(client.predict(RECORD)).containsKey("prediction");
        assertThat(client.get("/healthz").statusCode()).isEqualTo(200);

        awaitStatus(client, LARGE_BODY, 503);
        upload.close();
        awaitStatus(client, LARGE_BODY, 200);
    }

    @Test
    void unfinishedBodyTimesOutWithOrWithoutContentLength() throws IOException {
        TestHttpClient client = startServer(Duration.ofMillis(300));
        Socket sized = sendRequest("Content-Length: 4000000\r\n\r\n" + LARGE_BODY);
        Socket chunked = sendRequest("Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n");

        assertThat(readStatusLine(sized)).contains("408");
        assertThat(readStatusLine(chunked)).contains("408");
        assertThat(client.get("/metrics").body()).contains("mcgd_serve_requests_total{code=\"408\"} 2.0");
        awaitStatus(client, LARGE_BODY, 200);
    }

    @Test
    void chunkedBodyIsJoined() throws IOException {
        startServer(TIMEOUT);
        assertThat(readStatusLine(
                        sendRequest("Transfer-Encoding: chunked\r\n\r\n4\r\n{\"x\"\r\n2\r\n:1\r\n1\r\n}\r\n0\r\n\r\n")))
                .contains("200");
    }

    @Test
    void unreadResponseBlocksLargeResponsesUntilItsClientCloses() throws IOException {
        TestHttpClient client = startServer(Duration.ofHours(1));
        Socket reader = requestLargeResponse();

        assertThat(client.post(createBatch(500)).statusCode()).isEqualTo(503);
        assertThat(client.predict(RECORD)).containsKey("prediction");
        reader.close();
        await().atMost(TIMEOUT)
                .ignoreExceptions()
                .until(() ->
                        JSON.parseArray(client.post(createBatch(500)).body()).size() == 500);
    }

    @Test
    void unreadResponseTimesOut() throws IOException {
        TestHttpClient client = startServer(Duration.ofMillis(500));
        requestLargeResponse();

        await().atMost(TIMEOUT)
                .ignoreExceptions()
                .until(() -> client.post(createBatch(500)).statusCode() == 200);
    }

    /** The response is larger than the socket buffers. */
    private Socket requestLargeResponse() throws IOException {
        String body = createBatch(6000);
        Socket socket = sendRequest("Content-Length: " + body.length() + "\r\n\r\n" + body);
        assertThat(readStatusLine(socket)).contains("200");
        return socket;
    }

    private static String createBatch(int recordCount) {
        return "[" + (RECORD + ",").repeat(recordCount - 1) + RECORD + "]";
    }
}

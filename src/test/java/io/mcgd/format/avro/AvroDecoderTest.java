package io.mcgd.format.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.alibaba.fastjson2.JSONObject;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.mcgd.base.InputException;
import io.mcgd.base.JobFailedException;
import io.mcgd.data.Decoder;
import io.mcgd.decode.InputFormats;
import io.mcgd.decode.SampleFormatter;
import io.mcgd.decode.SchemaSource;
import io.mcgd.format.registry.SchemaRegistryClient;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the decoding of framed Avro records, with a schema file and with a stub schema registry. */
class AvroDecoderTest {
    private record StubResponse(int status, String body) {}

    private static final byte[] RECORD = AvroFixtures.readResource("event-framed.bin");
    private static final StubResponse SCHEMA_RESPONSE =
            createSchemaResponse(new String(AvroFixtures.readResource("event.avsc"), UTF_8));

    private final Queue<StubResponse> responses = new ConcurrentLinkedQueue<>();
    private final Queue<String> requests = new ConcurrentLinkedQueue<>();
    private HttpServer registry;

    @BeforeEach
    void startRegistry() throws IOException {
        registry = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        registry.createContext("/", this::handleRequest);
        registry.start();
    }

    @AfterEach
    void stopRegistry() {
        registry.stop(0);
    }

    private void handleRequest(HttpExchange exchange) throws IOException {
        requests.add(
                exchange.getRequestURI() + " " + exchange.getRequestHeaders().getFirst("Authorization"));
        StubResponse response = requireNonNullElse(responses.poll(), new StubResponse(503, "down"));
        byte[] body = response.body.getBytes(UTF_8);
        exchange.sendResponseHeaders(response.status, body.length);
        try (OutputStream out = exchange.getResponseBody()) {
            out.write(body);
        }
    }

    private static StubResponse createSchemaResponse(String text) {
        return new StubResponse(200, JSONObject.of("schema", text).toString());
    }

    private Decoder createDecoder(Duration retryTimeout, StubResponse... stubResponses) {
        responses.addAll(List.of(stubResponses));
        URI url =
                URI.create("http://me:secret@localhost:" + registry.getAddress().getPort() + "/base/");
        return createDecoder(new SchemaRegistryClient(url, retryTimeout));
    }

    private static Decoder createDecoder(SchemaSource schemas) {
        return InputFormats.get("avro")
                .createDecoders(SampleFormatter.parseFieldMapping(AvroFixtures.OPTIONS), schemas)
                .get();
    }

    @Test
    void decodesWithSchemaFromFile(@TempDir Path directory) throws IOException {
        Path file = Files.write(directory.resolve("event.avsc"), AvroFixtures.readResource("event.avsc"));
        Decoder decoder = createDecoder(new SchemaSource.SchemaFile(file));

        assertThat(SampleFormatter.decodeAndFormat(decoder, RECORD)).isEqualTo(AvroFixtures.FIRST_EVENT);
        assertThat(SampleFormatter.decodeAndFormat(decoder, "{\"x\":1}".getBytes(UTF_8)))
                .contains("not in schema-registry framing");
        for (int length = 1; length < RECORD.length + 3; length++) {
            if (length != RECORD.length) {
                assertThat(SampleFormatter.decodeAndFormat(decoder, Arrays.copyOf(RECORD, length)))
                        .startsWith("MALFORMED");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{", "{\"type\":\"record\"}", "\"Unknown\""})
    void rejectsInvalidSchemaFile(String text, @TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("event.avsc"), text);

        assertThatThrownBy(() -> createDecoder(new SchemaSource.SchemaFile(file)))
                .isInstanceOf(InputException.class)
                .hasMessageContaining("is not an Avro schema");
    }

    @Test
    void acceptsInvalidNameAndDefaultValueFromFileAndRegistry(@TempDir Path directory) throws IOException {
        String schema = """
                {"type":"record","name":"my-event","fields":[{"name":"a-b","type":"int","default":"none"}]}""";
        Path file = Files.writeString(directory.resolve("event.avsc"), schema);

        assertThat(List.of(
                        createDecoder(new SchemaSource.SchemaFile(file)),
                        createDecoder(Duration.ZERO, createSchemaResponse(schema))))
                .map(decoder -> SampleFormatter.decodeAndFormat(decoder, new byte[] {0, 0, 0, 0, 1, 6}))
                .containsExactly("? <- a-b:3.0", "? <- a-b:3.0");
    }

    @Test
    void cachesSchemaById() {
        Decoder decoder = createDecoder(Duration.ZERO, SCHEMA_RESPONSE);

        assertThat(SampleFormatter.decodeAndFormat(decoder, RECORD)).isEqualTo(AvroFixtures.FIRST_EVENT);
        assertThat(SampleFormatter.decodeAndFormat(decoder, RECORD)).isEqualTo(AvroFixtures.FIRST_EVENT);
        assertThat(requests).containsExactly("/base/schemas/ids/7 Basic bWU6c2VjcmV0");
    }

    @Test
    void resolvesSchemaReferences() {
        JSONObject outer = JSONObject.of(
                "schema",
                "{\"type\":\"record\",\"name\":\"Outer\",\"fields\":[{\"name\":\"a\",\"type\":\"Inner\"}]}",
                "references",
                List.of(JSONObject.of("name", "Inner", "subject", "in ner", "version", 2)));
        Decoder decoder = createDecoder(
                Duration.ZERO,
                new StubResponse(200, outer.toString()),
                createSchemaResponse(
                        "{\"type\":\"record\",\"name\":\"Inner\",\"fields\":[{\"name\":\"b\",\"type\":\"int\"}]}"));

        assertThat(SampleFormatter.decodeAndFormat(decoder, new byte[] {0, 0, 0, 0, 1, 6}))
                .isEqualTo("? <- a.b:3.0");
        assertThat(requests).last().asString().startsWith("/base/subjects/in%20ner/versions/2");
    }

    @Test
    void retriesDuringRegistryOutage() {
        Decoder decoder = createDecoder(
                Duration.ofMinutes(1), new StubResponse(503, "down"), new StubResponse(429, "busy"), SCHEMA_RESPONSE);

        assertThat(SampleFormatter.decodeAndFormat(decoder, RECORD)).isEqualTo(AvroFixtures.FIRST_EVENT);
    }

    @Test
    void retryTimeoutFailsJobAndRedactsPassword() {
        assertThatThrownBy(() -> SampleFormatter.decodeAndFormat(createDecoder(Duration.ZERO), RECORD))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("status 503")
                .hasMessageNotContaining("secret");
    }

    @ParameterizedTest
    @CsvSource({"401,denied,password", "404,<html>,check its URL", "200,<html>,Avro schema", "200,{},Avro schema"})
    void invalidUrlOrCredentialsFailJob(int status, String body, String expectedMessage) {
        assertThatThrownBy(() -> SampleFormatter.decodeAndFormat(
                        createDecoder(Duration.ZERO, new StubResponse(status, body)), RECORD))
                .isInstanceOf(InputException.class)
                .hasMessageContaining(expectedMessage);
    }

    @Test
    void unknownOrNonAvroSchemaIdRejectsRecord() {
        Decoder decoder = createDecoder(
                Duration.ZERO,
                new StubResponse(404, "{\"error_code\":40403}"),
                new StubResponse(200, "{\"schemaType\":\"PROTOBUF\",\"schema\":\"\"}"));

        assertThat(SampleFormatter.decodeAndFormat(decoder, RECORD))
                .isEqualTo("MALFORMED the schema registry has no schema with id 7");
        assertThat(SampleFormatter.decodeAndFormat(decoder, RECORD))
                .isEqualTo("MALFORMED the schema with id 7 is PROTOBUF, not Avro");
    }
}

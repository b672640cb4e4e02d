package io.mcgd.typing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import com.networknt.schema.InputFormat;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.mcgd.client.Model;
import io.mcgd.data.Chunk;
import io.mcgd.decode.InputFormats;
import io.mcgd.runtime.BlockingSourceRunner;
import io.mcgd.scoring.MissingFieldFinder;
import io.mcgd.snapshot.PythonScorerRunner;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotCodec;
import io.mcgd.train.TrainerHarness;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Trains on each kind of field, and scores with the published snapshot. */
class TypedModelTest {
    private static final long START_SECONDS = 1_700_000_000;
    private static final List<String> IDS = List.of("15e76802", "12345678", "a73ee510", "00112233", "07c540c4");
    private static final List<String> VERSIONS = List.of("1.1", "1.10", "00e1", "0e55");

    /** The model must predict {@code expected} for {@code query}, in a snapshot of {@code format}. */
    record Case(
            String name,
            String options,
            Function<Random, String> generator,
            String query,
            double expected,
            int format) {
        @Override
        public String toString() {
            return name;
        }
    }

    /** Returns a generator of records whose field {@code name} and label are functions of one integer below {@code bound}. */
    private static Function<Random, String> createGenerator(
            String name, int bound, IntFunction<Object> value, IntToDoubleFunction label) {
        return random -> {
            int index = random.nextInt(bound);
            return TrainerHarness.createRecord(name, value.apply(index), "y", label.applyAsDouble(index));
        };
    }

    static Stream<Case> listCases() {
        DateTimeFormatter dayFirst = DateTimeFormatter.ofPattern("dd/MM/yyyy");
        LocalDate monday = LocalDate.of(2020, 1, 13);
        return Stream.of(
                new Case("plain", "", createGenerator("c", 4, i -> "c" + i, i -> i), "{\"c\":\"c3\"}", 3, 1),
                new Case(
                        "declared integers",
                        "categorical=c",
                        createGenerator("c", 4, i -> "0" + i, i -> i * i),
                        "{\"c\":3}",
                        9,
                        1),
                new Case(
                        "hexadecimal ids",
                        "",
                        createGenerator("ad", 5, IDS::get, i -> i),
                        "{\"ad\":\"12345678\"}",
                        1,
                        1),
                new Case(
                        "integer ids",
                        "",
                        createGenerator("user_id", 9, i -> 100 + i, i -> i % 2),
                        "{\"user_id\":103}",
                        1,
                        1),
                new Case(
                        "ISO dates",
                        "",
                        createGenerator("d", 700, i -> monday.plusDays(i).toString(), i -> i % 7),
                        "{\"d\":\"2024-06-01\"}",
                        5,
                        1),
                new Case(
                        "versions",
                        "categorical=v",
                        createGenerator("v", 4, VERSIONS::get, i -> i),
                        "{\"v\":\"1.10\"}",
                        1,
                        2),
                new Case(
                        "id list",
                        "categorical=items",
                        createGenerator("items", 81, i -> List.of(i / 9, i % 9), i -> i / 9 + i % 9),
                        "{\"items\":[5,1,2]}",
                        4,
                        2),
                new Case(
                        "basket",
                        "categorical=b numeric=b.n",
                        createGenerator(
                                "b",
                                81,
                                i -> List.of(Map.of("sku", 1, "n", i / 9), Map.of("sku", 2, "n", i % 9)),
                                i -> i / 9 + i % 9),
                        "{\"b\":[{\"sku\":2,\"n\":6},{\"sku\":1,\"n\":1}]}",
                        7,
                        2),
                new Case(
                        "delimited set",
                        "",
                        createGenerator("g", 16, i -> "a" + i / 4 + "|b" + i % 4, i -> i),
                        "{\"g\":\"b1| a2\"}",
                        9,
                        2),
                new Case(
                        "currency",
                        "",
                        createGenerator("p", 2000, i -> String.format(Locale.US, "$%,d.00", i), i -> i / 100.0),
                        "{\"p\":\"$1,200.50\"}",
                        12,
                        2),
                new Case(
                        "decimal comma",
                        "",
                        createGenerator("m", 200, i -> i + ",5 kg", i -> i / 10.0),
                        "{\"m\":\"１００,０ kg\"}",
                        9.95,
                        2),
                new Case(
                        "day first",
                        "",
                        createGenerator("d", 700, i -> monday.plusDays(i).format(dayFirst), i -> i % 7),
                        "{\"d\":\"01/06/2024\"}",
                        5,
                        2),
                new Case(
                        "epoch",
                        "",
                        createGenerator("timestamp", 240, i -> 1000 * (START_SECONDS + 3600L * i), i -> i % 24),
                        "{\"timestamp\":" + (START_SECONDS + 7200) + "}",
                        2,
                        2),
                new Case(
                        "text",
                        "",
                        createGenerator(
                                "t",
                                64,
                                i -> "We sent w" + i / 2 + (i % 2 == 0 ? " an agenda." : " a prize!"),
                                i -> i % 2),
                        "{\"t\":\"a PRIZE: we sent w3\"}",
                        1,
                        2),
                new Case("envelope", "", random -> createEnvelope(random.nextInt(1000)), createEnvelope(750), 7.5, 2),
                new Case(
                        "scaling",
                        "optimizer=mcgd scaling=standard",
                        createGenerator("x", 100, i -> 1e5 + i, i -> i / 10.0),
                        "{\"x\":100020}",
                        2,
                        2));
    }

    private static String createEnvelope(int cents) {
        return """
                {"schema":{"type":"struct","fields":[{"field":"amount","name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"2"}}]},\
                "payload":{"amount":"%s","y":%s}}""".formatted(
                Base64.getEncoder().encodeToString(BigInteger.valueOf(cents).toByteArray()), cents / 100.0);
    }

    private static byte[] trainSnapshot(Case testCase) {
        Random random = new Random(1);
        TrainerHarness harness = new TrainerHarness(testCase.options())
                .trainWithRestarts(TrainerHarness.createRecords(
                        4000, _ -> testCase.generator().apply(random)));
        assertThat(harness.rejections).isEmpty();
        return harness.encodeSnapshot();
    }

    @ParameterizedTest
    @MethodSource("listCases")
    void everyScorerPredictsFromOldestSufficientFormat(Case testCase, @TempDir Path directory) throws Exception {
        byte[] snapshot = trainSnapshot(testCase);
        Snapshot decoded = SnapshotCodec.decode(snapshot);
        double prediction = new Model(decoded).predict(testCase.query()).value();
        assertThat(prediction).isCloseTo(testCase.expected(), within(0.2));
        assertThat(decoded.config().getSettings())
                .isEqualTo(new TrainerHarness(testCase.options()).config.getSettings());

        JSONObject json = JSON.parseObject(snapshot);
        assertThat(json.getIntValue("format")).isEqualTo(testCase.format());
        assertThat(SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                        .getSchema(Files.readString(Path.of("docs/snapshot.schema.json")))
                        .validate(new String(snapshot, UTF_8), InputFormat.JSON))
                .isEmpty();
        if (testCase.format() == 1) {
            assertThat(new Model(SnapshotCodec.decode(removeTyping(json)))
                            .predict(testCase.query())
                            .value())
                    .isEqualTo(prediction);
        }

        PythonScorerRunner.assumeModule("json");
        Process python =
                PythonScorerRunner.start("snapshot.py", Files.write(directory.resolve("model.json"), snapshot));
        try {
            assertThat(PythonScorerRunner.requestPrediction(python, testCase.query())
                            .getDoubleValue("prediction"))
                    .isCloseTo(prediction, within(1e-9));
        } finally {
            python.destroy();
        }
    }

    /** Returns the snapshot as a reader of format 1 sees it. */
    private static byte[] removeTyping(JSONObject json) {
        Stream.of("checksum", "schema", "defaults").forEach(json::remove);
        String body = json.toString().substring(1);
        CRC32 checksum = new CRC32();
        checksum.update(body.getBytes(UTF_8));
        return ("{\"checksum\":\"%08x\",".formatted(checksum.getValue()) + body).getBytes(UTF_8);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "typing=value", "max-features=16"})
    void scoringRejectsTextInNumericField(String options) {
        TrainerHarness harness = new TrainerHarness(options)
                .train(TrainerHarness.createRecords(
                        200,
                        i -> TrainerHarness.createRecord(
                                "x", i % 7, "v", List.of(i % 2, 1), "c", "c" + i % 40, "y", 1)));
        Model model = new Model(SnapshotCodec.decode(harness.encodeSnapshot()));
        for (String record : List.of(
                "{\"x\":\"high\"}", "{\"x\":[1]}", "{\"x\":\"2024-01-01\"}", "{\"v\":3}", "{\"v\":[1,\"a\"]}")) {
            assertThatThrownBy(() -> model.predict(record), record)
                    .hasMessageMatching("the value of (x is not a number|v is not a list of numbers).");
        }
    }

    @Test
    void answerNamesMissingFieldsAndLags() {
        TrainerHarness harness = new TrainerHarness("lags=1")
                .train(TrainerHarness.createRecords(
                        200,
                        i -> TrainerHarness.createRecord("x", i % 7, "c", "c" + i % 3, "t", "2024-02-28", "y", i % 5)));
        Snapshot snapshot = SnapshotCodec.decode(harness.encodeSnapshot());
        MissingFieldFinder finder = new MissingFieldFinder(snapshot);
        Map<String, String> expectedResults = Map.of(
                "{\"x\":1,\"c\":\"new\",\"t\":\"2025-01-01\",\"y_lag1\":0}", "[] true",
                "{\"c\":\"new\"}", "[y_lag1, x, t] true",
                "{\"x\":null}", "[y_lag1, x, c, t] true",
                "{\"X\":1,\"z\":null}", "[y_lag1, x, c, t] false",
                "{}", "[y_lag1, x, c, t] false");
        expectedResults.forEach((record, expected) -> new Model(snapshot)
                .score(
                        record.getBytes(UTF_8),
                        (sample, prediction) -> assertThat(prediction.getMissingFields() + " "
                                        + finder.findMismatch(sample).isEmpty())
                                .as(record)
                                .isEqualTo(expected)));
    }

    /** Types keep changing throughout, so that speculative batches are both accepted and repeated. */
    @ParameterizedTest
    @ValueSource(ints = {1, 7, 300})
    void parallelDecodingGivesSequentialResult(int chunkSize) throws InterruptedException {
        Random random = new Random(chunkSize);
        List<String> records = TrainerHarness.createRecords(
                3000,
                i -> TrainerHarness.createRecord(
                        "x",
                        i < 900 ? "off" : (Object) random.nextGaussian(),
                        "f" + i / 400 + "_id",
                        random.nextInt(200),
                        "d",
                        "%02d/03/2024".formatted(1 + i / 150),
                        "y",
                        random.nextGaussian()));
        TrainerHarness sequential = new TrainerHarness("").train(records);

        TrainerHarness parallel = new TrainerHarness("");
        Iterator<Chunk> chunks = records.stream()
                .gather(Gatherers.windowFixed(chunkSize))
                .<Chunk>map(window -> (decoder, batch) -> window.forEach(
                        record -> decoder.decode(0, null, ByteBuffer.wrap(record.getBytes(UTF_8)), batch)))
                .iterator();
        BlockingSourceRunner.run(
                () -> chunks.hasNext() ? chunks.next() : null,
                InputFormats.JSON.createDecoders(parallel.config.getFieldMapping()),
                parallel.trainer.getTyper(),
                () -> false,
                batch -> parallel.trainer.train(batch, parallel));
        assertThat(parallel.encodeSnapshot()).isEqualTo(sequential.encodeSnapshot());
    }
}

package io.mcgd.kafka.train;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.mcgd.base.InputException;
import io.mcgd.data.Batch;
import io.mcgd.data.DateOrder;
import io.mcgd.data.FieldMapping;
import io.mcgd.decode.InputFormat;
import io.mcgd.decode.InputFormats;
import io.mcgd.decode.SampleFormatter;
import io.mcgd.file.InputFileFixtures;
import io.mcgd.merge.MergePolicy;
import io.mcgd.merge.PrioritySamplerTest;
import io.mcgd.scoring.StatefulPredictor;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotCodec;
import io.mcgd.state.StoredState;
import io.mcgd.train.TrainerHarness;
import io.mcgd.typing.SchemaInference;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Checks that no input makes a reader throw anything but {@link InputException}. Jazzer instruments its whole JVM, so
 * this test runs alone: {@code JAZZER_FUZZ=1 mvn -Dquick test -Dtest=ReadersFuzzTest}.
 */
@EnabledIfEnvironmentVariable(named = "JAZZER_FUZZ", matches = "1")
class ReadersFuzzTest {
    private static final String OPTIONS = "cross=x:c key=k categorical=v";
    private static final String RECORD =
            "{\"y\":1,\"x\":-1.5e3,\"c\":\"a\\u00e9\",\"v\":[1,{\"w\":null}],\"t\":\"2024-02-28T17:00Z\"}";
    private static final String ENVELOPE = """
            {"schema":{"fields":[{"field":"after","fields":[{"field":"t","name":"io.debezium.time.MicroTimestamp"},\
            {"field":"r","name":"io.debezium.data.VariableScaleDecimal"},{"field":"v","items":\
            {"name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"2"}}}]}]},\
            "payload":{"op":"c","after":{"t":17,"r":{"scale":1,"value":"Gw=="},"v":["Gw=="],"y":1}}}
            """;
    private static final int CHECKSUM_PREFIX_LENGTH = "{\"checksum\":\"00000000\",".length();

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Reader(Consumer<byte[]> read, byte[] seed) {
        Reader(Consumer<byte[]> read, String seed) {
            this(read, seed.getBytes(UTF_8));
        }
    }

    private static final List<Reader> READERS = createReaders();

    private static List<Reader> createReaders() {
        byte[] avro;
        try {
            avro = Files.readAllBytes(Path.of("src/test/resources/avro/events-null.avro"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return List.of(
                new Reader(createFileReader(InputFormats.JSON), RECORD + "\n" + RECORD),
                new Reader(createFileReader(InputFormats.JSON), ENVELOPE + ENVELOPE),
                new Reader(
                        createFileReader(InputFormats.get("csv")),
                        "y,n,date,ts,body,id\n$1,\"1.234,5 €\",1/13/24 5:05 PM,1709139900,Ａ b 東,15e76802\n2,3 kg,20240228,\"Feb 28, 2024\",a|b,007\n"),
                new Reader(createFileReader(InputFormats.JSON), "[\n" + RECORD + ",\n" + RECORD + "]"),
                new Reader(
                        createFileReader(InputFormats.get("csv")),
                        "x,c,t,y\n-1.5e3,\"a \"\"b\"\"\",2024-02-28,1\nNA,b,,0\n"),
                new Reader(createFileReader(InputFormats.get("csv")), "sep=;\ntitle\n\nx;y\n1.234,5;1\n2,5;0\n"),
                new Reader(createFileReader(InputFormats.get("vw")), "1 2 'tag|x a:1.5 b |c:2 d e:-1e3\n| k=é"),
                new Reader(createFileReader(InputFormats.get("libsvm")), "-1 qid:3 1:0.5 20:-1e-3 # note\n"),
                new Reader(createFileReader(InputFormats.get("avro")), avro),
                new Reader(
                        bytes -> InputFormats.JSON
                                .createDecoders(SampleFormatter.parseFieldMapping(OPTIONS))
                                .get()
                                .decode(0, null, ByteBuffer.wrap(bytes), new Batch()),
                        RECORD),
                new Reader(
                        ReadersFuzzTest::readSnapshot,
                        new TrainerHarness("hidden=2")
                                .train(List.of(RECORD, RECORD, RECORD))
                                .encodeSnapshot()),
                new Reader(
                        bytes -> new MergePolicy(InProcessTrainer.CONFIG, Optional.empty(), 1).addSamples(0, bytes),
                        PrioritySamplerTest.encodeSampledRecords("", List.of(RECORD, RECORD))),
                new Reader(
                        ReadersFuzzTest::readCheckpoint,
                        new Checkpoint(
                                        1,
                                        Map.of(new TopicPartition("", 0), SourcePosition.UNKNOWN),
                                        PublisherOwnership.UNKNOWN,
                                        StoredState.of(new byte[9]))
                                .encode()
                                .toByteArray()));
    }

    /** The first byte selects the reader. */
    static Stream<Arguments> provideSeeds() {
        return IntStream.range(0, READERS.size()).mapToObj(readerIndex -> {
            byte[] seed = READERS.get(readerIndex).seed();
            return Arguments.of((Object) ByteBuffer.allocate(1 + seed.length)
                    .put((byte) readerIndex)
                    .put(seed)
                    .array());
        });
    }

    @MethodSource("provideSeeds")
    @FuzzTest(maxDuration = "3m")
    void arbitraryBytesAreParsedOrRejected(byte[] data) {
        if (data.length == 0) {
            return;
        }
        try {
            READERS.get(Math.floorMod(data[0], READERS.size())).read().accept(Arrays.copyOfRange(data, 1, data.length));
        } catch (InputException rejection) {
            assertThat(rejection.getMessage()).isNotBlank();
        }
    }

    private static Consumer<byte[]> createFileReader(InputFormat format) {
        FieldMapping typedMapping = new TrainerHarness(OPTIONS + " text=body numeric=n").config.getFieldMapping();
        return bytes -> {
            InputFileFixtures.decodeAll(InputFileFixtures.open(format, bytes), OPTIONS);
            SchemaInference inference = new SchemaInference(DateOrder.UNKNOWN, !format.isSparse());
            InputFileFixtures.decodeAll(InputFileFixtures.open(format, bytes), typedMapping, inference.getTyper());
            inference.getSchema().describe(1);
        };
    }

    /**
     * Recomputes the checksum, which would otherwise reject every mutation. An accepted snapshot must also be able to
     * score.
     */
    private static void readSnapshot(byte[] bytes) {
        if (bytes.length > CHECKSUM_PREFIX_LENGTH) {
            CRC32 crc = new CRC32();
            crc.update(bytes, CHECKSUM_PREFIX_LENGTH, bytes.length - CHECKSUM_PREFIX_LENGTH);
            ByteBuffer.wrap(bytes)
                    .put("{\"checksum\":\"%08x\",".formatted(crc.getValue()).getBytes(UTF_8));
        }
        Snapshot snapshot = SnapshotCodec.decode(bytes);
        StatefulPredictor predictor = new StatefulPredictor(snapshot);
        Batch batch = new Batch();
        batch.setTyper(predictor.getTyper());
        InputFormats.JSON
                .createDecoders(snapshot.config().getScoringFieldMapping())
                .get()
                .decode(0, null, ByteBuffer.wrap(RECORD.getBytes(UTF_8)), batch);
        if (batch.get(0).rejection == null) {
            predictor.score(batch.get(0)).getMissingFields();
        }
    }

    private static void readCheckpoint(byte[] bytes) {
        if (CheckpointManifest.decode(bytes, 100).isEmpty() && bytes.length >= Integer.BYTES) {
            Checkpoint.decode(
                    ByteBuffer.wrap(bytes)
                            .putInt(bytes.length - Integer.BYTES, Checkpoint.computeChecksum(bytes))
                            .array(),
                    0);
        }
    }
}

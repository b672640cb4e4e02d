package io.mcgd.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.data.Batch;
import io.mcgd.data.Decoder;
import io.mcgd.data.FieldMapping;
import io.mcgd.data.Sample;
import io.mcgd.file.InputFile;
import io.mcgd.file.InputFileFixtures;
import io.mcgd.format.avro.AvroFixtures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests that every decoder handles randomly corrupted records deterministically and produces only finite values. */
class CorruptRecordsTest {
    private static final String JSON_RECORD = """
            [{"y":1,"x":-1.5e3,"long_field_name":0.25,"c":"a\\u00e9b","v":[1,2,{"w":null}],"t":"2024-02-28T17:00Z"},
             {"y": true, "x": 12, "c": "é", "v": [], "k": NaN}]""";

    @TempDir
    static Path directory;

    static Stream<Arguments> provideDecodersAndRecords() throws IOException {
        SchemaSource schema = new SchemaSource.SchemaFile(
                Files.write(directory.resolve("event.avsc"), AvroFixtures.readResource("event.avsc")));
        return Stream.of("", "cross=x:c key=k categorical=v ignore=t task=multiclass")
                .map(SampleFormatter::parseFieldMapping)
                .flatMap(fieldMapping -> Stream.of(
                        createArguments(InputFormats.JSON.createDecoders(fieldMapping), JSON_RECORD),
                        createArguments(
                                InputFormats.get("vw").createDecoders(fieldMapping),
                                "1 2 'tag|x a:1.5 b |c:2 d e:-1e3 | k=é t:x"),
                        createArguments(
                                InputFormats.get("libsvm").createDecoders(fieldMapping),
                                "-1 qid:3 1:0.5 20:-1e-3 # note"),
                        createArguments(createCsvDecoders(fieldMapping), "-1.5e3,é,2024-02-28,7,1"),
                        createArguments(createCsvDecoders(fieldMapping), "\"1,234.5\",\"a \"\"b\"\"\",NA,,1"),
                        Arguments.of(
                                InputFormats.get("avro").createDecoders(fieldMapping, schema),
                                AvroFixtures.readResource("event-framed.bin"))));
    }

    private static Supplier<Decoder> createCsvDecoders(FieldMapping fieldMapping) {
        try (InputFile file = InputFileFixtures.open(InputFormats.get("csv"), "x,c,t,k,y".getBytes(UTF_8))) {
            return file.createDecoderSupplier(fieldMapping);
        }
    }

    private static Arguments createArguments(Supplier<Decoder> decoderSupplier, String record) {
        return Arguments.of(decoderSupplier, record.getBytes(UTF_8));
    }

    @ParameterizedTest
    @MethodSource("provideDecodersAndRecords")
    void resultIsIndependentOfPreviousRecordsAndAdjacentBytes(Supplier<Decoder> decoderSupplier, byte[] record) {
        Random random = new Random(1);
        Decoder reusedDecoder = decoderSupplier.get();
        Batch batch = new Batch();
        for (int i = 0; i < 2000; i++) {
            byte[] corrupted = ByteMutator.mutate(record, random);
            ByteBuffer embeddedSlice = ByteBuffer.allocate(3 * record.length + corrupted.length)
                    .put(record)
                    .put(corrupted)
                    .put(ByteMutator.mutate(record, random))
                    .slice(record.length, corrupted.length);
            batch.truncate(0);

            reusedDecoder.decode(0, null, embeddedSlice, batch);

            assertThat(String.join("; ", SampleFormatter.formatBatch(batch)))
                    .as(new String(corrupted, UTF_8))
                    .isNotEmpty()
                    .isEqualTo(SampleFormatter.decodeAndFormat(decoderSupplier.get(), corrupted));
            assertFinite(batch);
        }
    }

    private static void assertFinite(Batch batch) {
        for (int i = 0; i < batch.size(); i++) {
            Sample sample = batch.get(i);
            assertThat(sample.weight).isBetween(0.0, 1e100);
            for (int entry = sample.numbersFrom; entry < sample.numbersTo; entry++) {
                assertThat(sample.numbers.getValues()[entry]).isBetween(-1e100, 1e100);
            }
        }
    }
}

package io.mcgd.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mcgd.data.Batch;
import io.mcgd.data.Decoder;
import io.mcgd.decode.InputFormat;
import io.mcgd.decode.InputFormats;
import io.mcgd.decode.SampleFormatter;
import io.mcgd.format.avro.AvroFixtures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests that {@link KeyedRecordReader} extracts keys and that its records decode to the same samples as the source
 * file.
 */
class KeyedRecordReaderTest {
    private static final String[] CELLS = {
        "",
        "NA",
        "1",
        "007",
        "-0.25",
        "+3",
        ".5",
        "1e400",
        "0.1234567890123456789012345",
        "12345678901234567890123",
        "inf",
        "red",
        " é ",
        "TRUE",
        "2024-02-28 17:00",
        "\"1,234.5\"",
        "\"a \"\"b\"\"\"",
        "\"two\nlines\"",
        "a\\b",
        "5\" nail",
        "\"stray",
        "one,too many"
    };

    @TempDir
    Path directory;

    private static List<String> decodeAsTopicRecords(Path file, InputFormat format, String options) {
        Decoder decoder = InputFormats.JSON
                .createDecoders(SampleFormatter.parseFieldMapping(options))
                .get();
        Batch batch = new Batch();
        try (KeyedRecordReader records = KeyedRecordReader.open(file.toString(), format, null)) {
            for (KeyedRecordReader.KeyedRecord record = records.next(); record != null; record = records.next()) {
                decoder.decode(0, null, ByteBuffer.wrap(record.value()), batch);
            }
        }
        return stripSyntaxErrorDetails(SampleFormatter.formatBatch(batch));
    }

    private static List<String> stripSyntaxErrorDetails(List<String> lines) {
        return lines.stream()
                .map(line -> line.startsWith("MALFORMED") ? "MALFORMED" : line)
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "task=multiclass categorical=a key=b cross=a:c.d", "task=binary positive=1 weight=a"})
    void csvRowsConvertedToJsonDecodeIdentically(String options) throws IOException {
        Random random = new Random(5);
        StringBuilder csv = new StringBuilder("a,b,c.d,y\n" + "1.5,2,3,4\n".repeat(200));
        for (int i = 0; i < 4 * 3000; i++) {
            csv.append(
                    random.nextBoolean()
                            ? Double.toString(random.nextGaussian())
                            : CELLS[random.nextInt(CELLS.length)]);
            csv.append(i % 4 == 3 ? '\n' : ',');
        }
        Path file = Files.writeString(directory.resolve("rows.csv"), csv);

        assertThat(decodeAsTopicRecords(file, InputFormats.get("csv"), options))
                .hasSizeGreaterThan(3000)
                .isEqualTo(stripSyntaxErrorDetails(InputFileFixtures.readSamples(
                        InputFile.open(file.toString(), InputFormats.get("csv")), options)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "key=id categorical=x,price"})
    void avroRecordsConvertedToJsonDecodeIdentically(String options) throws IOException {
        Path file = Files.write(directory.resolve("events.avro"), AvroFixtures.readResource("events-snappy.avro"));

        assertThat(decodeAsTopicRecords(file, InputFormats.get("avro"), options))
                .hasSize(4)
                .isEqualTo(InputFileFixtures.readSamples(
                        InputFile.open(file.toString(), InputFormats.get("avro")), options));
    }

    @Test
    void returnsLinesUnchangedWithKeys() throws IOException {
        Path file = Files.writeString(directory.resolve("a.jsonl"), "{ \"m\":{\"k\":7.0} }\r\n\n{\"x\":\n");

        try (KeyedRecordReader records = KeyedRecordReader.open(file.toString(), InputFormats.JSON, "m.k")) {
            KeyedRecordReader.KeyedRecord first = records.next();
            KeyedRecordReader.KeyedRecord malformed = records.next();

            assertThat(first.value()).asString(UTF_8).isEqualTo("{ \"m\":{\"k\":7.0} }");
            assertThat(first.key()).isEqualTo("7");
            assertThat(malformed.value()).asString(UTF_8).isEqualTo("{\"x\":");
            assertThat(malformed.key()).isNull();
            assertThat(records.next()).isNull();
        }
    }

    @Test
    void rejectsUnknownKeyColumn() throws IOException {
        Path file = Files.writeString(directory.resolve("a.csv"), "Ids,y\n1,2\n");

        assertThatThrownBy(() -> KeyedRecordReader.open(file.toString(), InputFormats.get("csv"), "id"))
                .hasMessageEndingWith("has no column 'id' for --key; it has Ids, y.");
    }

    @Test
    void keyColumnMatchesInAnyCase() throws IOException {
        Path file = Files.writeString(directory.resolve("a.csv"), "Id,y\n1,2\n");

        try (KeyedRecordReader reader = KeyedRecordReader.open(file.toString(), InputFormats.get("csv"), "id")) {
            assertThat(reader.next().key()).isEqualTo("1");
        }
    }
}

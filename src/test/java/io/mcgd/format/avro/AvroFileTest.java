package io.mcgd.format.avro;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mcgd.base.InputException;
import io.mcgd.decode.ByteMutator;
import io.mcgd.decode.InputFormats;
import io.mcgd.file.InputFile;
import io.mcgd.file.InputFileFixtures;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the reading of Avro container files: codecs, size limits, truncation and corruption. */
class AvroFileTest {
    private static List<String> readSamples(byte[] bytes) {
        return InputFileFixtures.readSamples(
                InputFileFixtures.open(InputFormats.get("avro"), bytes), AvroFixtures.OPTIONS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "deflate", "snappy", "bzip2"})
    void readsAllTypesWithEachCodec(String codec) {
        byte[] bytes = AvroFixtures.readResource("events-" + codec + ".avro");
        List<String> samples = readSamples(bytes);

        assertThat(samples).hasSize(4).startsWith(AvroFixtures.FIRST_EVENT).endsWith(AvroFixtures.FIRST_EVENT);
        assertThat(samples.get(1)).startsWith("? <- x.1:" + (double) 0.1f + " place.lat:51.5 price:-12.5 on=true");
        assertThat(samples.get(2)).startsWith("BAD_VALUE the value of x.0");
        assertThat(InputFileFixtures.decodeAll(InputFileFixtures.open(InputFormats.get("avro"), bytes), "")
                        .get(2)
                        .position)
                .isEqualTo(3);
    }

    @Test
    void readsVariableLengthVectorsWithZstandard() throws IOException {
        Schema schema = SchemaBuilder.record("Row")
                .fields()
                .name("x")
                .type()
                .array()
                .items()
                .doubleType()
                .noDefault()
                .endRecord();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
            writer.setCodec(CodecFactory.zstandardCodec(1)).create(schema, bytes);
            for (List<Double> x : List.of(List.of(0.1), List.of(1.0, 2.0, 3.0), List.of(4.0, 5.0))) {
                writer.append(new GenericRecordBuilder(schema).set("x", x).build());
            }
        }

        assertThat(InputFileFixtures.readSamples(
                        InputFileFixtures.open(InputFormats.get("avro"), bytes.toByteArray()), "label=x.2"))
                .containsExactly("? <- x.0:0.1", "3.0 <- x.0:1.0 x.1:2.0", "? <- x.0:4.0 x.1:5.0");
    }

    @Test
    void malformedRecordKeepsEarlierRecordsOfItsBlock() throws IOException {
        byte[] bytes = createSingleBlockFile("null", 5, 3);
        // Each record is a length byte and three letters, and a 16-byte sync marker follows. 1 encodes the length -1.
        bytes[bytes.length - 16 - 2 * 4] = 1;

        List<String> samples = readSamples(bytes);

        assertThat(samples.subList(0, 3)).containsOnly("? <- x=aaa");
        assertThat(samples.subList(3, samples.size()))
                .hasSize(2)
                .allMatch(sample -> sample.matches("MALFORMED .* records 4 to 5 .*"));
    }

    @Test
    void fractionReadExcludesBufferedBlocks() throws IOException {
        Schema schema = SchemaBuilder.record("Row").fields().requiredInt("x").endRecord();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
            writer.setSyncInterval(500).create(schema, bytes);
            for (int i = 0; i < 25_000; i++) {
                writer.append(new GenericRecordBuilder(schema).set("x", 1).build());
            }
        }

        try (InputFile file = InputFileFixtures.open(InputFormats.get("avro"), bytes.toByteArray())) {
            file.readChunk();
            assertThat(file.getFractionRead()).isBetween(0.15, 0.2);
        }
    }

    private static byte[] createSingleBlockFile(String codec, int recordCount, int bytesPerRecord) throws IOException {
        Schema schema = SchemaBuilder.record("Row").fields().requiredString("x").endRecord();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
            writer.setCodec(CodecFactory.fromString(codec))
                    .setSyncInterval(32 << 20)
                    .create(schema, bytes);
            Object record = new GenericRecordBuilder(schema)
                    .set("x", "a".repeat(bytesPerRecord))
                    .build();
            for (int i = 0; i < recordCount; i++) {
                writer.append(record);
            }
        }
        return bytes.toByteArray();
    }

    @ParameterizedTest
    @CsvSource({
        "null, 17, 1048576, more than 16777216 bytes",
        "deflate, 17, 1048576, more than 16777216 bytes when decompressed",
        "snappy, 17, 1048576, more than 16777216 bytes when decompressed",
        "zstandard, 17, 1048576, more than 16777216 bytes when decompressed",
        "null, 250001, 1, more than 250000 records"
    })
    void rejectsBlockExceedingLimit(String codec, int recordCount, int bytesPerRecord, String expectedMessage)
            throws IOException {
        byte[] bytes = createSingleBlockFile(codec, recordCount, bytesPerRecord);

        assertThatThrownBy(() -> readSamples(bytes))
                .isInstanceOf(InputException.class)
                .hasMessageContaining(expectedMessage);
    }

    @Test
    void rejectsExcessiveSizeBeforeReadingData() throws IOException {
        byte[] oversizedBlockHeader = {2, (byte) 0x80, (byte) 0xd0, (byte) 0xac, (byte) 0xf3, 0x0e};
        for (byte[] prefix : List.of(createSingleBlockFile("null", 0, 0), DataFileConstants.MAGIC)) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            bytes.write(prefix);
            bytes.write(oversizedBlockHeader);

            assertThatThrownBy(() -> readSamples(bytes.toByteArray()))
                    .hasMessageMatching(".*(block of more than 16777216 bytes|header .* limit of 4 MiB).*");
        }
    }

    @Test
    void rejectsFileTruncatedExceptAtBlockBoundary() {
        byte[] original = AvroFixtures.readResource("events-deflate.avro");
        for (int length = 0; length < original.length; length++) {
            byte[] truncated = Arrays.copyOf(original, length);
            if (!new String(truncated, ISO_8859_1).endsWith("0123456789abcdef")) {
                assertThatThrownBy(() -> readSamples(truncated))
                        .as("%d bytes", length)
                        .isInstanceOf(InputException.class);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "deflate", "snappy"})
    void corruptFileYieldsSamplesOrInputException(String codec) {
        Random random = new Random(4);
        byte[] original = AvroFixtures.readResource("events-" + codec + ".avro");
        for (int i = 0; i < 1000; i++) {
            try {
                assertThat(readSamples(ByteMutator.mutate(original, random))).doesNotContain("");
            } catch (InputException e) {
                assertThat(e.getMessage()).startsWith("input ").doesNotContain("\n");
            }
        }
    }
}

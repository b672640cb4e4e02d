package io.mcgd.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mcgd.base.InputException;
import io.mcgd.data.Batch;
import io.mcgd.decode.ByteMutator;
import io.mcgd.decode.InputFormat;
import io.mcgd.decode.InputFormats;
import io.mcgd.decode.InputLimits;
import io.mcgd.decode.SampleFormatter;
import io.mcgd.format.avro.AvroFixtures;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests format detection, text encodings, record splitting and error reporting of {@link InputFile}. */
class InputFileTest {
    @TempDir
    Path directory;

    private static byte[] compressGzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }

    private List<String> writeAndReadSamples(String name, byte[] bytes) throws IOException {
        String file = Files.write(directory.resolve(name), bytes).toString();
        return InputFileFixtures.readSamples(InputFile.open(file, InputFile.detectFormat(file)), "");
    }

    private void assertRejected(String name, byte[] bytes, String expectedMessage) {
        assertThatThrownBy(() -> writeAndReadSamples(name, bytes))
                .isInstanceOf(InputException.class)
                .hasMessageContaining(expectedMessage);
    }

    @ParameterizedTest
    @CsvSource({"-,json", "a.ndjson,json", "b.v2/A.CSV.GZ,csv", "a.tsv,csv", "a.vw.gz,vw", "a.svm,libsvm", "a.avro,avro"
    })
    void detectsFormatFromExtension(String name, String format) {
        assertThat(InputFile.detectFormat(name).getWireName()).isEqualTo(format);
    }

    @Test
    void reportsCauseOfUnreadableFile() throws IOException {
        byte[] gzip = compressGzip("{\"y\":1}\n".repeat(1000));

        assertRejected("a.txt", gzip, "--format");
        assertRejected("a.jsonl.gz", Arrays.copyOf(gzip, gzip.length - 10), "is truncated");
        assertRejected("b.jsonl.gz", "{\"y\":1}\n".getBytes(UTF_8), "is not valid gzip");
        assertRejected("a.jsonl", gzip, "is gzipped");
        assertRejected("a.csv", "x,y\n1,2\n".getBytes(Charset.forName("UTF-16LE")), "UTF-16");
        assertRejected("b.csv", "x,y\né,2\n".getBytes(ISO_8859_1), "line 2, is not UTF-8");
        assertRejected("c.csv", AvroFixtures.readResource("events-null.avro"), "--format avro");
        assertRejected("a.avro", gzip, "not an Avro container");
        assertThatThrownBy(() -> InputFile.open(directory + "/none.csv", InputFormats.get("csv")))
                .hasMessageContaining("not exist");
        assertThatThrownBy(() -> InputFile.open(directory.toString(), InputFormats.get("csv")))
                .hasMessageContaining("is a directory");
    }

    @Test
    void readsGzipAndEveryByteOrderMark() throws IOException {
        assertThat(writeAndReadSamples("a.csv.gz", compressGzip("c,y\né,2\n"))).containsExactly("2.0 <- c=é");
        for (String charset : List.of("UTF-8", "UTF-16LE", "UTF-16BE")) {
            assertThat(writeAndReadSamples("a.csv", "\ufeffc\ty\r\né\t2\r\n".getBytes(Charset.forName(charset))))
                    .containsExactly("2.0 <- c=é");
        }
    }

    @Test
    void positionsAreLineNumbers() {
        assertThat(InputFileFixtures.readPositions(InputFormats.JSON, "{}\r\n\r\n  \n{}\r{}"))
                .containsExactly(1L, 4L, 5L);
        assertThat(InputFileFixtures.readPositions(InputFormats.JSON, "[\n{\n},\n\n{}]"))
                .containsExactly(2L, 5L);
        assertThat(InputFileFixtures.readPositions(InputFormats.get("libsvm"), "# note\n1 1:1\n"))
                .containsExactly(2L);
        assertThat(InputFileFixtures.readPositions(
                        InputFormats.get("csv"), "Title\nc,y\r\n\"a\r\nb\",1\r\n\r\nc,2\r\n"))
                .containsExactly(3L, 6L);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'c':'a}','y':1}\n{'v':[{'w':3}],'y':2}\n",
                "[{'c':'a}','y':1},{'v':[{'w':3}],'y':2}]",
                "[{'c':'a}','y':1},\n{'v':[{'w':3}],'y':2}]\n",
                "[\n  {\n    'c': 'a}',\n    'y': 1\n  },\n  {\n    'v': [\n{'w': 3}],\n    'y': 2\n  }\n]\n",
                "{\r\n'c': 'a}',\r\n'y': 1\r\n}\r\n{\r\n'v': [{'w': 3}], 'y': 2\r\n}\r\n"
            })
    void readsAllJsonLayouts(String text) {
        assertThat(InputFileFixtures.readSamples(InputFormats.JSON, text.replace('\'', '"')))
                .containsExactly("1.0 <- c=a}", "2.0 <- v.0.w:3.0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'x':1,'y':\n{'y':2}\n", "[\n{'x':1,\n{'y':2}\n]", "[\n{'x':'a},\n{'y':2}\n]"})
    void malformedJsonValueDoesNotAffectNextRecord(String text) {
        List<String> samples = InputFileFixtures.readSamples(InputFormats.JSON, text.replace('\'', '"'));

        assertThat(samples).hasSize(2).endsWith("2.0 <-");
        assertThat(samples.get(0)).startsWith("MALFORMED");
    }

    @Test
    void singleLineArrayMayExceedRecordSizeLimit() {
        String element = "{\"c\":\"" + "a".repeat(1000) + "\",\"y\":1}";
        String array = "[" + (element + ",").repeat(5000) + element + "]";

        assertThat(InputFileFixtures.readSamples(InputFormats.JSON, array))
                .hasSize(5001)
                .allMatch(line -> line.startsWith("1.0 <- c=aaa"));
    }

    @Test
    void oversizedLineProducesOneRejection() {
        String text = "1 | a\n1 | " + "b ".repeat(2 * InputLimits.MAX_RECORD_BYTES) + "\n2 | c\n";

        assertThat(InputFileFixtures.readSamples(InputFormats.get("vw"), text))
                .containsExactly("1.0 <- a", "TOO_LARGE more than 4194304 bytes in a record", "2.0 <- c");
    }

    @Test
    void pipeReturnsAvailableRecordsWithoutBlocking() throws IOException {
        try (PipedOutputStream out = new PipedOutputStream()) {
            InputStream in = new PipedInputStream(out);
            out.write("{\"y\":1}\n{\"y\"".getBytes(UTF_8));
            try (InputFile file = InputFile.open("pipe", in, 0, InputFormats.JSON)) {
                Batch batch = new Batch();
                file.readChunk()
                        .decodeInto(
                                file.createDecoderSupplier(SampleFormatter.parseFieldMapping(""))
                                        .get(),
                                batch);

                assertThat(SampleFormatter.formatBatch(batch)).containsExactly("1.0 <-");
                assertThat(file.getFractionRead()).isNaN();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"csv", "json"})
    void resultIsIndependentOfReadSizes(String formatName) {
        InputFormat format = InputFormats.get(formatName);
        Random random = new Random(6);
        String header = formatName.equals("csv") ? "c,x,y\r\na,0.5,1\r\nb,0.5,1\r\n" : "[\r\n";
        String row = formatName.equals("csv")
                ? "\"a\r\n\"\"b\"\"\",1.5,2\r\n\r\n\"c,3,4\r\n"
                : "{\"c\":\"a\\\"}\",\r\n\"y\":2},";
        byte[] bytes = (header + row.repeat(20_000)).getBytes(UTF_8);
        InputStream shortReadStream = new ProxyInputStream(new ByteArrayInputStream(bytes)) {
            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                return in.read(buffer, offset, Math.min(length, 1 + random.nextInt(200)));
            }

            @Override
            public int available() {
                return 0;
            }
        };

        Batch actual = InputFileFixtures.decodeAll(InputFile.open("pipe", shortReadStream, 0, format), "");
        Batch expected = InputFileFixtures.decodeAll(InputFileFixtures.open(format, bytes), "");

        assertThat(SampleFormatter.formatBatch(actual))
                .hasSizeGreaterThanOrEqualTo(20_000)
                .isEqualTo(SampleFormatter.formatBatch(expected));
        assertThat(actual.get(actual.size() - 1).position).isEqualTo(expected.get(expected.size() - 1).position);
    }

    @ParameterizedTest
    @ValueSource(strings = {"csv", "json"})
    void corruptFileYieldsSamplesOrInputException(String formatName) {
        InputFormat format = InputFormats.get(formatName);
        Random random = new Random(7);
        String text =
                formatName.equals("csv") ? "T\n,x,c\n0,\"1,5\",\"a\nb\"\n1,2,c\n" : "[\n{\"a\":[{}]},\n{\"b\":\"c\"}]";
        for (int i = 0; i < 2000; i++) {
            try {
                assertThat(InputFileFixtures.readSamples(
                                InputFileFixtures.open(format, ByteMutator.mutate(text.getBytes(UTF_8), random)), ""))
                        .doesNotContain("");
            } catch (InputException e) {
                assertThat(e.getMessage()).startsWith("input");
            }
        }
    }
}

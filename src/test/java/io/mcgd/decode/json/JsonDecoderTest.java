package io.mcgd.decode.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.data.Batch;
import io.mcgd.data.Decoder;
import io.mcgd.decode.InputFormats;
import io.mcgd.decode.InputLimits;
import io.mcgd.decode.SampleFormatter;
import io.mcgd.format.avro.AvroFixtures;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the feature naming, syntax validation and input limits of {@link JsonDecoder}. */
class JsonDecoderTest {
    private final Decoder decoder = InputFormats.JSON
            .createDecoders(SampleFormatter.parseFieldMapping(""))
            .get();

    private String decode(String json) {
        return SampleFormatter.decodeAndFormat(decoder, json.replace('\'', '"').getBytes(UTF_8));
    }

    @Test
    void namesNestedValuesByPath() {
        assertThat(decode("{'b':1, 'a':{'v':[2,'3'],'o':[{'p':4}],'e':{}}, 'tags':['x','z'], 'on':true, 'y':5}"))
                .isEqualTo("5.0 <- b:1.0 a.v.0:2.0 a.v.1:3.0 a.o.0.p:4.0 tags=x tags=z on=true");
    }

    @Test
    void resultIsIndependentOfPreviousRecords() {
        String original = "{'a':1.5,'a long name': -2, 'b':3e2,'y':4,'c':{'d':5,'e':6},'f':0.25}";
        String insertableCharacters = "',:{}[] \t/-.e1x";
        Random random = new Random(1);
        for (int trial = 0; trial < 20_000; trial++) {
            int offset = 1 + random.nextInt(original.length() - 2);
            int characterIndex = random.nextInt(insertableCharacters.length());
            String mutated = original.substring(0, offset)
                    + insertableCharacters.substring(characterIndex, characterIndex + random.nextInt(2))
                    + original.substring(offset + random.nextInt(2));
            String expected = SampleFormatter.decodeAndFormat(InputFormats.JSON, "", mutated.replace('\'', '"'));
            decode(original);

            assertThat(decode(mutated)).as(mutated).isEqualTo(expected);
        }
    }

    @Test
    void invalidValueRejectsOnlyItsArrayElement() {
        assertThat(decode("[{'x':1,'y':2},{'x':1e101,'y':3},{'x':3,'y':4}]"))
                .isEqualTo("2.0 <- x:1.0; BAD_VALUE the value of x is infinite or larger than 1e100; 4.0 <- x:3.0");
    }

    @Test
    void malformedRecordAndTombstoneDoNotAffectAdjacentRecords() {
        Batch batch = new Batch();
        String[] records = {"{\"x\":1,\"y\":2}", "{\"x\":1,\"y\":", null, "{\"x\":2,\"y\":4}"};
        for (int i = 0; i < records.length; i++) {
            decoder.decode(10 + i, null, records[i] == null ? null : UTF_8.encode(records[i]), batch);
        }

        assertThat(SampleFormatter.formatBatch(batch))
                .containsExactly(
                        "2.0 <- x:1.0",
                        "MALFORMED not valid JSON: the record does not end with } or ]",
                        "EMPTY the record is a tombstone",
                        "4.0 <- x:2.0");
        assertThat(batch.get(1).rejection.position()).isEqualTo(11);
        assertThat(UTF_8.decode(batch.get(1).rejection.record()).toString()).isEqualTo(records[1]);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'x':5B}",
                "{'x':12L}",
                "{'x':-}",
                "{'x':1e}",
                "{'x':1.2.3}",
                "{'x':0x10}",
                "{'x':1 'y':2}",
                "{'x':1,}",
                "{'x':1,,'y':2}",
                "{x:1}",
                "{'x':1/*c*/}",
                "{/*c*/'x':1}",
                "{//c\n'x':1}",
                "{\0'x':1}",
                "{'x':\f1}",
                "{'x':[]\b}",
                "{'x':1.}",
                "{'x':.5}",
                "{'x':+1}",
                "{'x':'\\_'}",
                "{'x':'\\1'}",
                "{'x':'\\é'}",
                "{'x':'\\x4'}",
                "{'x':'\\u00é'}",
                "{'\\u':1}",
                "{'x':[1 2]}",
                "{'x':1}}",
                "{'x':1},",
                "{'x':1}{'x':2}",
                "{'x':tru}",
                "{'x' 1}",
                "[{'x':1},{'x':]",
                "[1]",
                "7",
                "null"
            })
    void malformedJsonProducesOneRejection(String json) {
        assertThat(decode(json)).startsWith("MALFORMED").doesNotContain("; ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " \n", "[]"})
    void blankRecordOrEmptyArrayIsRejectedAsEmpty(String json) {
        assertThat(decode(json)).startsWith("EMPTY");
    }

    @Test
    void parsesPythonNonFiniteLiterals() {
        assertThat(decode("{'a':NaN,'b':1}")).isEqualTo("? <- b:1.0");
        assertThat(decode("{'a':-Infinity,'b':1}")).startsWith("BAD_VALUE");
        assertThat(decode("{'a':1e999,'b':1}")).startsWith("BAD_VALUE");
    }

    @Test
    void acceptsLeadingZerosAndEmptyFractionBeforeExponent() {
        assertThat(decode("{'a':007,'b':1.e2}")).isEqualTo("? <- a:7.0 b:100.0");
    }

    @Test
    void decodesEscapesInNamesAndStrings() {
        assertUnescaped("\\\"\\\\\\/\\b\\f\\n\\r\\t", "\"\\/\b\f\n\r\t");
        assertUnescaped("é\\u00E9\\ud83d\\ude00日", "éé😀日");
        assertUnescaped("\\'\\v\\0\\xe9", "'\013\0é");
        assertUnescaped("\t\1", "\t\1");
    }

    private void assertUnescaped(String escaped, String expected) {
        byte[] json = "{\"<%s>\":\"<%s>\"}".formatted(escaped, escaped).getBytes(UTF_8);
        assertThat(SampleFormatter.decodeAndFormat(decoder, json))
                .isEqualTo("? <- <%s>=<%s>".formatted(expected, expected));
    }

    @Test
    void replacesUnpairedSurrogateInString() {
        assertThat(decode("{'a':'x\\ud83dz'}")).isEqualTo("? <- a=x?z");
    }

    @Test
    void escapedBackslashDoesNotEscapeClosingQuote() {
        assertThat(decode("{'a\\\\':'b\\\\','c':1}")).isEqualTo("? <- c:1.0 a\\=b\\");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"a" 1}      | not valid JSON at byte 6: '1}'
            {"a":"\\q"}  | not valid JSON at byte 7: '\\q"}'
            {"a":[1}     | not valid JSON at byte 8: '}'
            {"a":1},{}   | not valid JSON at byte 8: ',{}'
            {"a":"x}     | not valid JSON: unexpected end of the record
            {"a":"x\\}   | not valid JSON: unexpected end of the record
            {"a":{}      | not valid JSON: unexpected end of the record
            """)
    void reportsOffsetOfSyntaxError(String json, String expected) {
        assertThat(decode(json)).isEqualTo("MALFORMED " + expected);
    }

    @Test
    void ignoresBytesOutsideRecord() {
        String json = "[{'a':-1.5e3,'a long name':'}\\u0041]\\\\','c':{'d':[true,{}]},'e':'}]','y':2}]";
        decode(json);
        for (int length = 1; length <= json.length(); length++) {
            for (String lastCharacter : new String[] {"", "}", "]"}) {
                String record = json.substring(0, length) + lastCharacter;
                byte[] buffer = (json + record + json.substring(length))
                        .replace('\'', '"')
                        .getBytes(UTF_8);
                Batch batch = new Batch();
                decoder.decode(0, null, ByteBuffer.wrap(buffer, json.length(), record.length()), batch);

                assertThat(SampleFormatter.formatBatch(batch)).as(record).containsExactly(decode(record));
            }
        }
    }

    @Test
    void detectsSchemaRegistryFraming() {
        assertThat(SampleFormatter.decodeAndFormat(decoder, AvroFixtures.readResource("event-framed.bin")))
                .startsWith("MALFORMED this looks like schema-registry framing, id 7");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"é\":1}", "{\"a\":\"é\"}", "{\"a\":[\"é\\n\"]}"})
    void rejectsInvalidUtf8(String json) {
        assertThat(SampleFormatter.decodeAndFormat(decoder, json.getBytes(ISO_8859_1)))
                .startsWith("MALFORMED");
    }

    @Test
    void rejectsRecordsExceedingLimits() {
        assertThat(decode("{'a':".repeat(InputLimits.MAX_DEPTH) + "1" + "}".repeat(InputLimits.MAX_DEPTH)))
                .endsWith(".a:1.0");
        assertThat(decode("{'a':" + "[".repeat(100_000) + "}")).isEqualTo("TOO_LARGE more than 32 levels of nesting");
        assertThat(decode("{'a':[" + "0,".repeat(InputLimits.MAX_VALUE_COUNT) + "0]}"))
                .endsWith("100000 values in a sample");
        assertThat(decode("[" + "{},".repeat(InputLimits.MAX_SAMPLE_COUNT) + "{}]"))
                .endsWith("100000 samples in a record");
        assertThat(decode("{'" + "n".repeat(513) + "':1}")).endsWith("512 characters in a field's name");
        assertThat(decode("{'a':'" + "x".repeat(InputLimits.MAX_RECORD_BYTES) + "'}"))
                .endsWith("4194304 bytes in a record");
    }

    @Test
    void decodesMoreDistinctNamesThanFieldCacheCapacity() {
        for (int i = 0; i < InputLimits.MAX_VALUE_COUNT + 5000; i++) {
            assertThat(decode("{'n" + i + "':1,'y':2}")).isEqualTo("2.0 <- n" + i + ":1.0");
        }
    }

    @Test
    void binaryKafkaKeysStayDistinct() {
        Batch batch = new Batch();
        decoder.decode(0, new byte[] {-1}, UTF_8.encode("{}"), batch);
        decoder.decode(1, new byte[] {-2}, UTF_8.encode("{}"), batch);
        decoder.decode(2, "pump".getBytes(UTF_8), UTF_8.encode("{}"), batch);

        assertThat(batch.get(0).key).isNotEqualTo(batch.get(1).key);
        assertThat(batch.get(2).key).isEqualTo("pump");
    }
}

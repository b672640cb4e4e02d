package io.mcgd.decode.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.mcgd.data.Decoder;
import io.mcgd.decode.ByteMutator;
import io.mcgd.decode.ByteScanner;
import io.mcgd.decode.InputFormats;
import io.mcgd.decode.SampleFormatter;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Differential test of {@link JsonDecoder} against Jackson, on random valid and corrupted records. */
class JsonAgainstJacksonTest {
    private static final String[] NAMES = {"a", "b1", "abc", "a_longer_name", "é", "q\\\"", "\\u0041", "日本", "😀", "a b"
    };
    private static final String[] STRINGS = {"red", "é", "a\\tb", "\\ud83d\\ude00", "a\\\\", "{,}", "a\\/b", "😀"};
    private static final String[] WHITESPACE = {"", "", "", "", " ", "\n  ", "\t"};

    /** Enables the same leniencies as the decoder, none of which makes a value ambiguous. */
    private static final JsonFactory JACKSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_LEADING_ZEROS_FOR_NUMBERS)
            .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
            .build();

    /** The decoder's extensions that Jackson rejects: JavaScript's escapes, and 1.e5. */
    private static final Pattern LENIENT_SYNTAX = Pattern.compile("\\\\['v0x]|\\.[eE]");

    private final Random random = new Random(2);
    private final Decoder decoder = InputFormats.JSON
            .createDecoders(SampleFormatter.parseFieldMapping(""))
            .get();

    @Test
    void validRecordsMatchJacksonNamesAndValues() throws IOException {
        for (int i = 0; i < 5000; i++) {
            byte[] json = generateObject(0).getBytes(UTF_8);
            assertThat(SampleFormatter.decodeAndFormat(decoder, json))
                    .as(new String(json, UTF_8))
                    .isEqualTo(decodeWithJackson(json));
        }
    }

    @Test
    void corruptRecordIsMalformedExactlyWhenJacksonRejectsIt() {
        List<String> disagreements = new ArrayList<>();
        for (int i = 0; i < 20_000; i++) {
            byte[] json = ByteMutator.mutate(generateObject(0).getBytes(UTF_8), random);
            String text = new String(json, UTF_8);
            if (text.startsWith("{")
                    && !LENIENT_SYNTAX.matcher(text).find()
                    && ByteScanner.isUtf8(json, 0, json.length)) {
                String actual = SampleFormatter.decodeAndFormat(decoder, json);
                if (actual.startsWith("MALFORMED") == isValid(text)) {
                    disagreements.add(text + " gave " + actual);
                }
            }
        }
        assertThat(disagreements.stream()
                        .sorted(Comparator.comparingInt(String::length))
                        .limit(10))
                .isEmpty();
    }

    private static boolean isValid(String json) {
        try (JsonParser parser = JACKSON.createParser(json)) {
            parser.nextToken();
            parser.skipChildren();
            return parser.nextToken() == null;
        } catch (IOException e) {
            return false;
        }
    }

    private static String decodeWithJackson(byte[] json) throws IOException {
        StringBuilder numbers = new StringBuilder("? <-");
        StringBuilder categories = new StringBuilder();
        try (JsonParser parser = JACKSON.createParser(json)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                String name =
                        parser.getParsingContext().pathAsPointer().toString().replace('/', '.');
                if (token.isNumeric()) {
                    numbers.append(" " + name.substring(1) + ":" + (Double.parseDouble(parser.getText()) + 0.0));
                } else if (token.isBoolean() || token == JsonToken.VALUE_STRING) {
                    boolean inSet =
                            !token.isBoolean() && parser.getParsingContext().inArray();
                    int end = inSet ? name.lastIndexOf('.') : name.length();
                    categories.append(" " + name.substring(1, end) + "=" + parser.getText());
                }
            }
        }
        return numbers.append(categories).toString();
    }

    private String generateObject(int depth) {
        return generateContainer(
                () -> '"' + chooseRandom(NAMES) + '"' + chooseRandom(WHITESPACE) + ":" + chooseRandom(WHITESPACE)
                        + generateValue(depth),
                "{",
                "}");
    }

    private String generateContainer(Supplier<String> itemSupplier, String openingBracket, String closingBracket) {
        return Stream.generate(() -> chooseRandom(WHITESPACE) + itemSupplier.get() + chooseRandom(WHITESPACE))
                .limit(random.nextInt(5))
                .collect(Collectors.joining(",", openingBracket, closingBracket));
    }

    private String generateValue(int depth) {
        return switch (random.nextInt(depth < 2 ? 10 : 8)) {
            case 0 -> chooseRandom(new String[] {"true", "false", "null"});
            case 1 -> '"' + chooseRandom(STRINGS) + '"';
            case 2 -> Long.toString(random.nextLong() >> random.nextInt(64));
            case 3 -> Double.toString(random.nextGaussian() * Math.pow(10, random.nextInt(400) - 320));
            case 4 -> Double.toString(random.nextGaussian());
            case 5 -> new BigDecimal(random.nextDouble()).toString();
            case 6, 7 -> String.format(Locale.ROOT, "%." + random.nextInt(18) + "f", 100 * random.nextGaussian());
            case 8 -> generateObject(depth + 1);
            default -> generateContainer(() -> generateValue(depth + 1), "[", "]");
        };
    }

    private String chooseRandom(String[] choices) {
        return choices[random.nextInt(choices.length)];
    }
}

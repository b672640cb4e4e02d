package io.mcgd.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.data.Batch;
import io.mcgd.data.Decoder;
import io.mcgd.data.FeatureList;
import io.mcgd.data.FieldMapping;
import io.mcgd.data.HashedName;
import io.mcgd.data.Sample;
import io.mcgd.data.TargetType;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Formats decoded samples as short lines of text for test assertions. */
public final class SampleFormatter {
    private static final Map<String, TargetType> TARGET_TYPES =
            Map.of("regression", TargetType.NUMBER, "binary", TargetType.BINARY, "multiclass", TargetType.CLASS);

    private SampleFormatter() {}

    /** Parses options such as "task=binary ignore=a,b". The defaults are task=regression and label=y. */
    public static FieldMapping parseFieldMapping(String options) {
        Map<String, String> optionValues = new HashMap<>(Map.of("task", "regression", "label", "y"));
        for (String option : splitList(options, " ")) {
            optionValues.put(option.substring(0, option.indexOf('=')), option.substring(option.indexOf('=') + 1));
        }
        return new FieldMapping(
                TARGET_TYPES.get(optionValues.get("task")),
                optionValues.get("label"),
                optionValues.get("positive"),
                optionValues.get("weight"),
                optionValues.get("key"),
                splitList(optionValues.get("ignore"), ","),
                splitList(optionValues.get("categorical"), ","),
                splitList(optionValues.get("cross"), ",").stream()
                        .map(pair -> new FieldMapping.Cross(
                                splitList(pair, ":").get(0),
                                splitList(pair, ":").get(1)))
                        .toList());
    }

    private static List<String> splitList(String text, String separator) {
        return text == null || text.isEmpty() ? List.of() : List.of(text.split(separator));
    }

    public static String decodeAndFormat(InputFormat format, String options, String record) {
        return decodeAndFormat(format.createDecoders(parseFieldMapping(options)).get(), record.getBytes(UTF_8));
    }

    public static String decodeAndFormat(Decoder decoder, byte[] record) {
        Batch batch = new Batch();
        decoder.decode(0, null, ByteBuffer.wrap(record), batch);
        return String.join("; ", formatBatch(batch));
    }

    public static List<String> formatBatch(Batch batch) {
        return IntStream.range(0, batch.size())
                .mapToObj(i -> formatSample(batch.get(i)))
                .toList();
    }

    /** Returns text such as "1.0 <- x:2.0 c=red weight 3.0 key a", or a rejection's reason and cause. */
    public static String formatSample(Sample sample) {
        if (sample.rejection != null) {
            return sample.rejection.reason() + " " + sample.rejection.cause();
        }
        StringJoiner line = new StringJoiner(" ");
        line.add(sample.isLabelled() ? requireNonNullElse(sample.className, Double.toString(sample.label)) : "?");
        line.add("<-");
        for (int i = sample.numbersFrom; i < sample.numbersTo; i++) {
            line.add(getVerifiedName(sample.numbers, i) + ":" + (sample.numbers.getValues()[i] + 0.0));
        }
        for (int i = sample.categoriesFrom; i < sample.categoriesTo; i++) {
            line.add(getVerifiedName(sample.categories, i));
        }
        return line
                + (sample.weight == 1 ? "" : " weight " + sample.weight)
                + (sample.key.isEmpty() ? "" : " key " + sample.key);
    }

    private static String getVerifiedName(FeatureList features, int index) {
        assertThat(features.getHashes()[index])
                .isEqualTo(HashedName.of(features.getName(index)).hash());
        return features.getName(index);
    }
}

package io.mcgd.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.mcgd.data.FieldMapping;
import io.mcgd.data.Sample;
import io.mcgd.data.SchemaObserver;
import io.mcgd.data.TargetType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses the text of a label according to the task type. */
final class LabelParser {
    private static final int MAX_REPORTED_LABELS = 10;

    private final TargetType targetType;
    private final byte @Nullable [] positiveBytes;
    private final double positiveNumber;
    private final SpecialToken positiveToken;
    private final SchemaObserver observer;
    private final List<byte[]> reportedLabels = new ArrayList<>();
    private boolean hasSeenPositive;

    LabelParser(FieldMapping fieldMapping) {
        targetType = fieldMapping.targetType();
        observer = fieldMapping.observer();
        byte[] bytes = requireNonNullElse(fieldMapping.positive(), "").strip().getBytes(UTF_8);
        positiveBytes = fieldMapping.positive() == null ? null : bytes;
        positiveNumber = DecimalParser.parseOrNaN(bytes, 0, bytes.length);
        positiveToken = SpecialToken.of(bytes, 0, bytes.length);
    }

    /**
     * Sets the label of {@code sample}, unless the value is missing. Returns an error description, or null if it is
     * valid.
     */
    @Nullable
    String parseLabel(byte[] bytes, int from, int to, Sample sample) {
        double number = DecimalParser.parseOrNaN(bytes, from, to);
        SpecialToken token = Double.isNaN(number) ? SpecialToken.of(bytes, from, to) : SpecialToken.OTHER;
        if (token == SpecialToken.MISSING) {
            return null;
        }
        if (token == SpecialToken.INFINITE || Math.abs(number) > SampleBuilder.MAX_MAGNITUDE) {
            return SampleBuilder.OUT_OF_RANGE;
        }
        if (Double.isNaN(number) && !ByteScanner.isUtf8(bytes, from, to)) {
            return "is not UTF-8 text";
        }
        if (targetType == TargetType.CLASS) {
            sample.className = DecimalParser.canonicalize(bytes, from, to);
            return null;
        }
        if (targetType.isTransition()) {
            sample.label = number;
            return Double.isNaN(number) ? "is not a number, as a reward must be" : null;
        }
        if (targetType == TargetType.NUMBER) {
            sample.label = number;
            return Double.isNaN(number) ? "is not a number; to predict classes, set --task binary or multiclass" : null;
        }
        if (positiveBytes != null) {
            boolean isPositive = number == positiveNumber
                    || (token.isBoolean() && token == positiveToken)
                    || Arrays.equals(positiveBytes, 0, positiveBytes.length, bytes, from, to);
            sample.label = isPositive ? 1 : 0;
            if (!hasSeenPositive) {
                reportLabel(bytes, from, to, isPositive);
            }
        } else if (number == 1 || token == SpecialToken.TRUE || token == SpecialToken.YES) {
            sample.label = 1;
        } else if (number == 0 || number == -1 || token == SpecialToken.FALSE || token == SpecialToken.NO) {
            sample.label = 0;
        } else {
            return "is not 0/1, -1/1, true/false or yes/no; name the positive class with --positive";
        }
        return null;
    }

    private void reportLabel(byte[] bytes, int from, int to, boolean isPositive) {
        hasSeenPositive = isPositive;
        if (isPositive || (reportedLabels.size() < MAX_REPORTED_LABELS && !isReported(bytes, from, to))) {
            reportedLabels.add(Arrays.copyOfRange(bytes, from, to));
            observer.onLabel(ByteScanner.decodeUtf8(bytes, from, to), isPositive);
        }
    }

    private boolean isReported(byte[] bytes, int from, int to) {
        for (byte[] label : reportedLabels) {
            if (Arrays.equals(label, 0, label.length, bytes, from, to)) {
                return true;
            }
        }
        return false;
    }
}

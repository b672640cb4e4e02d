package io.mcgd.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.data.HashedName;
import io.mcgd.data.RejectionReason;
import io.mcgd.data.Sample;
import io.mcgd.features.FeatureCrosser;

/** Parses a value on its own into a numeric feature, a categorical feature or calendar features. */
final class FeatureValueParser {
    private final SampleBuilder builder;
    private final FeatureCrosser crosser;

    FeatureValueParser(SampleBuilder builder, FeatureCrosser crosser) {
        this.builder = builder;
        this.crosser = crosser;
    }

    void addValue(FieldNode field, byte[] bytes, int from, int to, Sample sample) {
        boolean isCategorical = field.role == FieldNode.Role.CATEGORY;
        if (from == to || DecimalParser.findNumberEnd(bytes, from, to) < to) {
            addNonNumericValue(field, bytes, from, to, sample);
        } else if ((isCategorical || field.isDiscreteState) && DecimalParser.isPlainInteger(bytes, from, to)) {
            addCategory(field, field.categoryPrefix, bytes, from, to, sample);
        } else if (isCategorical || (field.isDiscreteState && DecimalParser.parse(bytes, from, to) % 1 == 0)) {
            addCategory(field, DecimalParser.canonicalize(bytes, from, to), sample);
        } else if (field.isDiscreteState) {
            // Treating it as continuous would be inconsistent: 0.0 or 3.0 in the same field would still be a discrete
            // state.
            builder.reject(
                    RejectionReason.BAD_VALUE,
                    "%s holds %s, but a scalar observation is a discrete state and must be an integer; put a continuous value in an array, or in a column obs.0"
                            .formatted(
                                    field.isNextObservation ? "next_obs" : "obs", ByteScanner.quote(bytes, from, to)));
        } else {
            addNumber(field, DecimalParser.parse(bytes, from, to), sample);
        }
    }

    void addCategory(FieldNode field, HashedName prefix, byte[] bytes, int from, int to, Sample sample) {
        sample.categories.add(prefix, bytes, from, to, 1);
        if (field.isCrossed) {
            crosser.addOperand(field.name.text(), sample.categories, true);
        }
    }

    void addCategory(FieldNode field, String value, Sample sample) {
        byte[] bytes = value.getBytes(UTF_8);
        addCategory(field, field.categoryPrefix, bytes, 0, bytes.length, sample);
    }

    void addNumber(FieldNode field, double value, Sample sample) {
        if (Math.abs(value) > SampleBuilder.MAX_MAGNITUDE) {
            builder.rejectOutOfRangeValue(field.name.text());
            return;
        }
        sample.numbers.add(field.name, value);
        if (field.isCrossed) {
            crosser.addOperand(field.name.text(), sample.numbers, false);
        }
    }

    void addNonNumericValue(FieldNode field, byte[] bytes, int from, int to, Sample sample) {
        boolean isCategorical = field.role == FieldNode.Role.CATEGORY;
        SpecialToken token = SpecialToken.of(bytes, from, to);
        if (token == SpecialToken.INFINITE && !isCategorical) {
            builder.rejectOutOfRangeValue(field.name.text());
        } else if (token.isBoolean()) {
            byte[] booleanText = token == SpecialToken.TRUE ? SampleBuilder.TRUE : SampleBuilder.FALSE;
            addCategory(field, field.categoryPrefix, booleanText, 0, booleanText.length, sample);
        } else if (token != SpecialToken.MISSING) {
            CalendarFeatures calendar =
                    isCategorical || field.isDiscreteState ? null : CalendarFeatures.parse(bytes, from, to);
            if (calendar != null) {
                addCalendarFeatures(field, calendar, sample);
            } else if (builder.validateUtf8(field.categoryPrefix, bytes, from, to)) {
                addCategory(field, field.categoryPrefix, bytes, from, to, sample);
            }
        }
    }

    void addCalendarFeatures(FieldNode field, CalendarFeatures calendar, Sample sample) {
        addCalendarFeature(field.getChild("hour"), calendar.hour(), sample);
        addCalendarFeature(field.getChild("weekday"), calendar.weekday(), sample);
        addCalendarFeature(field.getChild("month"), calendar.month(), sample);
    }

    private void addCalendarFeature(FieldNode part, int value, Sample sample) {
        if (value != CalendarFeatures.UNKNOWN && part.role != FieldNode.Role.NONE) {
            addCategory(part, Integer.toString(value), sample);
        }
    }
}

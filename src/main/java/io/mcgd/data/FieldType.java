package io.mcgd.data;

import io.mcgd.base.InputException;
import io.mcgd.base.WireNamed;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The type of a field, with the parameters of its parsing. docs/snapshots.md specifies the features of each type. */
public sealed interface FieldType {
    /**
     * A number, or a list of numbers.
     *
     * @param unit the currency or unit that values may have; empty if none
     * @param decimalSeparator "." or ","; empty until a value with separators has determined it
     * @param hasText whether training saw other text in the field. Such text is a category; otherwise scoring rejects it
     */
    record Numeric(String unit, String decimalSeparator, boolean hasText) implements FieldType {
        public static final Numeric PLAIN = new Numeric("", "", false);
    }

    /**
     * One category, or a list of them, which is a set.
     *
     * @param isExact whether equal numbers that are written differently, such as 1.1 and 1.10, are different categories
     * @param hasNumbers whether training saw a value that would be a number or a date in a field without a type
     */
    record Categorical(boolean isList, boolean isExact, boolean hasNumbers) implements FieldType {
        public static final Categorical PLAIN = new Categorical(false, false, false);
    }

    /** A set that is written as one string, with {@link #SEPARATOR} between its categories. */
    record DelimitedSet() implements FieldType {
        public static final char SEPARATOR = '|';
    }

    /**
     * A date, a time of day or both.
     *
     * @param dateOrder null if no value had a day and a month before its year
     * @param numberFormat null if no value was a number
     */
    record Time(@Nullable DateOrder dateOrder, @Nullable NumericTimeFormat numberFormat) implements FieldType {}

    /** Text whose words are features. */
    record Text() implements FieldType {}

    /** Returns the type as a checkpoint and a snapshot store it. Parameters at their default are omitted. */
    default Map<String, String> toAttributes() {
        Map<String, String> attributes = new LinkedHashMap<>();
        switch (this) {
            case Numeric numeric -> {
                attributes.put("type", "numeric");
                attributes.put("unit", numeric.unit());
                attributes.put("decimal", numeric.decimalSeparator());
                attributes.put("has_text", numeric.hasText() ? "true" : "");
            }
            case Categorical categorical -> {
                attributes.put("type", categorical.isList() ? "set" : "categorical");
                attributes.put("exact", categorical.isExact() ? "true" : "");
                attributes.put("has_numbers", categorical.hasNumbers() ? "true" : "");
            }
            case DelimitedSet _ -> {
                attributes.put("type", "set");
                attributes.put("separator", String.valueOf(DelimitedSet.SEPARATOR));
            }
            case Time(DateOrder dateOrder, NumericTimeFormat numberFormat) -> {
                attributes.put("type", "time");
                attributes.put("order", dateOrder == null ? "" : dateOrder.getWireName());
                attributes.put("number", numberFormat == null ? "" : numberFormat.getWireName());
            }
            case Text _ -> attributes.put("type", "text");
        }
        attributes.values().removeIf(String::isEmpty);
        return attributes;
    }

    /** The inverse of {@link #toAttributes}. Other attributes are ignored. */
    static FieldType fromAttributes(Map<String, String> attributes) {
        String type = attributes.getOrDefault("type", "");
        return switch (type) {
            case "numeric" ->
                new Numeric(
                        attributes.getOrDefault("unit", ""),
                        attributes.getOrDefault("decimal", ""),
                        attributes.containsKey("has_text"));
            case "categorical", "set" ->
                attributes.containsKey("separator")
                        ? new DelimitedSet()
                        : new Categorical(
                                type.equals("set"),
                                attributes.containsKey("exact"),
                                attributes.containsKey("has_numbers"));
            case "time" ->
                new Time(
                        parseAttribute(DateOrder.values(), attributes, "order"),
                        parseAttribute(NumericTimeFormat.values(), attributes, "number"));
            case "text" -> new Text();
            default -> throw new InputException("the field type '" + type + "' is unknown; upgrade mcgd.");
        };
    }

    private static <T extends WireNamed> @Nullable T parseAttribute(
            T[] choices, Map<String, String> attributes, String key) {
        String wireName = attributes.get(key);
        return wireName == null ? null : WireNamed.parse(List.of(choices), wireName, "a field's " + key);
    }

    /** Returns a short description for users, such as {@code time (epoch-ms)}. */
    default String describe() {
        Map<String, String> attributes = toAttributes();
        String type = attributes.remove("type");
        attributes.remove("has_numbers");
        attributes.remove("decimal", ".");
        String details = attributes.entrySet().stream()
                .map(attribute -> switch (attribute.getKey()) {
                    case "decimal" -> "decimal comma";
                    case "has_text" -> "with some text";
                    case "exact" -> "as written";
                    case "order" -> "date order " + attribute.getValue();
                    case "separator" -> "separated by " + attribute.getValue();
                    default -> attribute.getValue();
                })
                .collect(Collectors.joining(", "));
        return type + (details.isEmpty() ? "" : " (" + details + ")");
    }
}

package io.mcgd.data;

import io.mcgd.state.StateSerializer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The types of a job's fields. A field that is not listed is typed by each of its values.
 *
 * @param fields by dotted name, in order of first appearance
 * @param requiresFormat2 whether training saw a value that snapshot format 1 would turn into other features
 */
public record FieldSchema(Map<String, Field> fields, boolean requiresFormat2) {
    public static final FieldSchema EMPTY = new FieldSchema(Map.of(), false);

    private static final int MAX_WARNINGS = 20;

    /**
     * The type of one field.
     *
     * @param advice what the values could not decide, with the option that does; empty if nothing */
    public record Field(FieldType type, String advice) {}

    public @Nullable FieldType findType(String name) {
        Field field = fields.get(name);
        return field == null ? null : field.type();
    }

    /** Returns one sentence for each of the first fields that have advice. */
    public List<String> getWarnings() {
        return fields.values().stream()
                .map(Field::advice)
                .filter(advice -> !advice.isEmpty())
                .map(advice -> advice.replaceAll("\\p{Cc}", "?"))
                .limit(MAX_WARNINGS)
                .toList();
    }

    /** Returns one line for each type, with at most {@code maxNameCount} of the fields that have it. */
    public List<String> describe(int maxNameCount) {
        Map<String, List<String>> namesByType = new LinkedHashMap<>();
        fields.forEach((name, field) -> namesByType
                .computeIfAbsent(field.type().describe(), _ -> new ArrayList<>())
                .add(name));
        return namesByType.entrySet().stream()
                .map(entry -> {
                    List<String> names = entry.getValue();
                    String line = entry.getKey() + ": "
                            + String.join(", ", names.subList(0, Math.min(maxNameCount, names.size())));
                    return line.replaceAll("\\p{Cc}", "?")
                            + (names.size() > maxNameCount ? " and " + (names.size() - maxNameCount) + " more" : "");
                })
                .toList();
    }

    /** Saves or loads one type, as its attributes. */
    public static FieldType serializeType(FieldType type, StateSerializer serializer) {
        Map<String, String> attributes = type.toAttributes();
        Map<String, String> stored = new LinkedHashMap<>();
        for (String key : serializer.readOrWrite(List.copyOf(attributes.keySet()))) {
            stored.put(key, serializer.readOrWrite(attributes.getOrDefault(key, "")));
        }
        return FieldType.fromAttributes(stored);
    }
}

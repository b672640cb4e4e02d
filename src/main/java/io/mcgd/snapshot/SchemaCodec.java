package io.mcgd.snapshot;

import static java.util.Objects.requireNonNull;

import com.alibaba.fastjson2.JSONArray;
import com.alibaba.fastjson2.JSONObject;
import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.FieldMapping;
import io.mcgd.data.FieldSchema;
import io.mcgd.data.FieldType;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Encodes and decodes the key {@code schema} of a snapshot. */
final class SchemaCodec {
    private static final String NAME = "name";
    private static final String ADVICE = "advice";
    private static final String ADDED_TO_CATEGORICAL = "added_to_categorical";

    private SchemaCodec() {}

    /**
     * Adds {@code schema} to {@code snapshot}. Format 1 knows only the setting {@code categorical}, so the inferred
     * categorical fields that have numbers are added to that too.
     */
    static void encode(FieldSchema schema, TrainingConfig config, JSONObject snapshot) {
        JSONArray fields = new JSONArray();
        schema.fields().forEach((name, field) -> {
            JSONObject json = JSONObject.of(NAME, name);
            json.putAll(field.type().toAttributes());
            if (!field.advice().isEmpty()) {
                json.put(ADVICE, field.advice());
            }
            fields.add(json);
        });
        List<String> addedFields =
                snapshot.getIntValue("format") > 1 ? List.of() : findInferredNumericCategories(schema, config);
        if (!addedFields.isEmpty()) {
            snapshot.getJSONObject("settings")
                    .merge(
                            Options.CATEGORICAL.name(),
                            String.join(",", addedFields),
                            (given, added) -> given + "," + added);
        }
        snapshot.put("schema", JSONObject.of("fields", fields, ADDED_TO_CATEGORICAL, addedFields.size()));
    }

    /** Returns whether the comma-separated setting {@code categorical} can hold the names that format 1 needs in it, and covers no other field then. */
    static boolean canListCategoricalFields(FieldSchema schema, TrainingConfig config) {
        return findInferredNumericCategories(schema, config).stream()
                .noneMatch(name -> name.isEmpty()
                        || name.contains(",")
                        || !name.equals(name.strip())
                        || schema.fields().keySet().stream()
                                .anyMatch(other -> !other.equals(name) && FieldMapping.isWithin(other, name)));
    }

    private static List<String> findInferredNumericCategories(FieldSchema schema, TrainingConfig config) {
        return schema.fields().keySet().stream()
                .filter(name ->
                        schema.findType(name) instanceof FieldType.Categorical categorical && categorical.hasNumbers())
                .filter(name -> config.getList(Options.CATEGORICAL).stream()
                        .noneMatch(parent -> FieldMapping.isWithin(name, parent)))
                .toList();
    }

    /** Returns the schema of {@code snapshot}, and removes what {@link #encode} added from {@code settings}. */
    static FieldSchema decode(JSONObject snapshot, Map<String, String> settings) {
        JSONObject schema = snapshot.getJSONObject("schema");
        if (schema == null) {
            return FieldSchema.EMPTY;
        }
        int addedCount = schema.getIntValue(ADDED_TO_CATEGORICAL);
        settings.computeIfPresent(Options.CATEGORICAL.name(), (_, text) -> {
            List<String> names = List.of(text.split(","));
            return addedCount == 0
                    ? text
                    : addedCount == names.size() ? null : String.join(",", names.subList(0, names.size() - addedCount));
        });
        Map<String, FieldSchema.Field> fields = new LinkedHashMap<>();
        for (Object field : schema.getJSONArray("fields")) {
            Map<String, String> attributes = new HashMap<>();
            ((JSONObject) field).forEach((key, value) -> attributes.put(key, String.valueOf(value)));
            fields.put(
                    requireNonNull(attributes.get(NAME)),
                    new FieldSchema.Field(FieldType.fromAttributes(attributes), attributes.getOrDefault(ADVICE, "")));
        }
        return new FieldSchema(fields, snapshot.getIntValue("format") > 1);
    }
}

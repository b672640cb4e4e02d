package io.mcgd.decode.json;

import static java.util.Objects.requireNonNullElse;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import com.alibaba.fastjson2.JSONReader;
import io.mcgd.decode.ConnectLogicalTypes;
import io.mcgd.decode.InvalidRecordException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a Kafka Connect JSON schema that have logical types.
 *
 * @param typeName empty for a plain type
 * @param members the members of a struct that have or contain a logical type
 * @param items the elements of an array or the values of a map, if they have or contain one
 */
record ConnectSchema(
        String typeName,
        int scale,
        Map<String, ConnectSchema> members,
        @Nullable ConnectSchema items) {
    static final ConnectSchema PLAIN = new ConnectSchema("", 0, Map.of(), null);

    /** Parses a schema whose syntax and depth have been checked. */
    static ConnectSchema parse(byte[] json) {
        try {
            return of(JSON.parseObject(json, JSONReader.Feature.DisableReferenceDetect));
        } catch (RuntimeException e) {
            throw InvalidRecordException.malformed("the envelope's schema is not a Kafka Connect schema");
        }
    }

    private static ConnectSchema of(@Nullable JSONObject json) {
        if (json == null) {
            return PLAIN;
        }
        String typeName = requireNonNullElse(json.getString("name"), "");
        if (typeName.equals(ConnectLogicalTypes.DECIMAL)) {
            return new ConnectSchema(typeName, json.getJSONObject("parameters").getIntValue("scale"), Map.of(), null);
        }
        if (typeName.equals(ConnectLogicalTypes.VARIABLE_SCALE_DECIMAL)
                || ConnectLogicalTypes.findTimeFormatter(typeName) != null) {
            return new ConnectSchema(typeName, 0, Map.of(), null);
        }
        Map<String, ConnectSchema> members = new HashMap<>();
        for (Object member : requireNonNullElse(json.getJSONArray("fields"), List.of())) {
            members.put(((JSONObject) member).getString("field"), of((JSONObject) member));
        }
        members.values().removeIf(ConnectSchema::isPlain);
        ConnectSchema items = of(json.getJSONObject(json.containsKey("items") ? "items" : "values"));
        return new ConnectSchema("", 0, members, items.isPlain() ? null : items);
    }

    boolean isPlain() {
        return typeName.isEmpty() && members.isEmpty() && items == null;
    }

    /** Returns the schema of the member {@code name} of a struct or a map. */
    ConnectSchema getMember(String name) {
        return members.getOrDefault(name, getItems());
    }

    ConnectSchema getItems() {
        return requireNonNullElse(items, PLAIN);
    }
}

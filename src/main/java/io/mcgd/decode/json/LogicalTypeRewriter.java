package io.mcgd.decode.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.decode.ByteScanner;
import io.mcgd.decode.ConnectLogicalTypes;
import io.mcgd.decode.InvalidRecordException;
import java.io.ByteArrayOutputStream;
import java.util.Base64;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Copies a JSON value, and replaces the values of logical types with decimals and ISO 8601 strings. */
final class LogicalTypeRewriter {
    private final JsonCursor cursor = new JsonCursor();
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();
    private byte[] input = new byte[0];
    private int copiedEnd;

    /** Rewrites the object in {@code json[from, to)}, whose syntax and depth have been checked. */
    byte[] rewrite(byte[] json, int from, int to, ConnectSchema schema) {
        input = json;
        copiedEnd = from;
        output.reset();
        cursor.setInput(json, from, to);
        readValue(schema);
        output.write(json, copiedEnd, to - copiedEnd);
        return output.toByteArray();
    }

    private void readValue(ConnectSchema schema) {
        if (schema.isPlain()) {
            cursor.skipValue();
        } else if (!schema.typeName().isEmpty()) {
            int start = cursor.getPosition();
            String replacement = readLogicalValue(schema);
            if (replacement != null) {
                output.write(input, copiedEnd, start - copiedEnd);
                output.writeBytes(replacement.getBytes(UTF_8));
                copiedEnd = cursor.getPosition();
            }
        } else if (cursor.peek() == '{') {
            for (boolean hasMore = cursor.enterContainer('}'); hasMore; hasMore = cursor.hasMore('}')) {
                readValue(schema.getMember(cursor.readName()));
            }
        } else if (cursor.peek() == '[') {
            for (boolean hasMore = cursor.enterContainer(']'); hasMore; hasMore = cursor.hasMore(']')) {
                readValue(schema.getItems());
            }
        } else {
            cursor.skipValue();
        }
    }

    /** Returns the JSON that replaces the value, or null to keep it, as for a null or a decimal that is written as a number. */
    private @Nullable String readLogicalValue(ConnectSchema schema) {
        LongFunction<String> timeFormatter = ConnectLogicalTypes.findTimeFormatter(schema.typeName());
        if (timeFormatter != null && cursor.isAtNumber()) {
            return '"' + timeFormatter.apply((long) cursor.readNumber()) + '"';
        }
        if (timeFormatter == null && cursor.peek() == '"') {
            return formatDecimal(readString(), schema.scale());
        }
        if (timeFormatter == null && cursor.peek() == '{') {
            return readVariableScaleDecimal();
        }
        cursor.skipValue();
        return null;
    }

    private String readVariableScaleDecimal() {
        int scale = 0;
        String base64 = "";
        for (boolean hasMore = cursor.enterContainer('}'); hasMore; hasMore = cursor.hasMore('}')) {
            String name = cursor.readName();
            if (name.equals("scale") && cursor.isAtNumber()) {
                scale = (int) cursor.readNumber();
            } else if (name.equals("value") && cursor.peek() == '"') {
                base64 = readString();
            } else {
                cursor.skipValue();
            }
        }
        return formatDecimal(base64, scale);
    }

    private String readString() {
        cursor.readString();
        return ByteScanner.decodeUtf8(cursor.text, cursor.from, cursor.to);
    }

    private static String formatDecimal(String base64, int scale) {
        String decimal;
        try {
            byte[] bytes = Base64.getDecoder().decode(base64);
            decimal = ConnectLogicalTypes.formatDecimal(bytes, bytes.length, scale);
        } catch (IllegalArgumentException e) {
            decimal = null;
        }
        if (decimal == null) {
            throw InvalidRecordException.malformed("a Kafka Connect decimal is not 1 to 64 bytes in Base64");
        }
        return decimal;
    }
}

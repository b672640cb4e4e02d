package io.mcgd.decode.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.data.RejectionReason;
import io.mcgd.decode.ByteScanner;
import io.mcgd.decode.EnvelopeLayout;
import io.mcgd.decode.InvalidRecordException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the row in a Kafka Connect envelope, a Debezium change event, or one within the other. */
final class EnvelopeReader {
    private static final String SCHEMA = "schema";
    private static final Set<String> CONNECT_MEMBERS = Set.of(SCHEMA, EnvelopeLayout.PAYLOAD);
    private static final BytePattern[] MEMBER_PATTERNS = Stream.concat(
                    CONNECT_MEMBERS.stream(), EnvelopeLayout.CHANGE_EVENT_MEMBERS.stream())
            .map(name -> new BytePattern(('"' + name + '"').getBytes(UTF_8)))
            .toArray(BytePattern[]::new);
    /** One bit for the low six bits of the first letter of each member name. */
    private static final long FIRST_LETTERS = Stream.concat(
                    CONNECT_MEMBERS.stream(), EnvelopeLayout.CHANGE_EVENT_MEMBERS.stream())
            .mapToLong(name -> 1L << name.charAt(0))
            .reduce(0, (first, second) -> first | second);

    /** A JSON value, which ends where the next token starts. */
    private record Range(int from, int to) {}

    /**
     * The JSON object to decode.
     *
     * @param isNestedInPayload whether its fields keep the prefix {@code payload.}
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Row(byte[] bytes, int from, int to, boolean isNestedInPayload) {}

    private final EnvelopeLayout layout;
    private final JsonCursor payloadCursor = new JsonCursor();
    private final LogicalTypeRewriter rewriter = new LogicalTypeRewriter();
    // Every record repeats the schema, so it is parsed only when it changes.
    private byte[] schemaJson = new byte[0];
    private ConnectSchema schema = ConnectSchema.PLAIN;

    EnvelopeReader(EnvelopeLayout layout) {
        this.layout = layout;
    }

    /** If the object at {@code cursor} is an envelope, skips it and returns its row. Otherwise returns null. */
    @Nullable
    Row readEnvelope(JsonCursor cursor, byte[] json, int end) {
        int start = cursor.getPosition();
        if (!startsWithEnvelopeMember(json, start, end)) {
            return null;
        }
        Map<String, Range> members = readMembers(cursor, json);
        Range payload = members.get(EnvelopeLayout.PAYLOAD);
        Range schemaRange = members.get(SCHEMA);
        if (payload != null
                && schemaRange != null
                && members.size() == 2
                && isObjectOrNull(json, payload)
                && isObjectOrNull(json, schemaRange)) {
            return readPayload(json, requireRow(json, payload), parseSchema(json, schemaRange));
        }
        if (isChangeEvent(json, members)) {
            return createRow(json, requireRow(json, members.get(EnvelopeLayout.NEW_ROW)), ConnectSchema.PLAIN, false);
        }
        cursor.rewindTo(start);
        return null;
    }

    private static boolean startsWithEnvelopeMember(byte[] json, int start, int end) {
        int nameStart = ByteScanner.trimStart(json, start + 1, end);
        if (nameStart + 1 < end && (FIRST_LETTERS >>> json[nameStart + 1] & 1) != 0) {
            for (BytePattern pattern : MEMBER_PATTERNS) {
                if (pattern.matchesAt(json, nameStart, end)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Returns the members of an object; empty as soon as a name shows that it is no envelope. */
    private Map<String, Range> readMembers(JsonCursor cursor, byte[] json) {
        Map<String, Range> members = new HashMap<>();
        for (boolean hasMore = cursor.enterContainer('}'); hasMore; hasMore = cursor.hasMore('}')) {
            String name = cursor.readName();
            if (!CONNECT_MEMBERS.contains(name) && !EnvelopeLayout.CHANGE_EVENT_MEMBERS.contains(name)) {
                members.clear();
                break;
            }
            int from = cursor.getPosition();
            if (!cursor.skipIfNext(schemaJson)) {
                cursor.skipValue();
            }
            members.put(name, new Range(from, ByteScanner.trimEnd(json, from, cursor.getPosition())));
        }
        return members;
    }

    private Row readPayload(byte[] json, Range payload, ConnectSchema payloadSchema) {
        payloadCursor.setInput(json, payload.from(), payload.to());
        Map<String, Range> members = readMembers(payloadCursor, json);
        return isChangeEvent(json, members)
                ? createRow(
                        json,
                        requireRow(json, members.get(EnvelopeLayout.NEW_ROW)),
                        payloadSchema.getMember(EnvelopeLayout.NEW_ROW),
                        false)
                : createRow(json, payload, payloadSchema, !layout.unwrapsPayload());
    }

    private boolean isChangeEvent(byte[] json, Map<String, Range> members) {
        Range newRow = members.get(EnvelopeLayout.NEW_ROW);
        return layout.unwrapsChangeEvent()
                && EnvelopeLayout.isChangeEvent(members.keySet())
                && (newRow == null || isObjectOrNull(json, newRow));
    }

    private static boolean isObjectOrNull(byte[] json, Range value) {
        return json[value.from()] == '{' || json[value.from()] == 'n';
    }

    private static Range requireRow(byte[] json, @Nullable Range value) {
        if (value == null || json[value.from()] != '{') {
            throw new InvalidRecordException(RejectionReason.EMPTY, EnvelopeLayout.NO_ROW_CAUSE);
        }
        return value;
    }

    private ConnectSchema parseSchema(byte[] json, Range range) {
        if (json[range.from()] != '{') {
            return ConnectSchema.PLAIN;
        }
        if (!Arrays.equals(json, range.from(), range.to(), schemaJson, 0, schemaJson.length)) {
            byte[] newJson = Arrays.copyOfRange(json, range.from(), range.to());
            schema = ConnectSchema.parse(newJson);
            schemaJson = newJson;
        }
        return schema;
    }

    private Row createRow(byte[] json, Range row, ConnectSchema rowSchema, boolean isNestedInPayload) {
        if (rowSchema.isPlain()) {
            return new Row(json, row.from(), row.to(), isNestedInPayload);
        }
        byte[] rewritten = rewriter.rewrite(json, row.from(), row.to(), rowSchema);
        return new Row(rewritten, 0, rewritten.length, isNestedInPayload);
    }
}

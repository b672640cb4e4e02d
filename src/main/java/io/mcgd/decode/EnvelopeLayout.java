package io.mcgd.decode;

import io.mcgd.data.FieldMapping;
import io.mcgd.data.Typing;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Says which envelopes a job unwraps: Kafka Connect's {@code schema} and {@code payload}, and Debezium's change event. A job
 * whose options name a field through an envelope, such as {@code --label payload.y}, keeps that envelope's names.
 */
public record EnvelopeLayout(boolean unwrapsPayload, boolean unwrapsChangeEvent) {
    public static final String PAYLOAD = "payload";
    public static final String NEW_ROW = "after";
    public static final Set<String> CHANGE_EVENT_MEMBERS =
            Set.of("before", NEW_ROW, "source", "op", "ts_ms", "ts_us", "ts_ns", "transaction");
    public static final String NO_ROW_CAUSE =
            "the envelope has no row; it is a tombstone, a delete or a truncate event";

    public static EnvelopeLayout of(FieldMapping fieldMapping) {
        List<String> fields = Stream.concat(
                        Stream.of(fieldMapping.label(), fieldMapping.weight(), fieldMapping.key())
                                .filter(Objects::nonNull),
                        // Scoring lists the label among the ignored fields.
                        fieldMapping.ignored().stream())
                .toList();
        boolean keepsPayload = fields.stream().anyMatch(field -> field.startsWith(PAYLOAD + "."));
        boolean keepsChangeEvent = keepsPayload || fields.stream().anyMatch(field -> field.startsWith(NEW_ROW + "."));
        boolean isEnabled = fieldMapping.typeOptions().typing() == Typing.FIELD;
        return new EnvelopeLayout(isEnabled && !keepsPayload, isEnabled && !keepsChangeEvent);
    }

    /** Returns whether an object with these member names is a change event. */
    public static boolean isChangeEvent(Collection<String> names) {
        return names.contains("op")
                && (names.contains(NEW_ROW) || names.contains("before"))
                && CHANGE_EVENT_MEMBERS.containsAll(names);
    }
}

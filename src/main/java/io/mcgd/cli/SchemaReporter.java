package io.mcgd.cli;

import static java.util.Objects.requireNonNullElseGet;

import io.mcgd.data.FieldSchema;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Prints the field types once the first samples have settled them, and later each new type and each undecided field. */
final class SchemaReporter {
    static final int MAX_NAMES_PER_TYPE = 12;

    private static final long SAMPLES_BEFORE_REPORT = 1000;
    /** On a slow stream, the types are printed this long after the first field has one. */
    private static final Duration TIME_BEFORE_REPORT = Duration.ofSeconds(5);
    /** A stream whose records keep introducing fields would otherwise fill the log. */
    private static final int MAX_REPORT_COUNT = 20;

    private final PrintWriter out;
    private final Set<String> reportedTypes = new HashSet<>();
    private final Set<String> reportedWarnings = new HashSet<>();
    private FieldSchema lastSchema = FieldSchema.EMPTY;
    private @Nullable Instant dueTime;
    private int reportCount;

    SchemaReporter(PrintWriter out) {
        this.out = out;
    }

    /** Reports what is new in {@code schema}, if enough samples or time have passed. */
    void update(FieldSchema schema, long sampleCount) {
        if (schema.fields().isEmpty()) {
            return;
        }
        dueTime = requireNonNullElseGet(dueTime, () -> Instant.now().plus(TIME_BEFORE_REPORT));
        if ((sampleCount >= SAMPLES_BEFORE_REPORT || Instant.now().isAfter(dueTime)) && reportNewTypes(schema)) {
            schema.getWarnings().stream()
                    .filter(reportedWarnings::add)
                    .forEach(warning -> out.println("So far, " + warning));
            out.flush();
        }
    }

    /** Prints the types that have not been printed yet. Returns false if {@code schema} is that of the last call. */
    @SuppressWarnings("ReferenceEquality") // An unchanged schema keeps its identity, and this runs after every batch.
    boolean reportNewTypes(FieldSchema schema) {
        if (schema == lastSchema || reportCount == MAX_REPORT_COUNT) {
            return false;
        }
        lastSchema = schema;
        Map<String, FieldSchema.Field> newFields = new LinkedHashMap<>(schema.fields());
        newFields
                .entrySet()
                .removeIf(field -> !reportedTypes.add(field.getValue().type().describe() + ": " + field.getKey()));
        if (!newFields.isEmpty()) {
            out.println((reportCount++ == 0 ? "Fields: " : "New field types: ")
                    + String.join("; ", new FieldSchema(newFields, false).describe(MAX_NAMES_PER_TYPE)) + ".");
        }
        return true;
    }
}

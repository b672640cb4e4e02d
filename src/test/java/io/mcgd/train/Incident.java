package io.mcgd.train;

import java.util.function.Consumer;

/** A way in which the records of an {@link IncidentStream} are wrong for a while. */
enum Incident {
    NONE(_ -> {}),
    LARGE_FIELD(row -> row.a *= 1000),
    SMALL_FIELD(row -> row.a /= 1000),
    OFFSET_FIELD(row -> row.a += 1e5),
    STUCK_FIELD(row -> row.a = 63),
    SENTINEL_FIELD(row -> row.a = -9999),
    MISSING_FIELD(row -> row.a = Double.NaN),
    IDLE(row -> row.a = row.b = row.label = 0),
    LARGE_LABELS(row -> row.label *= 1000),
    SMALL_LABELS(row -> row.label /= 1000),
    OFFSET_LABELS(row -> row.label += 1e9),
    HUGE_WEIGHTS(row -> row.weight *= 1e9),
    TINY_WEIGHTS(row -> row.weight /= 1e9);

    /** The values of one record. A missing value is NaN. */
    static final class Row {
        double a;
        double b;
        int category;
        double label;
        double weight = 1;
    }

    @SuppressWarnings("ImmutableEnumChecker") // The lambdas capture nothing.
    private final Consumer<Row> corruption;

    Incident(Consumer<Row> corruption) {
        this.corruption = corruption;
    }

    void corrupt(Row row) {
        corruption.accept(row);
    }

    boolean needsNumericLabel() {
        return this == LARGE_LABELS || this == SMALL_LABELS || this == OFFSET_LABELS;
    }
}

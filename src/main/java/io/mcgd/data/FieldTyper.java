package io.mcgd.data;

import org.jspecify.annotations.Nullable;

/**
 * Gives decoders the type of each field. In training the types follow from the values so far; in scoring they are those
 * of a snapshot.
 *
 * <p>Inferring types needs the values in order, but decoding is parallel. Other threads therefore decode with {@link
 * #getSpeculativeView}, and a batch is decoded again in order if it would have changed the types, or if {@link #getVersion}
 * has changed meanwhile. The samples thus depend only on the records and their order.
 */
public interface FieldTyper {
    /** Types every field by each of its values. */
    FieldTyper NONE = (_, _) -> FixedField.UNTYPED;

    /** The type of one field. */
    interface Field {

        /** Returns the type under which to parse {@code value}, or null to type it on its own. */
        @Nullable
        FieldType resolveType(FieldValue value);

        /** Returns whether every further decimal is a number, so that it need not be passed to {@link #resolveType}. */
        boolean isSettledAsNumeric();

        /** Records that snapshot format 1 would have turned the last value into other features. */
        default void requireFormat2() {}
    }

    /** A field whose type never changes. */
    record FixedField(@Nullable FieldType type) implements Field {
        public static final FixedField UNTYPED = new FixedField(null);

        @Override
        public @Nullable FieldType resolveType(FieldValue value) {
            return type;
        }

        @Override
        public boolean isSettledAsNumeric() {
            return type == null || type instanceof FieldType.Numeric;
        }
    }

    /** Thrown by a speculative view in place of a change. The decoding thread always catches it, so it has no stack trace. */
    final class SpeculationFailedException extends RuntimeException {
        private static final long serialVersionUID = 1;

        public SpeculationFailedException() {
            super(null, null, false, false);
        }
    }

    /**
     * Returns the field {@code name}.
     *
     * @param declaredType the type that an option gives the field, or null */
    Field getField(String name, @Nullable FieldType declaredType);

    /** Returns whether the records are for training. */
    default boolean isTraining() {
        return false;
    }

    /** Returns false if the model that scores has the field {@code name} only as a list of numbers. */
    default boolean acceptsScalar(String name) {
        return true;
    }

    /** Returns false if the model that scores has the field {@code name} only as one number. */
    default boolean acceptsNestedValue(String name) {
        return true;
    }

    /** Returns whether the model that scores has features of the field {@code name}. */
    default boolean isModelField(String name) {
        return false;
    }

    /** Records that snapshot format 1 would have turned the structure of the last record into other features. */
    default void requireFormat2() {}

    /** Returns a thread-safe view that throws {@link SpeculationFailedException} instead of changing anything. */
    default FieldTyper getSpeculativeView() {
        return this;
    }

    /** Returns a number that increases with every change. Thread-safe. */
    default long getVersion() {
        return 0;
    }
}

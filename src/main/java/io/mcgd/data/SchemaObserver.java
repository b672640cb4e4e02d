package io.mcgd.data;

/**
 * Receives the field names and labels that decoders encounter, so that an option that matches none can be reported.
 * Implementations must be thread-safe.
 */
public interface SchemaObserver {
    SchemaObserver NONE = new SchemaObserver() {};

    /** Called at least once for each field, when a decoder first encounters it. */
    default void onField(String name) {}

    /**
     * If {@link FieldMapping#positive} is set, called for a decoder's first few distinct labels and its first positive
     * label.
     */
    default void onLabel(String text, boolean isPositive) {}
}

package io.mcgd.data;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Decodes records into samples. An instance is confined to one thread, and its result depends only on the record. */
public interface Decoder {
    /**
     * Appends the record's samples to {@code batch}. Invalid input is appended as a rejection and never throws.
     *
     * @param key the Kafka record's key
     * @param value an array-backed buffer, which is not modified; null for a tombstone
     */
    void decode(long position, byte @Nullable [] key, @Nullable ByteBuffer value, Batch batch);
}

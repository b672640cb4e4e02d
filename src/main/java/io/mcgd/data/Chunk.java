package io.mcgd.data;

/** A sequence of consecutive records that one thread decodes. */
public interface Chunk {
    void decodeInto(Decoder decoder, Batch batch);

    /** Makes the next {@link #decodeInto} start at the first record, if this chunk is decoded in parts. */
    default void rewind() {}

    /** Returns whether {@link #decodeInto} stopped early because the batch was full. The next call then continues. */
    default boolean hasUndecodedRecords() {
        return false;
    }
}

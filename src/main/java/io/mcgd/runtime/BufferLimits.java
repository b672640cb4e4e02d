package io.mcgd.runtime;

/**
 * The byte limits of the buffers that hold input in transit, as fractions of the maximum heap size. They affect only
 * timing, never a model, so a job does not store them.
 */
public final class BufferLimits {
    private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();

    /** The decompressed records that one poll returns. The last record may exceed the limit. */
    public static final long POLL_BYTES = Math.clamp(HEAP_BYTES / 256, 512 << 10, 8 << 20);

    /** The records in the decode queue. A larger chunk is decoded alone. */
    public static final long DECODE_QUEUE_BYTES = Math.max(HEAP_BYTES / 128, 1 << 20);

    /** The polled records of all partitions that are waiting for their next round. */
    public static final long SESSION_BYTES = HEAP_BYTES / 16;

    /** The request bodies that {@code serve} is receiving or scoring. */
    public static final long REQUEST_BYTES = Math.max(HEAP_BYTES / 8, 12 << 20);

    /** The responses that {@code serve} is sending. */
    public static final long RESPONSE_BYTES = HEAP_BYTES / 8;

    /** How many large requests {@code serve} scores at once. Decoding one can allocate 100 MB. */
    public static final int LARGE_REQUEST_COUNT =
            Math.clamp(HEAP_BYTES / (256 << 20), 1, Runtime.getRuntime().availableProcessors());

    private BufferLimits() {}
}

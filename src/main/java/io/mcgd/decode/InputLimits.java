package io.mcgd.decode;

import io.mcgd.data.RejectionReason;

/** Limits on input size, so that no record can exhaust the heap or the stack. */
public final class InputLimits {
    public static final int MAX_RECORD_BYTES = 4 << 20;

    /** The maximum nesting depth of objects and arrays. */
    public static final int MAX_DEPTH = 32;

    /** The maximum number of values in one sample, including interactions. */
    public static final int MAX_VALUE_COUNT = 100_000;

    /** The maximum number of samples in one record. */
    public static final int MAX_SAMPLE_COUNT = 100_000;

    /** The maximum number of characters in a field's dotted name. */
    public static final int MAX_NAME_LENGTH = 512;

    private InputLimits() {}

    public static void checkRecordSize(int byteCount) {
        checkLimit(byteCount, MAX_RECORD_BYTES, "bytes in a record");
    }

    public static void checkDepth(int depth) {
        checkLimit(depth, MAX_DEPTH, "levels of nesting");
    }

    static void checkValueCount(int valueCount) {
        checkLimit(valueCount, MAX_VALUE_COUNT, "values in a sample");
    }

    public static void checkSampleCount(int sampleCount) {
        checkLimit(sampleCount, MAX_SAMPLE_COUNT, "samples in a record");
    }

    static void checkCrossedSize(int valueCount, int nameByteCount) {
        checkValueCount(valueCount);
        checkLimit(nameByteCount, MAX_RECORD_BYTES, "bytes in the names of a sample's crosses");
    }

    static void checkTotalNameLength(int length) {
        checkLimit(length, MAX_RECORD_BYTES, "characters in the dotted names of a sample's fields");
    }

    public static void checkNameLength(int length) {
        checkLimit(length, MAX_NAME_LENGTH, "characters in a field's name");
    }

    private static void checkLimit(int count, int limit, String unit) {
        if (count > limit) {
            throw new InvalidRecordException(RejectionReason.TOO_LARGE, "more than " + limit + " " + unit);
        }
    }
}

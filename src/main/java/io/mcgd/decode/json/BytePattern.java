package io.mcgd.decode.json;

import io.mcgd.decode.ByteScanner;
import java.util.Arrays;

/** A byte sequence to match at a known offset. Up to eight bytes are matched in a single comparison. */
public final class BytePattern {
    private final byte[] bytes;
    private final long firstWord;
    private final long mask;

    BytePattern(byte[] bytes) {
        this.bytes = bytes;
        firstWord = ByteScanner.readWord(Arrays.copyOf(bytes, Long.BYTES), 0);
        mask = bytes.length < Long.BYTES ? (1L << (Byte.SIZE * bytes.length)) - 1 : -1;
    }

    int length() {
        return bytes.length;
    }

    /** Returns whether {@code text[offset, end)} starts with the pattern. */
    boolean matchesAt(byte[] text, int offset, int end) {
        if (offset + bytes.length > end) {
            return false;
        }
        if (bytes.length <= Long.BYTES && offset + Long.BYTES <= text.length) {
            return (ByteScanner.readWord(text, offset) & mask) == firstWord;
        }
        return Arrays.equals(text, offset, offset + bytes.length, bytes, 0, bytes.length);
    }
}

package io.mcgd.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Scans ranges of UTF-8 bytes, eight at a time where possible (SWAR). An unsuccessful search returns the end of the
 * range.
 */
public final class ByteScanner {
    private static final VarHandle LONG_VIEW =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long LOW_BITS = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final int MAX_QUOTED_BYTES = 40;

    private ByteScanner() {}

    public static int find(byte[] bytes, int from, int to, char target) {
        return find(bytes, from, to, target, target, target);
    }

    /** Returns the index of the first occurrence of any of the ASCII characters {@code a}, {@code b} and {@code c}. */
    public static int find(byte[] bytes, int from, int to, char a, char b, char c) {
        int index = from;
        for (; index + Long.BYTES <= to; index += Long.BYTES) {
            long word = readWord(bytes, index);
            long matchMask = (markZeroBytes(word ^ (a * LOW_BITS))
                            | markZeroBytes(word ^ (b * LOW_BITS))
                            | markZeroBytes(word ^ (c * LOW_BITS)))
                    & HIGH_BITS;
            if (matchMask != 0) {
                return index + (Long.numberOfTrailingZeros(matchMask) >>> 3);
            }
        }
        while (index < to && bytes[index] != a && bytes[index] != b && bytes[index] != c) {
            index++;
        }
        return index;
    }

    /** Reads eight bytes at {@code index} as a little-endian long. */
    public static long readWord(byte[] bytes, int index) {
        return (long) LONG_VIEW.get(bytes, index);
    }

    /** Sets the high bit of the lowest byte that is zero, and of no byte below it. */
    private static long markZeroBytes(long word) {
        return (word - LOW_BITS) & ~word;
    }

    /** Returns the index of the first byte that is not a digit. */
    static int skipDigits(byte[] bytes, int from, int to) {
        int index = from;
        for (; index + Long.BYTES <= to; index += Long.BYTES) {
            long matchMask = markNonDigits(readWord(bytes, index));
            if (matchMask != 0) {
                return index + (Long.numberOfTrailingZeros(matchMask) >>> 3);
            }
        }
        while (index < to && DecimalParser.isDigit(bytes[index])) {
            index++;
        }
        return index;
    }

    /** Sets the high bit of the lowest byte that is not a digit, and of no byte below it. */
    static long markNonDigits(long word) {
        return ((word + (0x7f - '9') * LOW_BITS) | (word - '0' * LOW_BITS)) & HIGH_BITS;
    }

    public static boolean isWhitespace(byte character) {
        return character <= ' ' && (character == ' ' || character == '\t' || character == '\r' || character == '\n');
    }

    /** Returns the start of the range after removing leading whitespace. */
    public static int trimStart(byte[] bytes, int from, int to) {
        while (from < to && isWhitespace(bytes[from])) {
            from++;
        }
        return from;
    }

    /** Returns the end of the range after removing trailing whitespace. */
    public static int trimEnd(byte[] bytes, int from, int to) {
        while (to > from && isWhitespace(bytes[to - 1])) {
            to--;
        }
        return to;
    }

    static boolean isAscii(byte[] bytes, int from, int to) {
        long combinedBits = 0;
        int index = from;
        for (; index + Long.BYTES <= to; index += Long.BYTES) {
            combinedBits |= readWord(bytes, index);
        }
        for (; index < to; index++) {
            combinedBits |= bytes[index];
        }
        return (combinedBits & HIGH_BITS) == 0;
    }

    public static boolean isUtf8(byte[] bytes, int from, int to) {
        if (isAscii(bytes, from, to)) {
            return true;
        }
        byte[] reencoded = decodeUtf8(bytes, from, to).getBytes(UTF_8);
        return Arrays.equals(reencoded, 0, reencoded.length, bytes, from, to);
    }

    public static String decodeUtf8(byte[] bytes, int from, int to) {
        return new String(bytes, from, to - from, UTF_8);
    }

    /** Returns at most {@code MAX_QUOTED_BYTES} bytes of the range, quoted and sanitised for a single-line message. */
    public static String quote(byte[] bytes, int from, int to) {
        int end = Math.min(to, from + MAX_QUOTED_BYTES);
        return "'" + decodeUtf8(bytes, from, end).replaceAll("\\p{Cc}", "?") + (end < to ? "...'" : "'");
    }
}

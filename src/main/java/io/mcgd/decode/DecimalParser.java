package io.mcgd.decode;

import ch.randelshofer.fastdoubleparser.ConfigurableDoubleParser;
import io.mcgd.data.NumericCanonicalizer;

/**
 * Scans and parses decimal numbers. The syntax is checked first, because the underlying parser throws on other text.
 */
public final class DecimalParser {
    private static final ConfigurableDoubleParser PARSER = new ConfigurableDoubleParser();

    private static final int MAX_SHORT_INTEGER_DIGITS = 4;
    private static final double[] POWERS_OF_TEN = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};

    private DecimalParser() {}

    /**
     * Parses the number that starts at {@code from} into {@code values[valueIndex]}, and returns its end, or {@code from} if
     * there is none. A number with a short integer part and fraction is scanned and converted in one pass, exactly, as
     * the quotient of two integers (Clinger, 1990).
     */
    public static int parseNext(byte[] bytes, int from, int to, double[] values, int valueIndex) {
        int signLength = getMinusSignLength(bytes[from]);
        int start = from + signLength;
        if (start + MAX_SHORT_INTEGER_DIGITS + Long.BYTES < to) {
            int index = start;
            int integerPart = 0;
            for (; index < start + MAX_SHORT_INTEGER_DIGITS && isDigit(bytes[index]); index++) {
                integerPart = 10 * integerPart + bytes[index] - '0';
            }
            long word = ByteScanner.readWord(bytes, index + 1);
            int digitCount = Long.numberOfTrailingZeros(ByteScanner.markNonDigits(word)) >>> 3;
            int end = index + 1 + digitCount;
            if (bytes[index] == '.' && digitCount > 0 && digitCount < Long.BYTES && (bytes[end] | 0x20) != 'e') {
                double divisor = POWERS_OF_TEN[digitCount];
                double scaled = integerPart * divisor + parseEightDigits(word << (Long.SIZE - Byte.SIZE * digitCount));
                values[valueIndex] = scaled / divisor * (1 - 2 * signLength);
                return end;
            }
        }
        int end = findNumberEnd(bytes, from, to);
        values[valueIndex] = end > from ? parse(bytes, from, end) : Double.NaN;
        return end;
    }

    /** Converts the ASCII digits in a little-endian word, where a zero byte is the digit 0, by adding neighbours three times. */
    private static int parseEightDigits(long word) {
        long pairs = (((word & 0x0f0f0f0f0f0f0f0fL) * ((10 << 8) + 1)) >>> 8) & 0x00ff00ff00ff00ffL;
        long quadruples = ((pairs * ((100 << 16) + 1)) >>> 16) & 0x0000ffff0000ffffL;
        return (int) ((quadruples * ((10_000L << 32) + 1)) >>> 32);
    }

    /** Parses the entire range as a number; returns NaN if it is not one. */
    public static double parseOrNaN(byte[] bytes, int from, int to) {
        return from < to && findNumberEnd(bytes, from, to) == to ? parse(bytes, from, to) : Double.NaN;
    }

    /** Parses the range, which must be a valid number. */
    public static double parse(byte[] bytes, int from, int to) {
        // Omit the minus sign, because the parser's branch on the sign is mispredicted half the time.
        int signLength = getMinusSignLength(bytes[from]);
        return PARSER.parseDouble(bytes, from + signLength, to - from - signLength) * (1 - 2 * signLength);
    }

    /** Returns the end of the number that starts at {@code from}, or {@code from} if there is none. */
    public static int findNumberEnd(byte[] bytes, int from, int to) {
        int start = skipSign(bytes, from, to);
        int index = start;
        // Integer parts are usually too short to benefit from scanning eight bytes at a time.
        while (index < to && isDigit(bytes[index])) {
            index++;
        }
        if (index < to && bytes[index] == '.') {
            start++;
            index = ByteScanner.skipDigits(bytes, index + 1, to);
        }
        if (index == start) {
            return from;
        }
        if (index < to && (bytes[index] | 0x20) == 'e') {
            int exponentStart = skipSign(bytes, index + 1, to);
            int end = ByteScanner.skipDigits(bytes, exponentStart, to);
            return end > exponentStart ? end : index;
        }
        return index;
    }

    /** Applies {@link NumericCanonicalizer#canonicalize} to the range, with a fast path for plain integers. */
    static String canonicalize(byte[] bytes, int from, int to) {
        String text = ByteScanner.decodeUtf8(bytes, from, to);
        return from == to || isPlainInteger(bytes, from, to) ? text : NumericCanonicalizer.canonicalize(text);
    }

    /**
     * Returns whether the range consists of digits without a leading zero, which is the canonical form of an integer.
     */
    public static boolean isPlainInteger(byte[] bytes, int from, int to) {
        return ByteScanner.skipDigits(bytes, from, to) == to && (to - from == 1 || bytes[from] != '0');
    }

    /** Returns 1 for a minus sign and 0 otherwise, without branching. */
    public static int getMinusSignLength(byte character) {
        return (((character & 0xff) ^ '-') - 1) >>> 31;
    }

    public static boolean isDigit(byte character) {
        return (char) (character - '0') <= 9;
    }

    private static int skipSign(byte[] bytes, int index, int to) {
        return index == to ? index : bytes[index] == '+' ? index + 1 : index + getMinusSignLength(bytes[index]);
    }
}

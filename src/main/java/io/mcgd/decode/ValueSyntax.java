package io.mcgd.decode;

import io.mcgd.data.FieldValue;
import java.text.Normalizer;

/** Tests of how a value is written, shared by type inference and parsing. */
public final class ValueSyntax {
    private static final int MIN_CODE_LENGTH = 7;

    private ValueSyntax() {}

    public static boolean isDecimal(FieldValue value) {
        return DecimalParser.findNumberEnd(value.bytes, value.from, value.to) == value.to;
    }

    /** Returns whether {@code value} is text of the form digits, e, digits, which hexadecimal identifiers can have. */
    public static boolean hasBareExponent(FieldValue value) {
        int index = ByteScanner.skipDigits(value.bytes, value.from, value.to);
        return value.syntax != FieldValue.Syntax.NUMBER
                && index > value.from
                && index + 1 < value.to
                && (value.bytes[index] | 0x20) == 'e'
                && ByteScanner.skipDigits(value.bytes, index + 1, value.to) == value.to;
    }

    /** Returns whether {@code value}, like 15e76802, is far likelier an identifier than the overflowing number that it spells. */
    public static boolean isExponentLikeCode(FieldValue value) {
        return value.to - value.from >= MIN_CODE_LENGTH
                && hasBareExponent(value)
                && DecimalParser.parse(value.bytes, value.from, value.to) > SampleBuilder.MAX_MAGNITUDE;
    }

    /** Returns {@code text} in Unicode normalization form C, with no-break spaces as spaces, and without outer spaces. */
    static String normalizeCategory(String text) {
        return Normalizer.normalize(text, Normalizer.Form.NFC)
                .replace('\u00a0', ' ')
                .trim();
    }

    static String quote(FieldValue value) {
        return ByteScanner.quote(value.bytes, value.from, value.to);
    }
}

package io.mcgd.typing;

import io.mcgd.base.WireNamed;
import io.mcgd.data.DateOrder;
import io.mcgd.data.FieldType;
import io.mcgd.data.FieldValue;
import io.mcgd.decode.CalendarFeatures;
import io.mcgd.decode.DecimalParser;
import io.mcgd.decode.Quantity;
import io.mcgd.decode.WordTokenizer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What one value suggests about the type of its field. */
enum ValueShape implements WireNamed {
    /** A number with a fraction. */
    FRACTION("fraction"),
    /** An integer that is too short to be a time or part of a series of codes. */
    SHORT_INTEGER("short-integer"),
    LONG_INTEGER("long-integer"),
    /** An integer that its field's name or its leading zeros mark as an identifier. */
    IDENTIFIER("identifier"),
    /** Hexadecimal digits that are not a plain integer. */
    CODE("code"),
    /** A number with a currency symbol, or in full-width digits. */
    AMOUNT("amount"),
    /** A number with separators, letters or a percent sign, which may also be a category, such as 4G. */
    QUANTITY("quantity"),
    TIME("time"),
    DELIMITED("delimited"),
    SENTENCE("sentence"),
    OTHER("other");

    private static final int MAX_SHORT_INTEGER_LENGTH = 3;
    private static final int MIN_SENTENCE_WORDS = 4;
    private static final int UNSPACED_CHARACTERS_PER_WORD = 2;
    private static final Pattern ZERO_PADDED_INTEGER = Pattern.compile("(?!0+$)0\\d{4,}");
    private static final Pattern HEXADECIMAL_CODE = Pattern.compile("(?=.*\\d)(?=.*\\D)\\p{XDigit}{6,128}");
    private static final Pattern SPACED_WORD = Pattern.compile("[^\\s\\u00a0]+");

    private final String wireName;

    ValueShape(String wireName) {
        this.wireName = wireName;
    }

    /** @param quantity {@code value} as a quantity, if it is one */
    static ValueShape of(FieldValue value, @Nullable Quantity quantity, NameHints hints) {
        String text = value.getText();
        if (value.syntax != FieldValue.Syntax.NUMBER
                && HEXADECIMAL_CODE.matcher(text).matches()) {
            return CODE;
        }
        double number = DecimalParser.parseOrNaN(value.bytes, value.from, value.to);
        if (!Double.isNaN(number)) {
            return ofNumber(number, text, hints);
        }
        if (CalendarFeatures.parseTime(text, DateOrder.UNKNOWN) != null) {
            return TIME;
        }
        if (quantity != null) {
            return quantity.hasCurrencySymbol()
                            || (quantity.unit().isEmpty() && !quantity.digits().equals(text))
                    ? AMOUNT
                    : QUANTITY;
        }
        long wordCount =
                SPACED_WORD.matcher(text).results().limit(MIN_SENTENCE_WORDS).count()
                        + text.codePoints().filter(WordTokenizer::isUnspaced).count() / UNSPACED_CHARACTERS_PER_WORD;
        if (text.indexOf(FieldType.DelimitedSet.SEPARATOR) >= 0 && !text.contains(" | ")) {
            return DELIMITED;
        }
        return wordCount >= MIN_SENTENCE_WORDS ? SENTENCE : OTHER;
    }

    private static ValueShape ofNumber(double number, String text, NameHints hints) {
        if (hints.indicatesTime(number)) {
            return TIME;
        }
        if (number % 1 != 0) {
            return FRACTION;
        }
        if (hints.isIdentifier() || ZERO_PADDED_INTEGER.matcher(text).matches()) {
            return IDENTIFIER;
        }
        return text.length() <= MAX_SHORT_INTEGER_LENGTH ? SHORT_INTEGER : LONG_INTEGER;
    }

    boolean isNumber() {
        return this == FRACTION || this == SHORT_INTEGER || this == LONG_INTEGER || this == IDENTIFIER;
    }

    @Override
    public String getWireName() {
        return wireName;
    }
}

package io.mcgd.data;

import java.math.BigDecimal;
import java.util.regex.Pattern;

/** Maps numerically equal labels and categories, such as 1, 1. and 1.0, to the same string. */
public final class NumericCanonicalizer {
    private static final Pattern DECIMAL =
            Pattern.compile("[+-]?(\\d{1,40}(\\.\\d{0,40})?|\\.\\d{1,40})([eE][+-]?\\d{1,2})?");

    private NumericCanonicalizer() {}

    /** Returns a number in plain decimal notation without redundant zeros, and any other text unchanged. */
    public static String canonicalize(String text) {
        if (text.isEmpty() || text.charAt(0) > '9' || !DECIMAL.matcher(text).matches()) {
            return text;
        }
        return new BigDecimal(text).stripTrailingZeros().toPlainString();
    }
}

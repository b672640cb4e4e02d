package io.mcgd.decode;

import java.util.regex.Pattern;

/**
 * The decimal separator of a CSV file or a field. Normalizes numbers that have a decimal comma, thousands separators or a
 * nonstandard minus sign.
 */
public enum DecimalSeparator {
    POINT,
    COMMA,
    /** The first rows do not determine the separator, so it is inferred for each cell. */
    UNKNOWN;

    /**
     * Apostrophes and spaces. Cells are UTF-8 decoded as Latin-1, so the typographic variants span several characters.
     */
    private static final String UNAMBIGUOUS_GROUP_SEPARATORS = "[ ']|\\xc2\\xa0|\\xe2\\x80[\\xaf\\x89\\x99]";

    private static final Pattern DECIMAL_POINT_NUMBER = compileNumberPattern(",", "\\.");
    private static final Pattern DECIMAL_COMMA_NUMBER = compileNumberPattern("\\.", ",");
    private static final Pattern NON_NUMERIC_CHARACTER = Pattern.compile("[^-+.\\deE]");
    /** The Unicode minus sign, and the two accounting notations: parentheses and a trailing minus. */
    private static final Pattern NONSTANDARD_NEGATIVE =
            Pattern.compile("\\xe2\\x88\\x92(\\d.*)|\\((\\d.*)\\)|(\\d.*)-");

    private static final int MAX_NUMBER_LENGTH = 64;

    private static Pattern compileNumberPattern(String groupSeparator, String decimalSeparator) {
        return Pattern.compile("[+-]?(?:\\d+|[1-9]\\d{0,2}(?:(?:" + groupSeparator + "|" + UNAMBIGUOUS_GROUP_SEPARATORS
                + ")\\d{3})+)(?:" + decimalSeparator + "\\d+)?(?:[eE][+-]?\\d+)?");
    }

    /** Returns the only separator with which {@code cell} is a valid number, or {@link #UNKNOWN}. */
    public static DecimalSeparator inferFromCell(String cell) {
        boolean matchesPoint = matches(DECIMAL_POINT_NUMBER, cell);
        return matchesPoint == matches(DECIMAL_COMMA_NUMBER, cell) ? UNKNOWN : matchesPoint ? POINT : COMMA;
    }

    /** Returns whether {@code cell}, like 1,234, is a valid but different number with each separator. */
    public static boolean hasAmbiguousComma(String cell) {
        return cell.contains(",") && matches(DECIMAL_POINT_NUMBER, cell) && matches(DECIMAL_COMMA_NUMBER, cell);
    }

    /** A fast precheck that avoids regular expression matching for most text. */
    public static boolean mayBeNumber(byte[] bytes, int from, int to) {
        return from < to
                && to - from <= MAX_NUMBER_LENGTH
                && bytes[from] <= '9'
                && bytes[to - 1] <= '9'
                && ByteScanner.find(bytes, from + 1, to, ':') == to;
    }

    /** Returns {@code cell} in plain decimal notation if it is a number, otherwise unchanged. */
    public String normalizeNumber(String cell) {
        String text = cell.strip();
        if (text.startsWith("(") || text.endsWith("-") || text.startsWith("\342")) {
            text = NONSTANDARD_NEGATIVE.matcher(text).replaceFirst("-$1$2$3");
        }
        if ((this == COMMA && matches(DECIMAL_COMMA_NUMBER, text))
                || (this == UNKNOWN && inferFromCell(text) == COMMA)) {
            return NON_NUMERIC_CHARACTER
                    .matcher(text.replace(".", "").replace(',', '.'))
                    .replaceAll("");
        }
        return matches(DECIMAL_POINT_NUMBER, text)
                ? NON_NUMERIC_CHARACTER.matcher(text).replaceAll("")
                : cell;
    }

    private static boolean matches(Pattern pattern, String cell) {
        return cell.length() <= MAX_NUMBER_LENGTH && pattern.matcher(cell).matches();
    }
}

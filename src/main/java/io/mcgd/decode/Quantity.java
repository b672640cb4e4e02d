package io.mcgd.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.mcgd.data.FieldValue;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A number that is written with a currency, a unit, thousands separators, a decimal comma or full-width digits.
 *
 * @param digits the signed number without its unit, with its separators
 * @param unit empty if there is none
 */
public record Quantity(String digits, String unit) {
    private static final int MAX_BYTES = 96;
    private static final Set<String> MULTIPLIERS = Set.of("k", "K", "m", "M", "MM", "B", "bn");
    private static final String CURRENCY = "[A-Z]{0,2}\\p{Sc}";
    private static final Pattern SYMBOL = Pattern.compile("%|" + CURRENCY);
    private static final Pattern QUANTITY = Pattern.compile("(?<sign>[-+]?)(?:(?<prefix>" + CURRENCY
            + "|[A-Z]{3}(?= )) ?)?" + "(?<digits>[-+]?[0-9.](?:[0-9.,' ]*[0-9])?(?:[eE][-+][0-9]+)?) ?(?<suffix>%|"
            + CURRENCY + "|[\\p{L}°][\\p{L}°/²³]{0,7})?");

    /** Returns null if {@code value} is not a quantity with either decimal separator. */
    public static @Nullable Quantity parse(FieldValue value) {
        if (value.to - value.from > MAX_BYTES) {
            return null;
        }
        String text = toAscii(value.getText()).strip();
        boolean isParenthesized = text.startsWith("(") && text.endsWith(")");
        Matcher matcher = QUANTITY.matcher(isParenthesized ? "-" + text.substring(1, text.length() - 1) : text);
        if (!matcher.matches() || (matcher.group("prefix") != null && matcher.group("suffix") != null)) {
            return null;
        }
        Quantity quantity = new Quantity(
                matcher.group("sign") + matcher.group("digits"),
                requireNonNullElse(matcher.group("prefix"), requireNonNullElse(matcher.group("suffix"), "")));
        return Double.isNaN(quantity.toNumber("")) ? null : quantity;
    }

    /** Replaces full-width characters, typographic spaces and apostrophes, and the minus sign. */
    private static String toAscii(String text) {
        char[] characters = text.toCharArray();
        for (int i = 0; i < characters.length; i++) {
            char character = characters[i];
            characters[i] = switch (character) {
                case '\u2212' -> '-';
                case '\u2019' -> '\'';
                case '\u00a0', '\u2009', '\u202f', '\u3000' -> ' ';
                default ->
                    character >= '\uff01' && character <= '\uff5e' ? (char) (character - '\uff01' + '!') : character;
            };
        }
        return new String(characters);
    }

    /** Returns whether the unit is a currency symbol or a percent sign, which a category's name rarely has. */
    public boolean hasSymbol() {
        return isSymbol(unit);
    }

    public static boolean isSymbol(String unit) {
        return SYMBOL.matcher(unit).matches();
    }

    public boolean hasCurrencySymbol() {
        return hasSymbol() && !unit.equals("%");
    }

    /** Returns whether the unit, like that of 1.2k, may be a multiplier. */
    public static boolean isMultiplier(String unit) {
        return MULTIPLIERS.contains(unit);
    }

    /** Returns the only decimal separator with which the digits are a number; empty if both are possible. */
    public String inferDecimalSeparator() {
        return switch (DecimalSeparator.inferFromCell(digits)) {
            case POINT -> ".";
            case COMMA -> ",";
            case UNKNOWN -> "";
        };
    }

    /** Returns NaN if the digits are not a number with {@code decimalSeparator}, which is empty if it is unknown. */
    public double toNumber(String decimalSeparator) {
        DecimalSeparator separator = switch (decimalSeparator) {
            case "." -> DecimalSeparator.POINT;
            case "," -> DecimalSeparator.COMMA;
            default -> DecimalSeparator.UNKNOWN;
        };
        byte[] bytes = separator.normalizeNumber(digits).getBytes(UTF_8);
        return DecimalParser.parseOrNaN(bytes, 0, bytes.length);
    }
}

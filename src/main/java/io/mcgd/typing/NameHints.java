package io.mcgd.typing;

import io.mcgd.data.NumericTimeFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the last segment of a field's name suggests about its numbers. */
record NameHints(
        boolean isTime,
        boolean isDate,
        boolean isIdentifier,
        @Nullable NumericTimeFormat epochUnit) {
    private static final Pattern WORD_BOUNDARY = Pattern.compile("[^\\p{Alnum}]+|(?<=\\p{Lower})(?=\\p{Upper})");
    private static final Pattern TIME_WORD =
            Pattern.compile(".*(time|stamp|epoch).*|t|ts|at|on|when|unix|utc|created|updated|modified");
    private static final Pattern DATE_WORD =
            Pattern.compile("(birth|start|end|order|ship|trade|due)?dates?|date(time|key)|dt|day");
    private static final Set<String> IDENTIFIER_WORDS =
            Set.of("id", "ids", "zip", "zipcode", "postcode", "code", "sku");
    private static final Map<String, NumericTimeFormat> EPOCH_UNITS = Map.of(
            "ms",
            NumericTimeFormat.EPOCH_MILLIS,
            "us",
            NumericTimeFormat.EPOCH_MICROS,
            "ns",
            NumericTimeFormat.EPOCH_NANOS);

    static NameHints of(String fieldName) {
        List<String> words = WORD_BOUNDARY
                .splitAsStream(fieldName.substring(fieldName.lastIndexOf('.') + 1))
                .map(word -> word.toLowerCase(Locale.ROOT))
                .toList();
        String lastWord = words.isEmpty() ? "" : words.getLast();
        // As in sales_to_date and lines_of_code, the last word may only qualify a quantity.
        boolean isQualifier = words.size() > 2 && Set.of("to", "of", "per").contains(words.get(words.size() - 2));
        boolean isDate = !isQualifier && words.stream().anyMatch(DATE_WORD.asMatchPredicate());
        return new NameHints(
                isDate || words.stream().anyMatch(TIME_WORD.asMatchPredicate()),
                isDate && (words.size() == 1 || !lastWord.equals("day")),
                !isQualifier && IDENTIFIER_WORDS.contains(lastWord),
                EPOCH_UNITS.get(lastWord));
    }

    /** Returns whether {@code number} is a time in a field of this name. 1.7e9 in {@code time_ns} is a duration. */
    boolean indicatesTime(double number) {
        NumericTimeFormat format = NumericTimeFormat.detect(number);
        if (format == null) {
            return false;
        }
        return switch (format) {
            case SERIAL_DATE, COMPACT_DATE -> isDate;
            case EPOCH_SECONDS, EPOCH_MILLIS, EPOCH_MICROS, EPOCH_NANOS ->
                isTime && (epochUnit == null || epochUnit == format);
        };
    }
}

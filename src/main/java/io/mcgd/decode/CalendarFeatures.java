package io.mcgd.decode;

import io.mcgd.data.DateOrder;
import io.mcgd.data.NumericTimeFormat;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The periodic components of a date or timestamp, in the time zone in which it is written. Each may be {@link #UNKNOWN}.
 *
 * @param hour 0 to 23
 * @param weekday 1 for Monday to 7 for Sunday
 */
public record CalendarFeatures(int hour, int weekday, int month) {
    static final int UNKNOWN = -1;

    private static final int MIN_LENGTH = "1.2.2024".length();
    private static final int MAX_LENGTH = 80;
    private static final int SECONDS_PER_HOUR = 3600;
    private static final double MAX_EPOCH_SECONDS = 1e11;
    /** A smaller two-digit year is in the 21st century, as in POSIX strptime. */
    private static final int CENTURY_PIVOT = 69;

    private static final List<String> MONTHS = List.of(
            "january",
            "february",
            "march",
            "april",
            "may",
            "june",
            "july",
            "august",
            "september",
            "october",
            "november",
            "december");

    private static final String TIME_OF_DAY =
            "(?<hour>[01]?\\d|2[0-3]):[0-5]\\d(?::[0-6]\\d(?:[.,]\\d+)?)? ?(?<half>[AP]M)?";
    private static final String ZONE = "(?:Z|UTC|[+-]\\d\\d(?::?\\d\\d)?)?(?:\\[[\\w/+-]+])?";
    private static final String YEAR_FIRST =
            "(?<year>\\d{4})(?<separator>[-/])(?<month>\\d\\d?)\\k<separator>(?<day>\\d\\d?)";
    private static final String DOTTED = "(?<day>\\d\\d?)\\.(?<month>\\d\\d?)\\.(?<year>[12]\\d{3})";

    /** ISO 8601 and the unambiguous spreadsheet formats, which are dates in a field without a type too. */
    private static final List<Pattern> UNAMBIGUOUS_PATTERNS = compilePatterns(
            "(?:[T ]" + TIME_OF_DAY + ZONE + ")?",
            YEAR_FIRST,
            DOTTED,
            "(?<day>\\d\\d?)[ -](?<month>[a-z]{3})[ -](?<year>\\d{4})");

    private static final String LENIENT_TIME = "(?:(?:T|,? |:)" + TIME_OF_DAY + " ?(?:[A-Z]{3,4})?" + ZONE + ")?";
    private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?";
    private static final List<Pattern> TIME_FIELD_PATTERNS = compilePatterns(
            LENIENT_TIME,
            YEAR_FIRST,
            DOTTED,
            WEEKDAY + "(?<day>\\d\\d?)[ /-](?<month>[a-z]{3,9})[ /-](?<year>\\d{4}|\\d\\d)",
            WEEKDAY + "(?<month>[a-z]{3,9})\\.? (?<day>\\d\\d?),? (?<year>\\d{4})");
    private static final Pattern AMBIGUOUS_PATTERN = compilePatterns(
                    LENIENT_TIME,
                    "(?<first>\\d\\d?)(?<separator>[-/])(?<second>\\d\\d?)\\k<separator>(?<year>[12]\\d{3}|(?<=/)\\d\\d)")
            .getFirst();
    private static final Pattern TIME_OF_DAY_PATTERN =
            compilePatterns(ZONE, TIME_OF_DAY).getFirst();

    private static List<Pattern> compilePatterns(String suffix, String... prefixes) {
        return Stream.of(prefixes)
                .map(prefix -> Pattern.compile(prefix + suffix, Pattern.CASE_INSENSITIVE))
                .toList();
    }

    /** Parses the range as an unambiguous date or timestamp; returns null for any other text. */
    public static @Nullable CalendarFeatures parse(byte[] bytes, int from, int to) {
        return to - from < MIN_LENGTH || to - from > MAX_LENGTH || !hasDatePrefix(bytes, from, to)
                ? null
                : parse(UNAMBIGUOUS_PATTERNS, ByteScanner.decodeUtf8(bytes, from, to));
    }

    /** A fast precheck that avoids regular expression matching for hexadecimal identifiers and most other text. */
    private static boolean hasDatePrefix(byte[] bytes, int from, int to) {
        int end = ByteScanner.skipDigits(bytes, from, to);
        return end > from && end <= from + 4 && bytes[end] < '0';
    }

    private static @Nullable CalendarFeatures parse(List<Pattern> patterns, String text) {
        for (Pattern pattern : patterns) {
            Matcher matcher = pattern.matcher(text);
            if (matcher.matches()) {
                return of(matcher, matcher.group("day"), matcher.group("month"));
            }
        }
        return null;
    }

    /**
     * Parses a value of a time field, which may have more forms than {@link #parse} accepts. If {@code order} is unknown and
     * the value does not show it, only the hour is known. Returns null if {@code text} is not a time in that order.
     */
    public static @Nullable CalendarFeatures parseTime(String text, DateOrder order) {
        if (text.length() > MAX_LENGTH) {
            return null;
        }
        Matcher matcher = AMBIGUOUS_PATTERN.matcher(text);
        if (matcher.matches()) {
            CalendarFeatures dayFirst = of(matcher, matcher.group("first"), matcher.group("second"));
            CalendarFeatures monthFirst = of(matcher, matcher.group("second"), matcher.group("first"));
            return switch (order) {
                case DAY_FIRST -> dayFirst;
                case MONTH_FIRST -> monthFirst;
                case UNKNOWN ->
                    dayFirst == null
                            ? monthFirst
                            : monthFirst == null || monthFirst.equals(dayFirst)
                                    ? dayFirst
                                    : new CalendarFeatures(dayFirst.hour, UNKNOWN, UNKNOWN);
            };
        }
        matcher = TIME_OF_DAY_PATTERN.matcher(text);
        return matcher.matches()
                ? new CalendarFeatures(parseHour(matcher), UNKNOWN, UNKNOWN)
                : parse(TIME_FIELD_PATTERNS, text);
    }

    /** Returns the order that {@code text} shows, which may be unknown; null unless it is a date such as 01/02/2024. */
    public static @Nullable DateOrder inferOrder(String text) {
        if (text.length() > MAX_LENGTH || !AMBIGUOUS_PATTERN.matcher(text).matches()) {
            return null;
        }
        boolean isDayFirst = parseTime(text, DateOrder.DAY_FIRST) != null;
        boolean isMonthFirst = parseTime(text, DateOrder.MONTH_FIRST) != null;
        if (isDayFirst == isMonthFirst) {
            return isDayFirst ? DateOrder.UNKNOWN : null;
        }
        return isDayFirst ? DateOrder.DAY_FIRST : DateOrder.MONTH_FIRST;
    }

    /** Returns the components in UTC; null if {@code value} is not a valid time, or is the common placeholder 0 or below. */
    static @Nullable CalendarFeatures of(double value, NumericTimeFormat format) {
        double epochSeconds = value > 0 ? format.toEpochSeconds(value) : Double.NaN;
        if (!(Math.abs(epochSeconds) < MAX_EPOCH_SECONDS)) {
            return null;
        }
        long epochHours = (long) Math.floor(epochSeconds / SECONDS_PER_HOUR);
        LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(epochHours, 24));
        return new CalendarFeatures(
                format.hasTimeOfDay(value) ? Math.floorMod(epochHours, 24) : UNKNOWN,
                date.getDayOfWeek().getValue(),
                date.getMonthValue());
    }

    private static @Nullable CalendarFeatures of(Matcher matcher, String dayText, String monthText) {
        int month = parseMonth(monthText);
        if (month < 1 || month > MONTHS.size()) {
            return null;
        }
        int year = Integer.parseInt(matcher.group("year"));
        int century = matcher.group("year").length() > 2 ? 0 : year < CENTURY_PIVOT ? 2000 : 1900;
        YearMonth yearMonth = YearMonth.of(century + year, month);
        int day = Integer.parseInt(dayText);
        return yearMonth.isValidDay(day)
                ? new CalendarFeatures(
                        parseHour(matcher), yearMonth.atDay(day).getDayOfWeek().getValue(), month)
                : null;
    }

    /** Parses a number, or at least three letters of an English name. Returns 0 for any other name. */
    private static int parseMonth(String text) {
        if (text.length() < 3) {
            return Integer.parseInt(text);
        }
        String prefix = text.toLowerCase(Locale.ROOT);
        return 1
                + IntStream.range(0, MONTHS.size())
                        .filter(index -> MONTHS.get(index).startsWith(prefix))
                        .findFirst()
                        .orElse(-1);
    }

    private static int parseHour(Matcher matcher) {
        String hour = matcher.group("hour");
        String meridiem = matcher.group("half");
        if (hour == null) {
            return UNKNOWN;
        }
        return meridiem == null
                ? Integer.parseInt(hour)
                : Integer.parseInt(hour) % 12 + (meridiem.equalsIgnoreCase("PM") ? 12 : 0);
    }
}

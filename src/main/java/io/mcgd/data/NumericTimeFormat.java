package io.mcgd.data;

import io.mcgd.base.WireNamed;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** A way to write a time as one number. Their ranges for the years 1990 to 2099 are disjoint, so a value identifies its format. */
public enum NumericTimeFormat implements WireNamed {
    /** Days since 30 December 1899, as spreadsheets count them. */
    SERIAL_DATE("serial-date", 32_874, 73_051),
    COMPACT_DATE("yyyymmdd", 19_900_101, 21_000_101),
    EPOCH_SECONDS("epoch-s", 631_152_000, 4_102_444_800.0),
    EPOCH_MILLIS("epoch-ms", 631_152_000e3, 4_102_444_800e3),
    EPOCH_MICROS("epoch-us", 631_152_000e6, 4_102_444_800e6),
    EPOCH_NANOS("epoch-ns", 631_152_000e9, 4_102_444_800e9);

    private static final NumericTimeFormat[] ALL = values();
    private static final double SECONDS_PER_DAY = 86_400;
    private static final double SERIAL_DATE_OF_EPOCH = 25_569;

    private final String wireName;
    private final double min;
    private final double max;

    NumericTimeFormat(String wireName, double min, double max) {
        this.wireName = wireName;
        this.min = min;
        this.max = max;
    }

    /** Returns the format in which {@code value} is a time from 1990 to 2099, or null. */
    public static @Nullable NumericTimeFormat detect(double value) {
        for (NumericTimeFormat format : ALL) {
            if (value >= format.min && value < format.max && !Double.isNaN(format.toEpochSeconds(value))) {
                return format;
            }
        }
        return null;
    }

    /** Returns NaN if {@code value} is not a valid date. */
    public double toEpochSeconds(double value) {
        return switch (this) {
            // A day's fraction is inexact, so round it to the second.
            case SERIAL_DATE -> Math.rint((value - SERIAL_DATE_OF_EPOCH) * SECONDS_PER_DAY);
            case COMPACT_DATE -> parseCompactDate(value);
            case EPOCH_SECONDS, EPOCH_MILLIS, EPOCH_MICROS, EPOCH_NANOS -> value / Math.rint(min / EPOCH_SECONDS.min);
        };
    }

    private static double parseCompactDate(double value) {
        int digits = (int) value;
        int month = digits / 100 % 100;
        int day = digits % 100;
        if (digits != value || month < 1 || month > 12 || day < 1) {
            return Double.NaN;
        }
        LocalDate firstDay = LocalDate.of(digits / 10_000, month, 1);
        return day > firstDay.lengthOfMonth()
                ? Double.NaN
                : (double) (firstDay.toEpochDay() + day - 1) * SECONDS_PER_DAY;
    }

    /** Returns whether {@code value} has a time of day as well as a date. */
    public boolean hasTimeOfDay(double value) {
        return this == SERIAL_DATE ? value % 1 != 0 : this != COMPACT_DATE;
    }

    @Override
    public String getWireName() {
        return wireName;
    }
}

package io.mcgd.decode;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Converts the logical types of Kafka Connect and Debezium to decimal or ISO 8601 text. Both name a type in its schema. */
public final class ConnectLogicalTypes {
    public static final String DECIMAL = "org.apache.kafka.connect.data.Decimal";
    /** A struct of {@code scale} and {@code value}. */
    public static final String VARIABLE_SCALE_DECIMAL = "io.debezium.data.VariableScaleDecimal";

    private static final int MAX_DECIMAL_BYTES = 64;

    private ConnectLogicalTypes() {}

    /** Returns the formatter of the integers of a date or time type; null for any other type. */
    public static @Nullable LongFunction<String> findTimeFormatter(String typeName) {
        return switch (typeName) {
            case "org.apache.kafka.connect.data.Date", "io.debezium.time.Date" -> days -> formatDate(days);
            case "org.apache.kafka.connect.data.Timestamp", "io.debezium.time.Timestamp" ->
                count -> formatInstant(count, ChronoUnit.MILLIS);
            case "io.debezium.time.MicroTimestamp" -> count -> formatInstant(count, ChronoUnit.MICROS);
            case "io.debezium.time.NanoTimestamp" -> count -> formatInstant(count, ChronoUnit.NANOS);
            case "org.apache.kafka.connect.data.Time", "io.debezium.time.Time" ->
                count -> formatTimeOfDay(count, ChronoUnit.MILLIS);
            case "io.debezium.time.MicroTime" -> count -> formatTimeOfDay(count, ChronoUnit.MICROS);
            case "io.debezium.time.NanoTime" -> count -> formatTimeOfDay(count, ChronoUnit.NANOS);
            default -> null;
        };
    }

    public static String formatDate(long epochDay) {
        return LocalDate.ofEpochDay(Math.clamp(epochDay, Integer.MIN_VALUE, Integer.MAX_VALUE))
                .toString();
    }

    public static String formatInstant(long count, ChronoUnit unit) {
        return Instant.EPOCH.plus(count, unit).toString();
    }

    public static String formatTimeOfDay(long count, ChronoUnit unit) {
        return LocalTime.MIDNIGHT.plus(count, unit).toString();
    }

    /** Formats the big-endian two's complement integer in {@code bytes[0, length)}; null if it is empty or too long. */
    public static @Nullable String formatDecimal(byte[] bytes, int length, int scale) {
        return length > 0 && length <= MAX_DECIMAL_BYTES
                ? new BigDecimal(new BigInteger(bytes, 0, length), scale).toString()
                : null;
    }
}

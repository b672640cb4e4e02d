package io.mcgd.format.avro;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.mcgd.decode.ConnectLogicalTypes;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.function.LongFunction;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Formats the Avro values that have no JSON type, so that an Avro file and its JSON conversion decode identically. With
 * {@code --typing value}, only dates, timestamps and fixed-scale decimals are converted.
 */
final class AvroLogicalTypeFormatter {
    /** The property in which Kafka Connect's Avro converter keeps the name of a logical type. */
    private static final String CONNECT_NAME = "connect.name";

    private AvroLogicalTypeFormatter() {}

    /** Formats a date or a time as ISO 8601 text in UTC; returns null for any other integer. */
    static @Nullable String formatTemporal(Schema schema, long value, boolean hasFieldTyping) {
        LogicalType type = schema.getLogicalType();
        if (type == null) {
            LongFunction<String> formatter = hasFieldTyping && schema.hasProps()
                    ? ConnectLogicalTypes.findTimeFormatter(requireNonNullElse(schema.getProp(CONNECT_NAME), ""))
                    : null;
            return formatter == null ? null : formatter.apply(value);
        }
        return switch (type.getName()) {
            case "date" -> ConnectLogicalTypes.formatDate(value);
            case "timestamp-millis", "local-timestamp-millis" ->
                ConnectLogicalTypes.formatInstant(value, ChronoUnit.MILLIS);
            case "timestamp-micros", "local-timestamp-micros" ->
                ConnectLogicalTypes.formatInstant(value, ChronoUnit.MICROS);
            case "timestamp-nanos", "local-timestamp-nanos" ->
                ConnectLogicalTypes.formatInstant(value, ChronoUnit.NANOS);
            case "time-millis" -> hasFieldTyping ? ConnectLogicalTypes.formatTimeOfDay(value, ChronoUnit.MILLIS) : null;
            case "time-micros" -> hasFieldTyping ? ConnectLogicalTypes.formatTimeOfDay(value, ChronoUnit.MICROS) : null;
            default -> null;
        };
    }

    static boolean isDecimal(Schema schema) {
        return schema.getLogicalType() instanceof LogicalTypes.Decimal
                || schema.getLogicalType() instanceof LogicalTypes.BigDecimal;
    }

    /** Returns whether {@code record} is Debezium's decimal of an int scale and the bytes of an unscaled value. */
    static boolean isVariableScaleDecimal(Schema record) {
        List<Schema.Field> members = record.getFields();
        return members.size() == 2
                && record.getFullName().equals(ConnectLogicalTypes.VARIABLE_SCALE_DECIMAL)
                && members.get(0).schema().getType() == Schema.Type.INT
                && members.get(1).schema().getType() == Schema.Type.BYTES;
    }

    /** Formats a decimal as its digits, and any other bytes as hexadecimal. */
    static String formatBinary(Schema schema, byte[] bytes, int length, boolean hasFieldTyping) {
        if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
            return formatDecimal(bytes, length, decimal.getScale());
        }
        if (hasFieldTyping && schema.getLogicalType() instanceof LogicalTypes.BigDecimal) {
            return formatBigDecimal(bytes, length);
        }
        return formatHexadecimal(bytes, length);
    }

    /** The bytes hold the Avro encodings of the unscaled value, as bytes, and of the scale. */
    private static String formatBigDecimal(byte[] bytes, int length) {
        BinaryDecoder in = DecoderFactory.get().binaryDecoder(bytes, 0, length, null);
        try {
            byte[] unscaled = new byte[Math.clamp(in.readLong(), 0, length)];
            in.readFixed(unscaled);
            return formatDecimal(unscaled, unscaled.length, in.readInt());
        } catch (IOException e) {
            return formatHexadecimal(bytes, length);
        }
    }

    static String formatDecimal(byte[] bytes, int length, int scale) {
        return requireNonNullElseGet(
                ConnectLogicalTypes.formatDecimal(bytes, length, scale), () -> formatHexadecimal(bytes, length));
    }

    private static String formatHexadecimal(byte[] bytes, int length) {
        return "0x" + HexFormat.of().formatHex(bytes, 0, length);
    }
}

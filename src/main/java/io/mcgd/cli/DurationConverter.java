package io.mcgd.cli;

import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Parses durations such as {@code 100ms}, {@code 1.5s} and {@code 5m}. {@link Main} registers it for every option. */
final class DurationConverter implements ITypeConverter<Duration> {
    private static final Pattern DURATION_PATTERN = Pattern.compile("(\\d+(?:\\.\\d+)?) ?([a-z]+)");
    private static final Map<String, Duration> UNITS = Map.of(
            "ms", Duration.ofMillis(1),
            "s", Duration.ofSeconds(1),
            "m", Duration.ofMinutes(1),
            "h", Duration.ofHours(1),
            "d", Duration.ofDays(1));

    @Override
    public Duration convert(String text) {
        Matcher matcher = DURATION_PATTERN.matcher(text.strip());
        Duration unit = matcher.matches() ? UNITS.get(matcher.group(2)) : null;
        if (unit == null) {
            throw new TypeConversionException("'" + text + "' is not a duration such as 100ms, 30s, 5m or 2h");
        }
        double nanos = Double.parseDouble(matcher.group(1)) * (double) unit.toNanos();
        // Limit to half the range of long, so that a caller can add the duration to System.nanoTime().
        if (nanos > 0x1p62) {
            throw new TypeConversionException("'" + text + "' is too long a duration");
        }
        return Duration.ofNanos(Math.round(nanos));
    }
}

package io.mcgd.config;

import static io.mcgd.base.InputException.require;

import io.mcgd.base.InputException;
import io.mcgd.base.WireNamed;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.DoublePredicate;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Converts the values of an option from and to text. The text is the same on the command line and in stored settings.
 *
 * @param parser takes the option as the user writes it, for error messages, and the text
 */
public record OptionType<T>(Arity arity, BiFunction<String, String, T> parser, Function<T, String> formatter) {
    public enum Arity {
        /** Takes no value on the command line. Its text is {@code true} or {@code false}. */
        FLAG,
        SINGLE,
        /** Comma-separated values. */
        LIST
    }

    public static final OptionType<Boolean> FLAG =
            new OptionType<>(Arity.FLAG, (_, text) -> Boolean.valueOf(text), String::valueOf);
    public static final OptionType<String> TEXT =
            new OptionType<>(Arity.SINGLE, (_, text) -> text, Function.identity());
    public static final OptionType<String> KEYWORD =
            new OptionType<>(Arity.SINGLE, (_, text) -> text.toLowerCase(Locale.ROOT), Function.identity());
    public static final OptionType<Double> POSITIVE =
            ofDouble(value -> value > 0 && Double.isFinite(value), "finite and above 0");
    public static final OptionType<Double> NON_NEGATIVE =
            ofDouble(value -> value >= 0 && Double.isFinite(value), "finite and not negative");
    public static final OptionType<Double> FRACTION = ofDouble(value -> value >= 0 && value <= 1, "from 0 to 1");

    /**
     * Returns the type of a real number.
     *
     * @param requirement describes {@code isValid}, and follows "must be" in the error message
     */
    public static OptionType<Double> ofDouble(DoublePredicate isValid, String requirement) {
        return new OptionType<>(
                Arity.SINGLE,
                (option, text) -> {
                    double value;
                    try {
                        value = Double.parseDouble(text);
                    } catch (NumberFormatException e) {
                        throw new InputException(option + " must be a number, not '" + text + "'.", e);
                    }
                    require(isValid.test(value), "%s must be %s, not %s.", option, requirement, text);
                    return value;
                },
                String::valueOf);
    }

    public static OptionType<Integer> ofInt(int min, int max) {
        return new OptionType<>(
                Arity.SINGLE, (option, text) -> (int) parseLong(option, text, min, max), String::valueOf);
    }

    public static OptionType<Long> ofLong(long min) {
        return new OptionType<>(
                Arity.SINGLE, (option, text) -> parseLong(option, text, min, Long.MAX_VALUE), String::valueOf);
    }

    public static <T extends WireNamed> OptionType<T> ofChoice(List<T> choices) {
        return new OptionType<>(
                Arity.SINGLE,
                (option, text) -> WireNamed.parse(choices, text.toLowerCase(Locale.ROOT), option),
                WireNamed::getWireName);
    }

    public OptionType<List<T>> toListType() {
        return new OptionType<>(
                Arity.LIST,
                (option, text) -> Stream.of(text.split(","))
                        .map(item -> parser.apply(option, item.strip()))
                        .toList(),
                items -> items.stream().map(formatter).collect(Collectors.joining(",")));
    }

    private static long parseLong(String option, String text, long min, long max) {
        require(
                text.matches("[+-]?\\d{1,18}"),
                "%s must be a whole number of at most 18 digits, not '%s'.",
                option,
                text);
        long value = Long.parseLong(text);
        require(value >= min, "%s must be at least %d, not %d.", option, min, value);
        require(value <= max, "%s must be at most %d, not %d.", option, max, value);
        return value;
    }
}

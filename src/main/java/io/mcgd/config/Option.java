package io.mcgd.config;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A row of the option table: an option of {@code train} that affects the model and is stored with it.
 *
 * @param name without the leading dashes; also the key in job files and in stored settings
 * @param valueLabel names the value in the help text
 * @param defaultValue computes the default from the other options; null where the option is unset by default
 * @param isStructural whether the option determines the meaning or the position of weights, so that {@code --init}
 *     cannot change it
 */
public record Option<T>(
        String name,
        String valueLabel,
        OptionType<T> type,
        OptionGroup group,
        String description,
        Function<OptionValues, @Nullable T> defaultValue,
        boolean isStructural) {

    /** Returns an option that has no default. */
    public static <T> Option<T> of(
            String name, String valueLabel, OptionType<T> type, OptionGroup group, String description) {
        return new Option<>(name, valueLabel, type, group, description, _ -> null, false);
    }

    public Option<T> withDefault(Function<OptionValues, @Nullable T> newDefault) {
        return new Option<>(name, valueLabel, type, group, description, newDefault, isStructural);
    }

    Option<T> asStructural() {
        return new Option<>(name, valueLabel, type, group, description, defaultValue, true);
    }

    /**
     * Converts text to a value.
     *
     * @throws InputException if {@code text} is not a valid value
     */
    public T parse(String text) {
        return type.parser().apply("--" + name, text);
    }

    /** Returns {@code text} as it is stored: for example, {@code 1.0} for the number {@code 1}. */
    String normalize(String text) {
        return type.formatter().apply(parse(text));
    }
}

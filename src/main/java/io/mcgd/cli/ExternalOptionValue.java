package io.mcgd.cli;

import io.mcgd.base.InputException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Model.OptionSpec;

/**
 * An option's value from the environment or a job file.
 *
 * @param values one element for each occurrence of the equivalent flag
 * @param origin where the value was set, such as "MCGD_STEP" or "'step' in job.yaml, line 3"
 */
record ExternalOptionValue(OptionSpec option, List<String> values, String origin) {
    private static final Pattern SECRET_NAME = Pattern.compile("password|secret|token");

    /** Parses a single string: list items are separated by commas, and a map has one KEY=VALUE pair per line. */
    static ExternalOptionValue ofText(OptionSpec option, String text, String origin) {
        if (option.typeInfo().isMap()) {
            // Split on lines, because Kafka property values can contain commas and semicolons.
            return ofItems(option, text.strip().lines().map(String::strip).toList(), origin);
        }
        if (!option.splitRegex().isEmpty()) {
            return ofItems(option, Stream.of(text.split(",")).map(String::strip).toList(), origin);
        }
        if (option.typeInfo().isBoolean()) {
            InputException.require(text.matches("(?i)true|false"), "%s must be true or false, not '%s'", origin, text);
        }
        return new ExternalOptionValue(option, List.of(text), origin);
    }

    /** Creates a value from list items, or from a map's KEY=VALUE pairs. */
    static ExternalOptionValue ofItems(OptionSpec option, List<String> items, String origin) {
        InputException.require(option.isMultiValue(), "%s takes one value, not a list", origin);
        for (String item : items) {
            if (option.typeInfo().isMap()) {
                InputException.require(item.indexOf('=') > 0, "%s takes KEY=VALUE pairs", origin);
            } else if (!option.splitRegex().isEmpty()) {
                InputException.require(!item.contains(","), "%s cannot have a comma inside an item", origin);
            }
        }
        return new ExternalOptionValue(option, items, origin);
    }

    /** Returns the option's key in a job file: its longest name without the leading dashes. */
    static String getKey(OptionSpec option) {
        return option.longestName().replaceFirst("^-+", "");
    }

    /** Returns whether messages must omit the value. Any value of a map option could be a password. */
    boolean isSecret() {
        return isSecret(option);
    }

    static boolean isSecret(OptionSpec option) {
        return option.typeInfo().isMap() || SECRET_NAME.matcher(getKey(option)).find();
    }

    /** Returns the equivalent command-line arguments. */
    List<String> toArguments() {
        return values.stream().map(value -> option.longestName() + "=" + value).toList();
    }
}

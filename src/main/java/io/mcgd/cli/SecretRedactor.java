package io.mcgd.cli;

import io.mcgd.kafka.KafkaClientFactory;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Redacts secrets from error messages about mistyped or misplaced command-line arguments. */
final class SecretRedactor {
    private static final Pattern OPTION = Pattern.compile("(--?[A-Za-z][A-Za-z-]*)(=.*)?", Pattern.DOTALL);
    private static final Pattern PLAIN_TOKEN = Pattern.compile("[\\w./-]+");
    private static final Pattern PROPERTY_KEY = Pattern.compile("([\\w.]++)[=:]");

    private SecretRedactor() {}

    /** Describes the first unexpected argument. Later arguments are omitted, because they may be its value. */
    static String describeUnexpectedArgument(String argument, List<String> arguments) {
        Matcher option = OPTION.matcher(argument);
        int index = arguments.lastIndexOf(argument);
        boolean mayContinueProperty = arguments.subList(0, Math.max(0, index)).stream()
                .anyMatch(previous -> previous.startsWith("-X") || previous.startsWith("--kafka-property"));
        if (option.matches() && (argument.startsWith("--") || !mayContinueProperty)) {
            return "Unknown option: '" + option.group(1) + "'";
        }
        return PLAIN_TOKEN.matcher(argument).matches() && !mayContinueProperty
                ? "Unexpected argument: '" + argument + "'"
                : "Unexpected argument, not shown as it may hold a secret (a value with spaces needs quotes)";
    }

    /**
     * Redacts from {@code message} the value of every secret property in {@code arguments}, however the argument was
     * parsed.
     */
    static String redactSecrets(String message, List<String> arguments) {
        String redacted = message;
        for (String argument : arguments) {
            Matcher key = PROPERTY_KEY.matcher(argument);
            while (key.find()) {
                if (KafkaClientFactory.isSecret(key.group(1)) && key.end() < argument.length()) {
                    String separator = argument.substring(key.end() - 1, key.end());
                    redacted = redacted.replace(separator + argument.substring(key.end()), separator + "[hidden]");
                }
            }
        }
        return redacted;
    }
}

package io.mcgd.cli;

import io.mcgd.config.Option;
import io.mcgd.config.OptionGroup;
import io.mcgd.config.Options;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The command-line form of the option table, {@link Options}, including the options that plug-in tasks add. */
final class ModelOptions {
    private final Map<Option<?>, OptionSpec> specsByOption = new LinkedHashMap<>();

    ModelOptions() {
        Options.getAll().forEach(option -> specsByOption.put(option, createSpec(option)));
    }

    private static OptionSpec createSpec(Option<?> option) {
        OptionSpec.Builder builder = OptionSpec.builder("--" + option.name())
                .paramLabel(option.valueLabel())
                // picocli uses a description as a format string.
                .description(option.description().replace("%", "%%"));
        return switch (option.type().arity()) {
            case FLAG -> builder.type(Boolean.class).build();
            case SINGLE ->
                builder.type(String.class)
                        .converters(text -> validateText(option, text))
                        .build();
            case LIST ->
                builder.type(List.class)
                        .auxiliaryTypes(String.class)
                        .splitRegex(",")
                        // A label such as LOW,HIGH already shows the whole list.
                        .hideParamSyntax(option.valueLabel().contains(","))
                        .converters(item -> validateText(option, item.strip()))
                        .build();
        };
    }

    /** Returns {@code text}, not its value, because {@code TrainingConfig} takes and stores options as text. */
    private static String validateText(Option<?> option, String text) {
        option.parse(text);
        return text;
    }

    void addTo(CommandSpec command) {
        specsByOption.values().forEach(command::addOption);
    }

    List<OptionSpec> getSpecs(OptionGroup group) {
        return specsByOption.entrySet().stream()
                .filter(entry -> entry.getKey().group() == group)
                .map(Map.Entry::getValue)
                .toList();
    }

    /** Returns the text of each option that the user gave, by name.  */
    Map<String, String> getExplicitOptions() {
        Map<String, String> explicitOptions = new TreeMap<>();
        specsByOption.forEach((option, spec) -> {
            Object value = spec.getValue();
            if (value instanceof List<?> items) {
                explicitOptions.put(
                        option.name(), items.stream().map(String::valueOf).collect(Collectors.joining(",")));
            } else if (value != null) {
                explicitOptions.put(option.name(), value.toString());
            }
        });
        return explicitOptions;
    }
}

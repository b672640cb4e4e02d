package io.mcgd.cli;

import io.mcgd.base.InputException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.Stack;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/**
 * Lets a command that has {@code --config} read its options from the environment and from a job file. The values are
 * converted to flags before picocli parses, so all three sources share the same converters and validation. Precedence
 * is flag, then environment, then file; map entries are merged key by key with the same precedence.
 *
 * <p>picocli's {@code IDefaultValueProvider} is not used: it cannot merge a map with the flags' entries, and picocli
 * expands <code>${...}</code> in its values, which would corrupt a password.
 */
final class OptionResolver implements IParameterPreprocessor {
    private static final String CONFIG_OPTION = "--config";
    private static final String ENVIRONMENT_PREFIX = "MCGD_";
    private static final Pattern FLAG = Pattern.compile("--[a-z][a-z0-9-]*");

    // Variables that Kubernetes sets in every pod of a namespace that has a Service named mcgd or mcgd-*.
    private static final Pattern SERVICE_NAME = Pattern.compile(".*_(SERVICE_HOST|SERVICE_PORT(_.+)?|PORT_\\d+_.+)");
    private static final Pattern SERVICE_ADDRESS = Pattern.compile("(tcp|udp|sctp)://.*");

    private final Map<String, String> variables = new TreeMap<>();
    private final List<ExternalOptionValue> appliedValues = new ArrayList<>();

    private OptionResolver(Map<String, String> environment) {
        environment.forEach((name, value) -> {
            boolean fromKubernetes = SERVICE_NAME.matcher(name).matches()
                    || (name.endsWith("_PORT") && SERVICE_ADDRESS.matcher(value).matches());
            if (name.startsWith(ENVIRONMENT_PREFIX) && !value.isBlank() && !fromKubernetes) {
                variables.put(name, value);
            }
        });
    }

    /** Installs a resolver on each subcommand that has {@code --config}. */
    static CommandLine install(CommandLine root, Map<String, String> environment) {
        for (CommandLine command : root.getSubcommands().values()) {
            if (command.getCommandSpec().findOption(CONFIG_OPTION) != null) {
                command.getCommandSpec().preprocessor(new OptionResolver(environment));
            }
        }
        return root;
    }

    /** Returns the message of a picocli parse error, naming the value's origin if it did not come from a flag. */
    static String describeError(ParameterException exception) {
        String message = String.valueOf(exception.getMessage());
        for (ExternalOptionValue optionValue : getAppliedValues(exception.getCommandLine())) {
            if (optionValue.option().equals(exception.getArgSpec())) {
                String cause = message.replaceFirst("^Invalid value for option .*?: ", "");
                return optionValue.origin() + " has an invalid value" + (optionValue.isSecret() ? "" : ": " + cause);
            }
        }
        return message;
    }

    /** Appends to {@code message} the environment or file origin of each option that it mentions. */
    static String appendOrigins(String message, CommandLine command) {
        Set<String> mentionedFlags =
                FLAG.matcher(message).results().map(it -> it.group()).collect(Collectors.toSet());
        String origins = getAppliedValues(command).stream()
                .filter(optionValue ->
                        mentionedFlags.contains(optionValue.option().longestName()))
                .map(optionValue -> optionValue.origin().replaceFirst(",$", ""))
                .collect(Collectors.joining(" and "));
        return origins.isEmpty() ? message : message.replaceFirst("\\.$", "") + " (set by " + origins + ").";
    }

    private static List<ExternalOptionValue> getAppliedValues(CommandLine command) {
        return command.getCommandSpec().preprocessor() instanceof OptionResolver resolver
                ? resolver.appliedValues
                : List.of();
    }

    @Override
    @SuppressWarnings("JdkObsolete") // picocli's interface requires Stack.
    public boolean preprocess(Stack<String> pending, CommandSpec command, ArgSpec unused, Map<String, Object> info) {
        List<String> arguments = new ArrayList<>(pending);
        Collections.reverse(arguments);
        Map<OptionSpec, String> flags = parseFlags(arguments, command);
        appliedValues.clear();
        if (flags.keySet().stream().noneMatch(OptionResolver::isHelpOption)) {
            try {
                resolveValues(command, flags);
            } catch (InputException e) {
                throw new ParameterException(command.commandLine(), e.getMessage(), e);
            }
        }
        // Insert before the command-line flags, so that their map entries override these.
        List<String> injectedArguments = new ArrayList<>();
        appliedValues.forEach(optionValue -> injectedArguments.addAll(optionValue.toArguments()));
        Collections.reverse(injectedArguments);
        pending.addAll(injectedArguments);
        return false;
    }

    private void resolveValues(CommandSpec command, Map<OptionSpec, String> flags) {
        OptionSpec config = command.findOption(CONFIG_OPTION);
        List<OptionSpec> options = command.options().stream()
                .filter(option -> !isHelpOption(option) && !option.equals(config))
                .toList();
        String file = flags.getOrDefault(config, variables.getOrDefault(getVariableName(config), ""));
        if (!file.isEmpty()) {
            appliedValues.addAll(new YamlConfigReader(file, options).read());
        }
        for (OptionSpec option : options) {
            String text = variables.get(getVariableName(option));
            boolean isMergeable = option.typeInfo().isMap();
            if (!isMergeable && (text != null || flags.containsKey(option))) {
                appliedValues.removeIf(optionValue -> optionValue.option().equals(option));
            }
            if (text != null && (isMergeable || !flags.containsKey(option))) {
                appliedValues.add(ExternalOptionValue.ofText(option, text, getVariableName(option)));
            }
        }
        warnOfUnknownVariables(command);
    }

    /** An unknown variable is only a warning, because several commands can share one environment. */
    private void warnOfUnknownVariables(CommandSpec command) {
        Set<String> unknown = new TreeSet<>(variables.keySet());
        command.options().forEach(option -> unknown.remove(getVariableName(option)));
        for (String name : unknown) {
            command.commandLine()
                    .getErr()
                    .println("mcgd: ignoring " + name + ", which is not an option of " + command.name() + ".");
        }
    }

    /** Maps each option in {@code arguments} to the text that follows it. */
    private static Map<OptionSpec, String> parseFlags(List<String> arguments, CommandSpec command) {
        Map<OptionSpec, String> flags = new HashMap<>();
        for (int i = 0; i < arguments.size() && !arguments.get(i).equals("--"); i++) {
            String[] nameAndValue = arguments.get(i).split("=", 2);
            OptionSpec option = command.optionsMap().get(nameAndValue[0]);
            if (option != null) {
                String next = i + 1 < arguments.size() ? arguments.get(i + 1) : "";
                flags.put(option, nameAndValue.length == 2 ? nameAndValue[1] : next);
            }
        }
        return flags;
    }

    private static boolean isHelpOption(OptionSpec option) {
        return option.usageHelp() || option.versionHelp();
    }

    private static String getVariableName(OptionSpec option) {
        return ENVIRONMENT_PREFIX
                + ExternalOptionValue.getKey(option).replace('-', '_').toUpperCase(Locale.ROOT);
    }
}

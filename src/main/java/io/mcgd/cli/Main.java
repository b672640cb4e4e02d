package io.mcgd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.base.InputException;
import io.mcgd.base.JobFailedException;
import io.mcgd.base.WireNamed;
import io.mcgd.tools.demo.DemoScenarioType;
import io.mcgd.tools.reproduce.Experiment;
import io.mcgd.tools.sim.RandomWalkType;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point: dispatches to a subcommand, and converts a failure to a one-line message and an exit status. */
@Command(
        name = "mcgd",
        description = "Trains models on streams of correlated samples, by Markov Chain Gradient Descent.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.VersionProvider.class,
        scope = ScopeType.INHERIT,
        sortOptions = false,
        usageHelpAutoWidth = true)
public final class Main {
    private static final int EXIT_FAILURE = 1;
    private static final int EXIT_USAGE_ERROR = 2;

    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            TrainCommand.class,
            PredictCommand.class,
            ServeCommand.class,
            InspectCommand.class,
            ExportCommand.class,
            SimulateCommand.class,
            FeedCommand.class,
            BrokerCommand.class,
            ChainCommand.class,
            ReproduceCommand.class,
            CompletionCommand.class);

    private Main() {}

    public static void main(String[] arguments) {
        ShutdownHandler.run(() -> createCommandLine(arguments).execute(arguments));
    }

    /**
     * Building a subcommand's option model is slow, so if {@code arguments} names a subcommand, only that one is
     * registered.
     */
    static CommandLine createCommandLine(String... arguments) {
        List<Class<?>> matchingCommands = COMMANDS.stream()
                .filter(command -> arguments.length > 0
                        && command.getAnnotation(Command.class).name().equals(arguments[0]))
                .toList();
        CommandLine root = new CommandLine(new Main());
        (matchingCommands.isEmpty() ? COMMANDS : matchingCommands).forEach(root::addSubcommand);
        // Output is UTF-8 regardless of the locale, which is often unset in a container.
        return configure(root, System.getenv()).setOut(new PrintWriter(System.out, true, UTF_8));
    }

    /** Applies the shared parser configuration to the subcommands already added to {@code root}. */
    static CommandLine configure(CommandLine root, Map<String, String> environment) {
        return OptionResolver.install(root, environment)
                .registerConverter(Duration.class, new DurationConverter())
                .registerConverter(
                        DemoScenarioType.class, text -> parseChoice(DemoScenarioType.values(), text, "--scenario"))
                .registerConverter(RandomWalkType.class, text -> parseChoice(RandomWalkType.values(), text, "--chain"))
                .registerConverter(Experiment.class, text -> parseChoice(Experiment.values(), text, "EXPERIMENT"))
                // Disable @file expansion, because a field can be named "@timestamp".
                .setExpandAtFiles(false)
                .setParameterExceptionHandler(Main::handleUsageError)
                .setExecutionExceptionHandler(Main::handleExecutionError);
    }

    private static <T extends WireNamed> T parseChoice(T[] choices, String text, String option) {
        return WireNamed.parse(List.of(choices), text.toLowerCase(Locale.ROOT), option);
    }

    private static int handleUsageError(ParameterException exception, String[] arguments) {
        CommandLine command = exception.getCommandLine();
        if (exception.getArgSpec() != null && exception.getCause() instanceof InputException invalidValue) {
            // The converter's message already names the option.
            printFailure(invalidValue, command, List.of(arguments));
            return EXIT_USAGE_ERROR;
        }
        String hint = "see '" + command.getCommandSpec().qualifiedName() + " --help'.";
        String message = OptionResolver.describeError(exception);
        if (exception instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            String firstUnmatched = unmatched.getUnmatched().getFirst();
            message = SecretRedactor.describeUnexpectedArgument(firstUnmatched, List.of(arguments));
            hint = unmatched.getSuggestions().stream()
                    .max(Comparator.comparingInt(it -> Arrays.mismatch(it.toCharArray(), firstUnmatched.toCharArray())))
                    .map(it -> "did you mean " + it + "?")
                    .orElse(hint);
        }
        command.getErr().println("mcgd: " + SecretRedactor.redactSecrets(message, List.of(arguments)) + "; " + hint);
        return EXIT_USAGE_ERROR;
    }

    private static int handleExecutionError(Exception failure, CommandLine command, ParseResult parseResult)
            throws Exception {
        if (!(failure instanceof InputException || failure instanceof JobFailedException)) {
            throw failure;
        }
        printFailure(failure, command, parseResult.originalArgs());
        return failure instanceof InputException ? EXIT_USAGE_ERROR : EXIT_FAILURE;
    }

    private static void printFailure(Exception failure, CommandLine command, List<String> arguments) {
        String message = SecretRedactor.redactSecrets(String.valueOf(failure.getMessage()), arguments);
        command.getErr().println("mcgd: " + OptionResolver.appendOrigins(message, command));
    }

    static final class VersionProvider implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {"mcgd " + Objects.requireNonNullElse(version, "(unpackaged)")};
        }
    }
}

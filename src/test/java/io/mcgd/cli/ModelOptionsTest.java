package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.config.Option;
import io.mcgd.config.OptionGroup;
import io.mcgd.config.OptionType;
import io.mcgd.config.Options;
import io.mcgd.config.PredictionType;
import io.mcgd.config.TaskType;
import io.mcgd.data.TargetType;
import io.mcgd.snapshot.SnapshotFile;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Tests that flags, job files and variables reach the model options that {@code train} builds from the option table. */
class ModelOptionsTest {
    /** A plug-in task that adds one option. */
    public static final class PluginTask implements TaskType {
        @Override
        public String getWireName() {
            return "plugin";
        }

        @Override
        public TargetType getTargetType() {
            return TargetType.NUMBER;
        }

        @Override
        public PredictionType getPredictionType() {
            return PredictionType.NUMBER;
        }

        @Override
        public List<Option<?>> getOptions() {
            return List.of(
                    Option.of("explore", "P", OptionType.ofInt(0, 100), OptionGroup.TASK, "Explores in P% of steps."));
        }
    }

    @TempDir
    Path directory;

    private final Map<String, String> environment = new HashMap<>();

    private String[] buildArguments(String yaml, String flags) throws IOException {
        Path jobFile = Files.writeString(directory.resolve("job.yaml"), yaml);
        return Stream.concat(Stream.of("train", "--config", jobFile.toString()), Stream.of(flags.split(" ")))
                .filter(argument -> !argument.isEmpty())
                .toArray(String[]::new);
    }

    private Map<String, String> parseExplicitOptions(String yaml, String flags) throws IOException {
        ModelOptions modelOptions = new ModelOptions();
        CommandSpec command = CommandSpec.create()
                .addOption(OptionSpec.builder("--config").type(String.class).build());
        modelOptions.addTo(command);
        Main.configure(new CommandLine(CommandSpec.create()).addSubcommand("train", command), environment)
                .parseArgs(buildArguments(yaml, flags));
        return modelOptions.getExplicitOptions();
    }

    private CommandResult runTrain(String yaml, String flags) throws IOException {
        return CommandResult.of(
                Main.configure(Main.createCommandLine("train"), environment), buildArguments(yaml, flags));
    }

    @Test
    void returnsOnlyGivenOptions() throws IOException {
        assertThat(parseExplicitOptions("", "")).isEmpty();
        assertThat(parseExplicitOptions("", "--ignore a --ignore b,c --box -1,1 --seed -7 --no-intercept --label y"))
                .isEqualTo(
                        Map.of("ignore", "a,b,c", "box", "-1,1", "seed", "-7", "no-intercept", "true", "label", "y"));
    }

    @Test
    void readsListsAndFlagsFromJobFileAndVariables() throws IOException {
        environment.putAll(Map.of("MCGD_NO_INTERCEPT", "false", "MCGD_HIDDEN", "8, 4", "MCGD_NON_NEGATIVE", "TRUE"));

        assertThat(parseExplicitOptions(
                        "{no-intercept: true, simplex: false, box: [-1, 1], cross: [], l1_radius: 2}", ""))
                .isEqualTo(Map.of(
                        "hidden",
                        "8,4",
                        "non-negative",
                        "true",
                        "box",
                        "-1,1",
                        "l1-radius",
                        "2",
                        "no-intercept",
                        "false",
                        "simplex",
                        "false"));
    }

    @Test
    void storesKeywordsInLowerCaseAndNumbersNormalized() throws IOException {
        Path input = Files.writeString(directory.resolve("input"), "x,Y\n1,2\n2,4\n");
        Path model = directory.resolve("model.json");

        runTrain(
                        "{input: '%s', model-out: '%s'}".formatted(input, model),
                        "--label Y --task REGRESSION --loss Huber --optimizer MCGD --format CSV --box -1,1")
                .assertSuccess();

        assertThat(SnapshotFile.read(model).config().getSettings())
                .containsAllEntriesOf(Map.of(
                        "label", "Y",
                        "task", "regression",
                        "loss", "huber",
                        "optimizer", "mcgd",
                        "format", "csv",
                        "box", "-1.0,1.0"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``             | --step fast  | --step must be a number, not 'fast'.
            ``             | --hidden 4,0 | --hidden must be at least 1, not 0.
            step: 1        | --step -1    | --step must be finite and above 0, not -1.
            step: fast     | ``           | --step must be a number, not 'fast' (set by 'step' in job.yaml, line 1).
            box: [0, high] | ``           | --box must be a number, not 'high' (set by 'box' in job.yaml, line 1).
            """)
    void invalidValueErrorNamesOptionAndOrigin(String yaml, String flags, String expectedMessage) throws IOException {
        assertThat(runTrain(yaml, flags).assertInputError().replace(directory + "/", ""))
                .isEqualTo("mcgd: " + expectedMessage);
    }

    @Test
    void invalidVariableErrorNamesVariable() throws IOException {
        environment.put("MCGD_OPTIMIZER", "adam");

        assertThat(runTrain("", "").assertInputError())
                .isEqualTo("mcgd: --optimizer must be one of auto, mcgd, not 'adam' (set by MCGD_OPTIMIZER).");
    }

    @Test
    void completionListsEveryModelOption() {
        List<String> tokens =
                List.of(CommandResult.of("completion").assertSuccess().split("[\\s\"']+"));

        assertThat(Options.getAll()).allSatisfy(option -> assertThat(tokens).contains("--" + option.name()));
    }

    @Test
    void pluginOptionIsListedAndValidated() throws Exception {
        Path services = Files.createDirectories(directory.resolve("META-INF/services"));
        Files.writeString(services.resolve(TaskType.class.getName()), PluginTask.class.getName());
        List<String> jvmOptions =
                List.of("-cp", System.getProperty("java.class.path") + File.pathSeparator + directory);
        Path log = directory.resolve("log");

        assertThat(CliProcessLauncher.launch(log, jvmOptions, Main.class, List.of("train", "--help"))
                        .waitFor())
                .isZero();
        assertThat(CliProcessLauncher.launch(log, jvmOptions, Main.class, List.of("train", "--explore", "101"))
                        .waitFor())
                .isEqualTo(2);

        assertThat(log)
                .content()
                .containsSubsequence(
                        OptionGroup.TASK.getHeading(),
                        "--explore=P",
                        "Explores in P% of steps.",
                        OptionGroup.FEATURES.getHeading())
                .contains("mcgd: --explore must be at most 100, not 101.");
    }
}

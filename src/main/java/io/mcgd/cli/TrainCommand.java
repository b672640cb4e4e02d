package io.mcgd.cli;

import static java.util.Objects.requireNonNull;

import io.mcgd.base.InputException;
import io.mcgd.cli.GroupedOptionRenderer.Section;
import io.mcgd.config.OptionGroup;
import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.decode.InputFormat;
import io.mcgd.decode.InputFormats;
import io.mcgd.file.InputFile;
import io.mcgd.scoring.RecordPredictor;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Collects the options of a training run, and dispatches to file or topic training. */
@Command(
        name = "train",
        description = "Trains a model on a file or on a Kafka topic.",
        customSynopsis = {
            "mcgd train --input FILE [OPTION]...",
            "       mcgd train --bootstrap HOST:PORT --topic TOPIC --name JOB [OPTION]...",
            "       mcgd train --config FILE [OPTION]..."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  mcgd train --input sensors.csv --label temperature --model-out model.json",
            "  mcgd train --bootstrap localhost:9092 --topic clicks --name click-model \\",
            "      --task binary --label clicked --categorical ad,site"
        })
final class TrainCommand implements Callable<Integer> {
    private final ModelOptions modelOptions = new ModelOptions();
    private @Nullable CommandSpec spec;

    @Option(names = "--input", paramLabel = "FILE", description = "The file to train on; - is standard input.")
    private @Nullable String input;

    @Option(
            names = "--init",
            paramLabel = "FILE",
            description = "Warm-starts from this snapshot, whose options become the defaults.")
    private @Nullable Path initialModelFile;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "A YAML file of these options. Precedence: flags, then MCGD_*, then the file.")
    @Nullable
    String config;

    @Mixin(name = "topic")
    private TopicTraining topicTraining = new TopicTraining();

    @Mixin(name = "output")
    private OutputOptions outputOptions = new OutputOptions();

    @Mixin(name = "status")
    private StatusOptions statusOptions = new StatusOptions();

    /** Called by picocli while it builds the command, so that parsing, help and completion all see the model options. */
    @Spec
    void setSpec(CommandSpec spec) {
        this.spec = spec;
        modelOptions.addTo(spec);
        spec.usageMessage()
                .sectionMap()
                .put(UsageMessageSpec.SECTION_KEY_OPTION_LIST, new GroupedOptionRenderer(() -> listHelpSections(spec)));
    }

    private List<Section> listHelpSections(CommandSpec command) {
        List<Section> sections = new ArrayList<>();
        sections.add(new Section(
                "Source (a file, or a Kafka topic)",
                findOptions(command, "--input", "--bootstrap", "--topic", "--name")));
        sections.add(new Section("Kafka", getMixinOptions(command, "topic")));
        for (OptionGroup group : OptionGroup.values()) {
            sections.add(new Section(group.getHeading(), modelOptions.getSpecs(group)));
        }
        sections.add(new Section("Warm start", findOptions(command, "--init")));
        sections.add(new Section("Outputs", getMixinOptions(command, "output")));
        sections.add(new Section("Monitoring", getMixinOptions(command, "status")));
        // The last section lists the remaining options, so that none is omitted.
        sections.add(new Section("Job file and help", command.options()));
        return sections;
    }

    private static List<OptionSpec> findOptions(CommandSpec command, String... names) {
        return Stream.of(names).map(command::findOption).toList();
    }

    private static List<OptionSpec> getMixinOptions(CommandSpec command, String mixinName) {
        return requireNonNull(command.mixins().get(mixinName)).options();
    }

    @Override
    public Integer call() throws InterruptedException {
        String file = input;
        Optional<Snapshot> initialSnapshot =
                Optional.ofNullable(initialModelFile).map(SnapshotFile::read);
        Optional.ofNullable(initialModelFile).ifPresent(outputOptions::protectInitialModel);
        InputFormat defaultFormat = initialSnapshot
                .map(snapshot -> RecordPredictor.getScoringFormat(snapshot.config()))
                .orElse(InputFormats.JSON);
        if (topicTraining.isSpecified()) {
            InputException.require(file == null, "give either --input or --bootstrap and --topic, not both.");
            topicTraining.run(
                    modelOptions.getExplicitOptions(),
                    () -> resolveConfig(initialSnapshot, () -> defaultFormat),
                    initialSnapshot,
                    outputOptions,
                    statusOptions,
                    requireNonNull(spec).commandLine());
            return 0;
        }
        if (file == null) {
            throw new InputException("give --input FILE, or --bootstrap, --topic and --name.");
        }
        FileTraining.run(
                file,
                resolveConfig(initialSnapshot, () -> file.equals("-") ? defaultFormat : InputFile.detectFormat(file)),
                initialSnapshot,
                outputOptions,
                statusOptions,
                requireNonNull(spec).commandLine());
        return 0;
    }

    /** Returns the configuration of a new job. {@code defaultFormat} is called only without {@code --format}. */
    private TrainingConfig resolveConfig(Optional<Snapshot> initialSnapshot, Supplier<InputFormat> defaultFormat) {
        Map<String, String> givenOptions = new TreeMap<>(modelOptions.getExplicitOptions());
        givenOptions.computeIfAbsent(
                Options.FORMAT.name(), _ -> defaultFormat.get().getWireName());
        return initialSnapshot
                .map(snapshot -> snapshot.config().warmStartWith(givenOptions))
                .orElseGet(() -> TrainingConfig.of(givenOptions));
    }
}

package io.mcgd.cli;

import static io.mcgd.base.InputException.require;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.mcgd.base.InputException;
import io.mcgd.decode.InputFormat;
import io.mcgd.file.OutputFile;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Collects the options of a scoring run, and dispatches to file or topic scoring. */
@Command(name = "predict", description = "Scores each record of a file or of a topic, and writes a JSON result for it.")
final class PredictCommand implements Callable<Integer> {
    @Spec
    private @Nullable CommandSpec spec;

    @Mixin
    private ModelSource source = new ModelSource();

    @Option(names = "--input", paramLabel = "FILE", description = "The records; - is standard input.")
    private @Nullable String input;

    @Option(names = "--output", paramLabel = "FILE", description = "Default: -, standard output.")
    private @Nullable String output;

    @Option(
            names = "--format",
            converter = InputFormatConverter.class,
            completionCandidates = InputFormatConverter.class,
            description =
                    "json, csv, vw, libsvm or avro. Default: by the file's extension; on a topic, as the model was trained.")
    private @Nullable InputFormat format;

    @Mixin
    private TopicScoring topicScoring = new TopicScoring();

    @Override
    public Integer call() throws InterruptedException {
        PrintWriter err = requireNonNull(spec).commandLine().getErr();
        if (topicScoring.isSpecified()) {
            require(
                    input == null && output == null,
                    "give either --input and --output, or --topic and --output-topic.");
            topicScoring.run(source, format, err);
            return 0;
        }
        if (input == null) {
            throw new InputException("give --input FILE, or --bootstrap, --topic and --output-topic.");
        }
        OutputFile file = new OutputFile("--output", requireNonNullElse(output, "-"));
        require(
                Stream.concat(Stream.of(input), source.getInputFiles()).noneMatch(file::wouldOverwrite),
                "--output names a file that is being read.");
        new FileScoring(source.readSnapshot()).run(input, format, file, err);
        return 0;
    }
}

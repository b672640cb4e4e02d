package io.mcgd.cli;

import static io.mcgd.base.InputException.require;

import io.mcgd.file.OutputFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Options for the output files of a training run. */
final class OutputOptions {
    @Option(
            names = "--model-out",
            paramLabel = "FILE",
            description = "Writes the model at the end of a file, or when a stream stops.")
    private @Nullable String modelPath;

    @Option(names = "--report", paramLabel = "FILE", description = "Writes counts and scores as JSON at the same time.")
    private @Nullable String reportPath;

    @Option(
            names = "--predictions",
            paramLabel = "FILE",
            description = "Writes each sample's prediction, made before training on its label.")
    private @Nullable String predictionsPath;

    @Option(
            names = "--rejected",
            paramLabel = "FILE",
            description = "Writes each rejected record, with its position and cause.")
    private @Nullable String rejectedPath;

    private final List<String> initialModelPaths = new ArrayList<>();

    void protectInitialModel(Path initialModelPath) {
        initialModelPaths.add(initialModelPath.toString());
    }

    /**
     * Validates every output path, so that an error is reported before training starts.
     *
     * @param inputs files that must not be overwritten
     */
    TrainingOutputs open(List<String> inputs) {
        List<String> usedPaths = new ArrayList<>(inputs);
        OutputFile modelFile = reserveFile("--model-out", modelPath, usedPaths);
        // Only --model-out may overwrite the initial model.
        usedPaths.addAll(initialModelPaths);
        return new TrainingOutputs(
                modelFile,
                reserveFile("--report", reportPath, usedPaths),
                reserveFile("--predictions", predictionsPath, usedPaths),
                reserveFile("--rejected", rejectedPath, usedPaths));
    }

    /** Returns null if {@code path} is null. Rejects a path that is in {@code usedPaths}, and otherwise adds it. */
    static @Nullable OutputFile reserveFile(String option, @Nullable String path, List<String> usedPaths) {
        if (path == null) {
            return null;
        }
        OutputFile file = new OutputFile(option, path);
        require(
                usedPaths.stream().noneMatch(file::wouldOverwrite),
                "%s names %s, which this run already uses.",
                option,
                path);
        usedPaths.add(path);
        return file;
    }
}

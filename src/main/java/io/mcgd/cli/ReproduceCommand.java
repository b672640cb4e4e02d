package io.mcgd.cli;

import static io.mcgd.base.InputException.require;
import static java.util.Objects.requireNonNull;

import io.mcgd.base.JobFailedException;
import io.mcgd.tools.reproduce.Experiment;
import io.mcgd.tools.reproduce.ExperimentReport;
import io.mcgd.tools.reproduce.Plot;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Runs experiments, prints their tables and saves them with their plots. */
@Command(name = "reproduce", description = "Runs the MCGD paper's experiments; writes tables and plots.")
final class ReproduceCommand implements Runnable {
    private static final int MAX_SEEDS = 1000;

    @Spec
    private @Nullable CommandSpec spec;

    @Parameters(paramLabel = "EXPERIMENT", description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
    private List<Experiment> experiments = List.of(Experiment.values());

    @Option(
            names = "--output",
            paramLabel = "DIR",
            description = "The output directory for tables and plots. Default: reproduced.")
    private Path outputDirectory = Path.of("reproduced");

    @Option(names = "--seeds", paramLabel = "N", description = "The number of seeds. Default: 20.")
    private int seedCount = 20;

    @Override
    public void run() {
        require(
                seedCount >= 1 && seedCount <= MAX_SEEDS,
                "--seeds must be from 1 to %d, not %d.",
                MAX_SEEDS,
                seedCount);
        require(
                (outputDirectory.toFile().mkdirs() || Files.isDirectory(outputDirectory))
                        && Files.isWritable(outputDirectory),
                "cannot write to the directory %s.",
                outputDirectory);
        System.setProperty("java.awt.headless", "true");
        PrintWriter out = requireNonNull(spec).commandLine().getOut();
        PrintWriter err = spec.commandLine().getErr();
        List<Plot> plots = new ArrayList<>();
        try {
            for (Experiment experiment : new LinkedHashSet<>(experiments)) {
                err.println("Running " + experiment.getWireName() + " on " + seedCount
                        + (seedCount == 1 ? " seed" : " seeds"));
                ExperimentReport report = experiment.run(seedCount);
                out.println(report.toMarkdown());
                Files.writeString(outputDirectory.resolve(experiment.getWireName() + ".md"), report.toMarkdown());
                for (Plot plot : report.getPlots()) {
                    plot.writeCsv(outputDirectory);
                    plots.add(plot);
                }
            }
            writePlotImages(plots);
        } catch (IOException | UncheckedIOException e) {
            throw new JobFailedException("cannot write to " + outputDirectory + ": " + e.getMessage() + ".", e);
        }
        err.println("Tables and plots are in " + outputDirectory);
    }

    /** Called last, so that a machine without fonts still produces every table. */
    private void writePlotImages(List<Plot> plots) throws IOException {
        try {
            for (Plot plot : plots) {
                plot.writeImage(outputDirectory);
            }
        } catch (LinkageError | InternalError e) {
            throw new JobFailedException(
                    "the tables are in " + outputDirectory
                            + ", but Java cannot draw the plots; install fontconfig and a font.",
                    e);
        }
    }
}

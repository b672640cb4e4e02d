package io.mcgd.cli;

import static io.mcgd.base.InputException.require;
import static java.util.Objects.requireNonNull;

import io.mcgd.tools.chain.ChainReport;
import io.mcgd.tools.chain.StateSequenceReader;
import io.mcgd.tools.chain.TransitionCounts;
import io.mcgd.tools.chain.TransitionMatrixReader;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Reads or estimates a finite chain and prints its analysis. */
@Command(
        name = "chain",
        description = "Analyses a finite Markov chain: stationary distribution, spectrum and mixing time.")
final class ChainCommand implements Runnable {
    @Spec
    private @Nullable CommandSpec spec;

    @Parameters(
            paramLabel = "FILE",
            description = "A transition matrix with a row for each current state; - is standard input.")
    private String file = "";

    @Option(names = "--json", description = "Print one JSON object instead of the tables.")
    private boolean jsonOutput;

    @Option(
            names = "--epsilon",
            paramLabel = "E",
            description = "The total variation threshold of the mixing time. Default: 0.01.")
    private double epsilon = 0.01;

    @Option(
            names = "--steps",
            paramLabel = "K",
            split = ",",
            description =
                    "The powers of P to compare with the stationary distribution. Default: 1, 2, 4 and so on, until mixed.")
    private List<Long> steps = new ArrayList<>();

    @Option(names = "--normalize", description = "The matrix holds counts or weights: divide each row by its sum.")
    private boolean normalize;

    @Option(names = "--transpose", description = "The matrix has a column for each current state.")
    private boolean transpose;

    @Option(names = "--states", description = "FILE lists observed states in order: estimate the matrix from them.")
    private boolean observedStates;

    @Option(
            names = "--field",
            paramLabel = "NAME",
            description = "The column or JSON field that holds the observed state. Implies --states.")
    private @Nullable String stateField;

    @Option(
            names = "--key",
            paramLabel = "NAME",
            description = "The column or JSON field that identifies the trajectory.")
    private @Nullable String keyField;

    @Override
    public void run() {
        ChainReport report;
        if (observedStates || stateField != null || keyField != null) {
            require(!normalize && !transpose, "--normalize and --transpose apply to a matrix, not to observed states.");
            TransitionCounts.Estimate estimate = new StateSequenceReader(file, stateField, keyField)
                    .countTransitions()
                    .estimateChain();
            report = new ChainReport(estimate.chain(), estimate, epsilon, steps);
        } else {
            report = new ChainReport(TransitionMatrixReader.read(file, transpose, normalize), null, epsilon, steps);
        }
        PrintWriter out = requireNonNull(spec).commandLine().getOut();
        out.println(jsonOutput ? report.formatJson() : report.formatText(ChainCommand::formatTable));
        out.flush();
    }

    private static String formatTable(List<List<String>> rows) {
        TextTableFormatter table = new TextTableFormatter();
        rows.forEach(row -> table.add(row.toArray(String[]::new)));
        return table.toString();
    }
}

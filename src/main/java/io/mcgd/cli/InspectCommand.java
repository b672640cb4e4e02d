package io.mcgd.cli;

import static io.mcgd.base.InputException.require;
import static java.util.Objects.requireNonNull;

import io.mcgd.snapshot.PartitionSummary;
import io.mcgd.snapshot.Snapshot;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Prints a job's snapshot history and a summary of one model. */
@Command(name = "inspect", description = "Lists a job's versions, and shows a model's largest weights.")
final class InspectCommand implements Callable<Integer> {
    private static final int MAX_ROWS = 1_000_000;

    @Spec
    private @Nullable CommandSpec spec;

    @Mixin
    private ModelSource source = new ModelSource();

    @Option(names = "--last", paramLabel = "N", description = "The number of versions to list. Default: 10.")
    private int versionCount = 10;

    @Option(names = "--top", paramLabel = "N", description = "The number of weights to show. Default: 20.")
    private int weightCount = 20;

    @Override
    public Integer call() {
        require(
                versionCount >= 1 && versionCount <= MAX_ROWS,
                "--last must be from 1 to %d, not %d.",
                MAX_ROWS,
                versionCount);
        require(
                weightCount >= 1 && weightCount <= MAX_ROWS,
                "--top must be from 1 to %d, not %d.",
                MAX_ROWS,
                weightCount);
        TextTableFormatter versions =
                new TextTableFormatter().add("version", "created", "samples", "offsets", "loss", "verdict");
        Snapshot displayedSnapshot;
        if (source.isJob()) {
            displayedSnapshot = source.queryHistory(history -> {
                history.readRecent(versionCount, InspectCommand::formatRow).forEach(versions::add);
                return history.readLatest();
            });
        } else {
            displayedSnapshot = source.readSnapshot();
            versions.add(formatRow(displayedSnapshot));
        }
        requireNonNull(spec)
                .commandLine()
                .getOut()
                .println(versions + "\n\n" + ModelSummaryFormatter.formatSummary(displayedSnapshot, weightCount));
        return 0;
    }

    private static String[] formatRow(Snapshot snapshot) {
        PartitionSummary summary = snapshot.getCombinedSummary();
        // Uses the PARTITION:OFFSET format that --from accepts.
        String offsets = snapshot.offsets().entrySet().stream()
                .map(offset -> offset.getKey() + ":" + offset.getValue())
                .collect(Collectors.joining(","));
        return new String[] {
            String.valueOf(snapshot.version()),
            snapshot.created().truncatedTo(ChronoUnit.MILLIS).toString(),
            String.valueOf(snapshot.sampleCount()),
            offsets.isEmpty() ? "-" : offsets,
            ModelSummaryFormatter.formatNumber(summary.loss()),
            summary.diagnostics().status().getWireName()
        };
    }
}

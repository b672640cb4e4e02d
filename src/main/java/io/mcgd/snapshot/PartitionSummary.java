package io.mcgd.snapshot;

import java.util.Collection;

/**
 * The recent loss and diagnostics of one partition at the time of a snapshot.
 *
 * @param loss the served model's loss over about the last 1,000 samples; NaN if unknown
 */
public record PartitionSummary(double loss, DiagnosticsSummary diagnostics) {
    /** Aggregates {@code partitions}, with the mean loss and the worst status. */
    public static PartitionSummary of(Collection<PartitionSummary> partitions) {
        return new PartitionSummary(
                partitions.stream()
                        .mapToDouble(PartitionSummary::loss)
                        .filter(Double::isFinite)
                        .average()
                        .orElse(Double.NaN),
                partitions.stream()
                        .map(PartitionSummary::diagnostics)
                        .reduce(DiagnosticsSummary::merge)
                        .orElse(DiagnosticsSummary.NONE));
    }
}

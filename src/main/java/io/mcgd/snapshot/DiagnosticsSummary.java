package io.mcgd.snapshot;

import java.util.List;

/**
 * The diagnostics of a model at the time it was published.
 *
 * @param autocorrelationTime in samples; NaN if unknown, as is {@code effectiveSampleSize}
 * @param isLowerBound whether the true autocorrelation time may be longer
 * @param missingIntervalsReason the assumption that does not hold; empty if every weight has a confidence interval
 */
public record DiagnosticsSummary(
        TrainingStatus status,
        long driftEventCount,
        double autocorrelationTime,
        boolean isLowerBound,
        double effectiveSampleSize,
        List<ConfidenceInterval> intervals,
        String missingIntervalsReason) {
    public static final DiagnosticsSummary NONE = new DiagnosticsSummary(
            TrainingStatus.CONVERGING, 0, Double.NaN, true, Double.NaN, List.of(), "the model was not assessed");

    /** Returns the summary of a model merged from this one and {@code other}. */
    public DiagnosticsSummary merge(DiagnosticsSummary other) {
        boolean otherMixesSlower = other.autocorrelationTime > autocorrelationTime || Double.isNaN(autocorrelationTime);
        return new DiagnosticsSummary(
                status.selectWorse(other.status),
                driftEventCount + other.driftEventCount,
                otherMixesSlower ? other.autocorrelationTime : autocorrelationTime,
                isLowerBound || other.isLowerBound,
                effectiveSampleSize + other.effectiveSampleSize,
                List.of(),
                "the model is merged from several partitions");
    }
}

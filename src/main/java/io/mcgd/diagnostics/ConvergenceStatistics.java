package io.mcgd.diagnostics;

import io.mcgd.diagnostics.convergence.AutocorrelationTime;
import io.mcgd.diagnostics.convergence.GradientNorm;
import io.mcgd.snapshot.ConfidenceInterval;
import io.mcgd.snapshot.DiagnosticsSummary;
import io.mcgd.snapshot.TrainingStatus;
import java.util.List;

/**
 * Immutable convergence statistics of a learner.
 *
 * @param statusReason why the served model is not fit to use, whatever its gradient norm; otherwise empty
 * @param lastDriftSampleCount the number of samples trained on at the last drift event; 0 if there was none
 * @param minGradientBound the minimum {@link GradientNorm#getUpperBound} since the last drift event; NaN before the
 *     first measurement
 * @param stepSizeSum the sum of all step sizes, the denominator of the theorem's convergence rate
 */
public record ConvergenceStatistics(
        TrainingStatus status,
        String statusReason,
        long sampleCount,
        long driftEventCount,
        long lastDriftSampleCount,
        AutocorrelationTime autocorrelationTime,
        GradientNorm gradientNorm,
        double minGradientBound,
        double stepSizeSum) {
    public static final ConvergenceStatistics NONE = new ConvergenceStatistics(
            TrainingStatus.CONVERGING, "", 0, 0, 0, AutocorrelationTime.UNKNOWN, GradientNorm.UNKNOWN, Double.NaN, 0);

    /** Returns these statistics with {@code reason}, and with the status {@code CONVERGING} at best. */
    public ConvergenceStatistics revokeConvergence(String reason) {
        return new ConvergenceStatistics(
                status.selectWorse(TrainingStatus.CONVERGING),
                reason,
                sampleCount,
                driftEventCount,
                lastDriftSampleCount,
                autocorrelationTime,
                gradientNorm,
                minGradientBound,
                stepSizeSum);
    }

    /** Returns the status, followed by its reason in parentheses if there is one. */
    public String describeStatus() {
        return status.getWireName() + (statusReason.isEmpty() ? "" : " (" + statusReason + ")");
    }

    /** The result is an upper bound whenever the autocorrelation time is a lower bound. */
    public double getEffectiveSampleSize() {
        return (double) sampleCount / autocorrelationTime.samples();
    }

    /**
     * Combines two partitions: counts and effective sample sizes are summed, and the other statistics take the worse
     * value.
     */
    public ConvergenceStatistics merge(ConvergenceStatistics other) {
        if (sampleCount == 0 || other.sampleCount == 0) {
            return sampleCount == 0 ? other : this;
        }
        AutocorrelationTime pooledTime =
                autocorrelationTime.isKnown() ? autocorrelationTime : other.autocorrelationTime;
        if (autocorrelationTime.isKnown() && other.autocorrelationTime.isKnown()) {
            pooledTime = new AutocorrelationTime(
                    (double) (sampleCount + other.sampleCount)
                            / (getEffectiveSampleSize() + other.getEffectiveSampleSize()),
                    autocorrelationTime.isLowerBound() || other.autocorrelationTime.isLowerBound());
        }
        ConvergenceStatistics withLargerGradient =
                Double.isNaN(minGradientBound) || other.gradientNorm.getUpperBound() > gradientNorm.getUpperBound()
                        ? other
                        : this;
        return new ConvergenceStatistics(
                status.selectWorse(other.status),
                statusReason.isEmpty() ? other.statusReason : statusReason,
                sampleCount + other.sampleCount,
                driftEventCount + other.driftEventCount,
                Math.max(lastDriftSampleCount, other.lastDriftSampleCount),
                pooledTime,
                withLargerGradient.gradientNorm,
                withLargerGradient.minGradientBound,
                Math.min(stepSizeSum, other.stepSizeSum));
    }

    /** Returns the part of these statistics that a snapshot stores, with the confidence intervals of its weights. */
    public DiagnosticsSummary summarize(List<ConfidenceInterval> intervals, String missingIntervalsReason) {
        return new DiagnosticsSummary(
                status,
                driftEventCount,
                autocorrelationTime.samples(),
                autocorrelationTime.isLowerBound(),
                getEffectiveSampleSize(),
                intervals,
                missingIntervalsReason);
    }
}

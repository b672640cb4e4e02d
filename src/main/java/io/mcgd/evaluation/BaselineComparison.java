package io.mcgd.evaluation;

import io.mcgd.evaluation.TrainingStatistics.ScoreSource;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * Decides whether a model outperforms the baselines. The summary, the report, the metrics and the status page all use
 * this decision.
 */
public final class BaselineComparison {
    /**
     * A model that has learned only the mean can be marginally ahead of the constant baseline, which does not count as
     * outperforming it.
     */
    private static final double MIN_RELATIVE_GAIN = 0.001;

    private final TrainingStatistics statistics;
    private final ToDoubleFunction<TrainingStatistics.ScoreMeans> meanSelector;

    private BaselineComparison(
            TrainingStatistics statistics, ToDoubleFunction<TrainingStatistics.ScoreMeans> meanSelector) {
        this.statistics = statistics;
        this.meanSelector = meanSelector;
    }

    public static BaselineComparison ofSamplesAfterFirstHorizon(TrainingStatistics statistics) {
        return new BaselineComparison(statistics, TrainingStatistics.ScoreMeans::afterFirstHorizon);
    }

    public static BaselineComparison ofRecentSamples(TrainingStatistics statistics) {
        return new BaselineComparison(statistics, TrainingStatistics.ScoreMeans::recent);
    }

    /**
     * Returns false for a task without baselines, and until enough samples have been scored after the first horizon.
     */
    public boolean isAvailable() {
        return statistics.getComparisonScore(ScoreSource.PRIOR).isPastFirstHorizon();
    }

    /** Returns the mean loss of {@code source} under the job's {@link ComparisonMetric}. */
    public double getLoss(ScoreSource source) {
        return meanSelector.applyAsDouble(statistics.getComparisonScore(source));
    }

    /**
     * Returns the loss reduction of {@code source} as a fraction of the better baseline's loss, or NaN unless {@link
     * #isAvailable}.
     */
    public double computeRelativeGain(ScoreSource source) {
        return isAvailable()
                ? 1 - getLoss(source) / Math.min(getLoss(ScoreSource.PRIOR), getLoss(ScoreSource.REPEAT_LAST))
                : Double.NaN;
    }

    /** Returns the baselines that {@code source} does not outperform; empty unless {@link #isAvailable}. */
    public List<ScoreSource> getUnbeatenBaselines(ScoreSource source) {
        return ScoreSource.BASELINES.stream()
                .filter(baseline -> isAvailable() && !(getLoss(source) < (1 - MIN_RELATIVE_GAIN) * getLoss(baseline)))
                .toList();
    }

    public boolean beatsBaselines(ScoreSource source) {
        return isAvailable() && getUnbeatenBaselines(source).isEmpty();
    }
}

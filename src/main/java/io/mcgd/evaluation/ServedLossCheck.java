package io.mcgd.evaluation;

import io.mcgd.diagnostics.convergence.AutocorrelationTime;
import io.mcgd.evaluation.TrainingStatistics.ScoreSource;
import java.util.Optional;

/** Tests the served model's recent loss against the live model's and the constant baseline's. */
final class ServedLossCheck {
    private static final double MAX_LOSS_RATIO = 2;

    /** The served model has learned from the features if its loss is below this fraction of the constant baseline's. */
    private static final double MAX_SKILLED_LOSS_RATIO = 0.8;

    // Negligible differences in loss: absolute for classification, else relative to the better baseline's loss or to
    // the squared value.
    private static final double CLASSIFICATION_TOLERANCE = 0.02;
    private static final double REGRESSION_TOLERANCE = 1e-4;
    private static final double TD_TOLERANCE = 1e-6;

    private ServedLossCheck() {}

    /** Returns why the served model is not fit to use; empty if it is, or if it has not been scored yet. */
    static Optional<String> findReason(TrainingStatistics statistics) {
        BaselineComparison recent = BaselineComparison.ofRecentSamples(statistics);
        double servedLoss = recent.getLoss(ScoreSource.SERVED);
        double excessLoss = servedLoss - computeTolerance(statistics, recent);
        double priorLoss = recent.getLoss(ScoreSource.PRIOR);
        // The live model also tracks correlated noise, which the optimal frozen model cannot. On a stationary stream,
        // that divides its loss by up to the autocorrelation time.
        AutocorrelationTime time = statistics.convergence().autocorrelationTime();
        boolean hasSkill = !(servedLoss >= MAX_SKILLED_LOSS_RATIO * priorLoss);
        double trackingRatio = hasSkill && !time.isLowerBound() ? time.samples() : 1;
        if (excessLoss > Math.max(MAX_LOSS_RATIO, trackingRatio) * recent.getLoss(ScoreSource.LIVE)) {
            return Optional.of("the live model is far better than the served model");
        }
        return excessLoss > MAX_LOSS_RATIO * priorLoss
                ? Optional.of("a constant is far better than the served model")
                : Optional.empty();
    }

    private static double computeTolerance(TrainingStatistics statistics, BaselineComparison recent) {
        if (statistics.task().learnsFromTransitions()) {
            return TD_TOLERANCE * Math.pow(statistics.episodes().meanValue(), 2);
        }
        return statistics.isClassification()
                ? CLASSIFICATION_TOLERANCE
                : REGRESSION_TOLERANCE
                        * Math.min(recent.getLoss(ScoreSource.PRIOR), recent.getLoss(ScoreSource.REPEAT_LAST));
    }
}

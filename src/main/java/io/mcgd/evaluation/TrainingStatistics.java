package io.mcgd.evaluation;

import io.mcgd.base.WireNamed;
import io.mcgd.config.BuiltInTask;
import io.mcgd.config.TaskType;
import io.mcgd.data.RejectionReason;
import io.mcgd.diagnostics.ConvergenceStatistics;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Immutable training statistics of a learner over the lifetime of the job.
 *
 * @param rejectionCounts the number of rejected samples for each reason that occurred
 * @param scores the mean prediction losses and errors; see {@link Score}
 * @param comparisonMetric the metric by which models and baselines are compared
 * @param stepSize the size of the next gradient step
 * @param evictedKeyCount the number of times that a key's state was evicted to admit another key
 */
public record TrainingStatistics(
        TaskType task,
        long trainedCount,
        long unlabelledCount,
        Map<RejectionReason, Long> rejectionCounts,
        Map<Score, ScoreMeans> scores,
        ComparisonMetric comparisonMetric,
        double stepSize,
        long evictedKeyCount,
        ConvergenceStatistics convergence,
        EpisodeStatistics episodes) {
    public static final TrainingStatistics EMPTY = new TrainingStatistics(
            BuiltInTask.REGRESSION,
            0,
            0,
            Map.of(),
            Map.of(),
            ComparisonMetric.SQUARED_ERROR,
            0,
            0,
            ConvergenceStatistics.NONE,
            EpisodeStatistics.NONE);

    /** A source of scored predictions: two models, then two baselines. */
    public enum ScoreSource implements WireNamed {
        LIVE("live", Score.LIVE_LOSS, Score.LIVE_ERROR, Score.LIVE_TRAINING_LOSS),
        SERVED("served", Score.SERVED_LOSS, Score.SERVED_ERROR, Score.SERVED_TRAINING_LOSS),
        PRIOR("prior", Score.PRIOR_LOSS, Score.PRIOR_ERROR, Score.PRIOR_TRAINING_LOSS),
        REPEAT_LAST("repeat_last", Score.REPEAT_LOSS, Score.REPEAT_ERROR, Score.REPEAT_TRAINING_LOSS);

        public static final List<ScoreSource> LEARNED = List.of(LIVE, SERVED);
        public static final List<ScoreSource> BASELINES = List.of(PRIOR, REPEAT_LAST);

        private final String wireName;
        private final Score loss;
        private final Score error;
        private final Score trainingLoss;

        ScoreSource(String wireName, Score loss, Score error, Score trainingLoss) {
            this.wireName = wireName;
            this.loss = loss;
            this.error = error;
            this.trainingLoss = trainingLoss;
        }

        boolean hasScore(Score score) {
            return score == loss || score == error || score == trainingLoss;
        }

        @Override
        public String getWireName() {
            return wireName;
        }
    }

    /**
     * The weighted means of one score.
     *
     * @param recent the mean over about the last 1000 samples. After the first horizon it excludes that horizon; until
     *     then it is NaN for the served model
     * @param weight the total weight of the samples
     * @param afterFirstHorizon the mean after the first horizon; NaN until enough such samples have been scored
     * @param laterWeight the total weight of the samples in {@code afterFirstHorizon}
     */
    public record ScoreMeans(
            double overall, double recent, double weight, double afterFirstHorizon, double laterWeight) {
        static final ScoreMeans NONE = new ScoreMeans(Double.NaN, Double.NaN, 0, Double.NaN, 0);

        public boolean isPastFirstHorizon() {
            return laterWeight > 0;
        }

        ScoreMeans plus(ScoreMeans other) {
            return new ScoreMeans(
                    computePooledMean(overall, weight, other.overall, other.weight),
                    isPastFirstHorizon() || other.isPastFirstHorizon()
                            ? computePooledMean(recent, laterWeight, other.recent, other.laterWeight)
                            : computePooledMean(recent, weight, other.recent, other.weight),
                    weight + other.weight,
                    computePooledMean(afterFirstHorizon, laterWeight, other.afterFirstHorizon, other.laterWeight),
                    laterWeight + other.laterWeight);
        }

        private static double computePooledMean(double mean, double weight, double otherMean, double otherWeight) {
            if (weight == 0 || otherWeight == 0) {
                return weight == 0 ? otherMean : mean;
            }
            return mean + otherWeight / (weight + otherWeight) * (otherMean - mean);
        }
    }

    public long getRejectedCount() {
        return rejectionCounts.values().stream().mapToLong(Long::longValue).sum();
    }

    public long getReadCount() {
        return trainedCount + unlabelledCount + getRejectedCount();
    }

    /** Returns the means of {@code score}, which are NaN until a sample has been trained on. */
    public ScoreMeans getScore(Score score) {
        return scores.getOrDefault(score, ScoreMeans.NONE);
    }

    public ScoreMeans getLoss(ScoreSource source) {
        return getScore(source.loss);
    }

    public ScoreMeans getError(ScoreSource source) {
        return getScore(source.error);
    }

    /** Returns the score of {@code source} that {@code comparisonMetric} selects. */
    public ScoreMeans getComparisonScore(ScoreSource source) {
        if (comparisonMetric.usesTrainingLoss()) {
            return getScore(source.trainingLoss);
        }
        return comparisonMetric == ComparisonMetric.ERROR_RATE ? getError(source) : getLoss(source);
    }

    /** Returns the loss that progress lines, snapshots and metrics show: the training loss of a regression, else {@link #getLoss}. */
    public ScoreMeans getDisplayedLoss(ScoreSource source) {
        return comparisonMetric.usesTrainingLoss() ? getScore(source.trainingLoss) : getLoss(source);
    }

    /** Returns the sources that the task scores. TD tasks have no baselines. */
    public List<ScoreSource> getScoreSources() {
        return task.learnsFromTransitions() ? ScoreSource.LEARNED : List.of(ScoreSource.values());
    }

    /** Returns true if the loss is log loss and the error is the misclassification rate. */
    public boolean isClassification() {
        return task.getPredictionType().isClassification();
    }

    TrainingStatistics withConvergence(ConvergenceStatistics newConvergence) {
        return new TrainingStatistics(
                task,
                trainedCount,
                unlabelledCount,
                rejectionCounts,
                scores,
                comparisonMetric,
                stepSize,
                evictedKeyCount,
                newConvergence,
                episodes);
    }

    /** Combines the statistics of two partitions. */
    public TrainingStatistics plus(TrainingStatistics other) {
        Map<RejectionReason, Long> combinedRejectionCounts = new TreeMap<>(rejectionCounts);
        other.rejectionCounts.forEach((reason, count) -> combinedRejectionCounts.merge(reason, count, Long::sum));
        Map<Score, ScoreMeans> combinedScores = new TreeMap<>(scores);
        other.scores.forEach((score, mean) -> combinedScores.merge(score, mean, ScoreMeans::plus));
        TrainingStatistics active = other.getReadCount() > 0 || getReadCount() == 0 ? other : this;
        return new TrainingStatistics(
                active.task,
                trainedCount + other.trainedCount,
                unlabelledCount + other.unlabelledCount,
                combinedRejectionCounts,
                combinedScores,
                active.comparisonMetric,
                Math.max(stepSize, other.stepSize),
                evictedKeyCount + other.evictedKeyCount,
                convergence.merge(other.convergence),
                episodes.plus(
                        other.episodes,
                        (double) other.trainedCount / (double) Math.max(1, trainedCount + other.trainedCount)));
    }
}

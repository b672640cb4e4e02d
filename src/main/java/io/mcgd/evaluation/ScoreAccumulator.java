package io.mcgd.evaluation;

import io.mcgd.math.Winsorizer;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;

/**
 * Accumulates the weighted means of each score. Predictions made in the first horizon are summed separately: the served
 * model is all zeros then, and with labels far from zero its loss would dominate all later samples.
 *
 * <p>In the recent means, a sample's weight is reduced until neither it nor its losses are outliers.
 */
public final class ScoreAccumulator implements Checkpointed {
    private static final double RECENT_DECAY_FACTOR = 1 - 1e-3;
    private static final Score[] ALL_SCORES = Score.values();
    private static final int SCORE_COUNT = ALL_SCORES.length;

    // At this interval, a smaller recent sum is flushed to zero, because arithmetic on subnormal doubles is slow.
    private static final int FLUSH_INTERVAL = 1024;
    private static final double MIN_SUM = 1e-300;

    /** A mean of fewer samples after the first horizon is too noisy to report. */
    private static final int MIN_LATER_SAMPLES = 100;

    /**
     * A sample whose weight, or whose loss under models and baselines alike, exceeds the bound by this factor is corrupt. It
     * would decide the comparison with the baselines by itself, so it is summed with the first horizon.
     */
    private static final double CORRUPT_RATIO = 1e4;

    private final Sums firstHorizonSums = new Sums();
    private final Sums laterSums = new Sums();
    private final Winsorizer weights = new Winsorizer();
    private final Winsorizer modelLosses = new Winsorizer();
    private Winsorizer baselineLosses = new Winsorizer();

    // The sample between beginSample and endSample.
    private final double[] values = new double[SCORE_COUNT];
    private Sums currentSums = firstHorizonSums;
    private double currentWeight;
    private double weightFactor;

    /** One bit for each score that has been added; some tasks have no baselines. */
    private int addedScoreMask;

    private static final class Sums {
        double[] overall = new double[SCORE_COUNT];
        double[] recent = new double[SCORE_COUNT];
        double weight;
        double recentWeight;
        long sampleCount;

        void addOverall(double[] values, double sampleWeight) {
            weight += sampleWeight;
            for (int i = 0; i < SCORE_COUNT; i++) {
                overall[i] += sampleWeight * values[i];
            }
        }

        void addRecent(double[] values, double sampleWeight) {
            sampleCount++;
            if (sampleWeight > 0) {
                recentWeight = RECENT_DECAY_FACTOR * recentWeight + sampleWeight;
                for (int i = 0; i < SCORE_COUNT; i++) {
                    recent[i] = RECENT_DECAY_FACTOR * recent[i] + sampleWeight * values[i];
                }
            }
            if (sampleCount % FLUSH_INTERVAL == 0) {
                for (int i = 0; i < SCORE_COUNT; i++) {
                    recent[i] = recent[i] < MIN_SUM ? 0 : recent[i];
                }
            }
        }

        void clearRecent() {
            Arrays.fill(recent, 0);
            recentWeight = 0;
        }

        void serialize(StateSerializer serializer) {
            // An earlier release may have stored fewer scores.
            overall = Arrays.copyOf(serializer.readOrWrite(overall), SCORE_COUNT);
            recent = Arrays.copyOf(serializer.readOrWrite(recent), SCORE_COUNT);
            weight = serializer.readOrWrite(weight);
            recentWeight = serializer.readOrWrite(recentWeight);
            sampleCount = serializer.readOrWrite(sampleCount);
        }
    }

    /** Begins a sample. The caller then calls {@link #add} once for each score, and {@link #endSample}. */
    void beginSample(double sampleWeight, boolean inFirstHorizon) {
        currentWeight = sampleWeight;
        currentSums = inFirstHorizon ? firstHorizonSums : laterSums;
        weightFactor = sampleWeight > 0 ? weights.addAndComputeFactor(sampleWeight) : 1;
    }

    /** Returns the winsorized weight of the current sample. */
    double getBoundedWeight() {
        return weightFactor * currentWeight;
    }

    /** Returns whether the current sample showed that earlier sample weights were outliers. */
    boolean hasWeightIncidentEnded() {
        return currentWeight > 0 && weights.hasIncidentEnded();
    }

    /** Restarts the recent means, because the baselines had learned from outliers. */
    void restartRecentMeans() {
        currentSums.clearRecent();
        baselineLosses = new Winsorizer();
    }

    public void add(Score score, double value) {
        int index = score.getStoredIndex();
        addedScoreMask |= 1 << index;
        values[index] = value;
    }

    /**
     * Adds the scores of the current sample to the means.
     *
     * @param isLossUnbounded true for a squared error; false for a log loss, which has a maximum
     */
    public void endSample(boolean isLossUnbounded) {
        double modelFactor = 1;
        double baselineFactor = 1;
        boolean hasIncidentEnded = hasWeightIncidentEnded();
        if (isLossUnbounded && currentWeight > 0) {
            modelFactor = modelLosses.addAndComputeFactor(addScores(values, Score.LIVE_LOSS, Score.SERVED_LOSS));
            baselineFactor = hasScore(Score.PRIOR_LOSS)
                    ? baselineLosses.addAndComputeFactor(addScores(values, Score.PRIOR_LOSS, Score.REPEAT_LOSS))
                    : modelFactor;
            hasIncidentEnded |= isRecentMeanDistorted(modelLosses, Score.LIVE_LOSS, Score.SERVED_LOSS)
                    || isRecentMeanDistorted(baselineLosses, Score.PRIOR_LOSS, Score.REPEAT_LOSS);
        }
        if (hasIncidentEnded) {
            currentSums.clearRecent();
        }

        boolean isCorrupt = isCorrupt(weightFactor) || (isCorrupt(modelFactor) && isCorrupt(baselineFactor));
        (isCorrupt ? firstHorizonSums : currentSums).addOverall(values, currentWeight);
        currentSums.addRecent(
                values, getBoundedWeight() * (modelFactor < baselineFactor ? modelFactor : baselineFactor));
    }

    /** Returns whether an incident has just ended, and has left a recent mean above the bound of a single loss. */
    private boolean isRecentMeanDistorted(Winsorizer losses, Score first, Score second) {
        if (!losses.hasIncidentEnded()) {
            return false;
        }
        double mean = addScores(currentSums.recent, first, second) / currentSums.recentWeight;
        return losses.winsorize(mean) < mean;
    }

    /** A factor of 0 comes from a bound of 0, which gives no scale to compare with. */
    private static boolean isCorrupt(double factor) {
        return factor < 1 / CORRUPT_RATIO && factor > 0;
    }

    private static double addScores(double[] values, Score first, Score second) {
        return values[first.getStoredIndex()] + values[second.getStoredIndex()];
    }

    private boolean hasScore(Score score) {
        return (addedScoreMask & 1 << score.getStoredIndex()) != 0;
    }

    public Map<Score, TrainingStatistics.ScoreMeans> computeMeans() {
        Map<Score, TrainingStatistics.ScoreMeans> means = new EnumMap<>(Score.class);
        for (Score score : ALL_SCORES) {
            if (firstHorizonSums.weight + laterSums.weight > 0 && hasScore(score)) {
                means.put(score, computeScoreMeans(score));
            }
        }
        return means;
    }

    private TrainingStatistics.ScoreMeans computeScoreMeans(Score score) {
        int index = score.getStoredIndex();
        double totalWeight = firstHorizonSums.weight + laterSums.weight;
        double overall = (firstHorizonSums.overall[index] + laterSums.overall[index]) / totalWeight;
        if (laterSums.sampleCount < MIN_LATER_SAMPLES || laterSums.weight == 0) {
            double recent = TrainingStatistics.ScoreSource.SERVED.hasScore(score)
                    ? Double.NaN
                    : firstHorizonSums.recent[index] / firstHorizonSums.recentWeight;
            return new TrainingStatistics.ScoreMeans(overall, recent, totalWeight, Double.NaN, 0);
        }
        return new TrainingStatistics.ScoreMeans(
                overall,
                laterSums.recent[index] / laterSums.recentWeight,
                totalWeight,
                laterSums.overall[index] / laterSums.weight,
                laterSums.weight);
    }

    @Override
    public int getStateVersion() {
        return 2;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        firstHorizonSums.serialize(serializer);
        laterSums.serialize(serializer);
        addedScoreMask = serializer.readOrWrite(addedScoreMask);
        if (serializer.getSectionVersion() >= 2) {
            serializer.readOrWriteSection("weights", weights);
            serializer.readOrWriteSection("model-losses", modelLosses);
            serializer.readOrWriteSection("baseline-losses", baselineLosses);
        }
    }
}

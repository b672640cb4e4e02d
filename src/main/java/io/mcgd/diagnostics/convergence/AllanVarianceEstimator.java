package io.mcgd.diagnostics.convergence;

import io.mcgd.state.StateSerializer;
import java.util.Arrays;

/**
 * Estimates the variance of a short vector at each time scale. Level l takes the means of successive pairs of blocks of
 * 2^l values and averages half their squared difference, the Allan variance. Unlike the ordinary variance, it is
 * insensitive to the shift in the mean when the reference model is replaced. Several series may share one instance.
 */
final class AllanVarianceEstimator {
    static final int DIMENSION = 8;

    private static final int LEVEL_COUNT = 17;
    private static final int MIN_PAIR_COUNT = 64;

    /**
     * The fraction of the autocorrelation time that a level must observe for its blocks to count as nearly independent.
     */
    private static final double MIN_OBSERVED_FRACTION = 0.5;

    /** Allows about twice the estimation error of the ratio between two levels of a scalar series. */
    private static final double MAX_GROWTH_RATIO = 1.35;

    private double[] sums = new double[LEVEL_COUNT];
    private double[] weights = new double[LEVEL_COUNT];
    private long[] pairCounts = new long[LEVEL_COUNT];

    /** The unpaired block means of one series, at most one per level. */
    static final class Series {
        private double[] unpairedMeans = new double[0];
        private long valueCount;

        void clear() {
            valueCount = 0;
        }

        void serialize(StateSerializer serializer) {
            unpairedMeans = serializer.readOrWrite(unpairedMeans);
            valueCount = serializer.readOrWrite(valueCount);
        }
    }

    /** Appends {@code value} to {@code series}. Overwrites {@code value}. */
    void add(Series series, double[] value, double weight) {
        int level = 0;
        for (long carry = series.valueCount++; level < LEVEL_COUNT && (carry & 1) == 1; carry >>= 1, level++) {
            double squaredDifference = 0;
            for (int i = 0; i < DIMENSION; i++) {
                double previous = series.unpairedMeans[level * DIMENSION + i];
                squaredDifference += (value[i] - previous) * (value[i] - previous);
                value[i] = (value[i] + previous) / 2;
            }
            // Weight a pair by its first value, because a long pair may extend back to the inaccurate initial reference
            // models.
            double pairWeight = weight * (double) (series.valueCount - (2L << level)) / (double) series.valueCount;
            sums[level] += pairWeight * squaredDifference / 2;
            weights[level] += pairWeight;
            pairCounts[level]++;
        }
        if (series.unpairedMeans.length < (level + 1) * DIMENSION) {
            series.unpairedMeans = Arrays.copyOf(series.unpairedMeans, (level + 1) * DIMENSION);
        }
        System.arraycopy(value, 0, series.unpairedMeans, level * DIMENSION, DIMENSION);
    }

    private double getAllanVariance(int level) {
        return weights[level] > 0 ? sums[level] / weights[level] : 0;
    }

    /** Returns the variance of the means of blocks of 2^level values. */
    double computeVariance(int level) {
        double sum = 0;
        for (int higherLevel = level; higherLevel < LEVEL_COUNT; higherLevel++) {
            sum += getAllanVariance(higherLevel) / 2;
        }
        return sum;
    }

    /** Returns the highest level with at least {@code MIN_PAIR_COUNT} pairs, or -1. */
    private int findTopLevel() {
        int topLevel = -1;
        while (topLevel + 1 < LEVEL_COUNT && pairCounts[topLevel + 1] >= MIN_PAIR_COUNT) {
            topLevel++;
        }
        return topLevel;
    }

    private double estimateTimeAtLevel(int level, double variance) {
        return (1 << level) * getAllanVariance(level) / variance;
    }

    /** @param variance the variance of single values */
    AutocorrelationTime estimateTime(double variance) {
        int topLevel = findTopLevel();
        if (topLevel < 0 || !(variance > 0) || Double.isInfinite(variance)) {
            return AutocorrelationTime.UNKNOWN;
        }
        double topLevelTime = estimateTimeAtLevel(topLevel, variance);
        if (topLevel < 2 || (1 << topLevel) < 5 * topLevelTime || isStillIncreasing(topLevel, variance)) {
            // Ordinary batch means capture more of a correlation that is longer than the block size.
            return new AutocorrelationTime(
                    Math.max(topLevelTime, (2 << topLevel) * computeVariance(topLevel + 1) / variance), true);
        }
        // Lower levels have more pairs and reduce the variance of the estimate, after correcting for the bias of their
        // shorter blocks.
        double initialEstimate = estimatePooledTime(topLevel, variance);
        double observedTimeSum = 0;
        double fractionSum = 0;
        for (int level = topLevel - 2; level <= topLevel; level++) {
            observedTimeSum += estimateTimeAtLevel(level, variance);
            fractionSum += computeObservedFraction(initialEstimate, 1 << level);
        }
        return new AutocorrelationTime(observedTimeSum / fractionSum, false);
    }

    /**
     * Returns the weighted mean estimate of {@code firstLevel} and the next two levels. Higher levels have so few pairs
     * that one replacement of the reference model distorts them.
     */
    private double estimatePooledTime(int firstLevel, double variance) {
        double sum = 0;
        double weight = 0;
        for (int level = firstLevel; level < Math.min(LEVEL_COUNT, firstLevel + 3); level++) {
            sum += weights[level] * estimateTimeAtLevel(level, variance);
            weight += weights[level];
        }
        return sum / weight;
    }

    /**
     * Whether the estimate at {@code topLevel} exceeds what geometric decay predicts from blocks a quarter of the size.
     * A diffusion grows by only sqrt(2) per level, which adjacent levels cannot distinguish from noise.
     */
    private boolean isStillIncreasing(int topLevel, double variance) {
        double time = estimatePooledTime(topLevel, variance);
        return time * computeObservedFraction(time, 1 << (topLevel - 2))
                > MAX_GROWTH_RATIO * estimateTimeAtLevel(topLevel - 2, variance);
    }

    /**
     * Returns the fraction of {@code time} that blocks of {@code blockSize} observe if the correlation decays
     * geometrically.
     */
    private static double computeObservedFraction(double time, int blockSize) {
        if (time <= 1) {
            return 1;
        }
        double decayExponent = 2 * time * blockSize / (time * time - 1);
        return 1 - (3 - 4 * StrictMath.exp(-decayExponent) + StrictMath.exp(-2 * decayExponent)) / (2 * decayExponent);
    }

    /**
     * Returns the smallest block size at and above which every level observes at least {@code MIN_OBSERVED_FRACTION} of
     * {@code time}.
     */
    int findDecorrelationBlockSize(double time) {
        double variance = computeVariance(0);
        int level = Math.max(0, findTopLevel());
        while (level > 0 && estimateTimeAtLevel(level - 1, variance) >= MIN_OBSERVED_FRACTION * time) {
            level--;
        }
        return 1 << level;
    }

    void clear() {
        Arrays.fill(sums, 0);
        Arrays.fill(weights, 0);
        Arrays.fill(pairCounts, 0);
    }

    void serialize(StateSerializer serializer) {
        sums = serializer.readOrWrite(sums);
        weights = serializer.readOrWrite(weights);
        pairCounts = serializer.readOrWrite(pairCounts);
    }
}

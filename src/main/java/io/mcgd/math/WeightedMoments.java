package io.mcgd.math;

import io.mcgd.state.StateSerializer;

/** The weighted mean and variance of a sequence of values. */
public final class WeightedMoments {
    /** The significance threshold in standard errors. It is high because every state is tested on every visit. */
    private static final double Z_THRESHOLD = 5;

    private static final double RELATIVE_TOLERANCE = 1e-9;

    public double weightSum;
    public double sum;
    private double sumOfSquares;
    private double squaredWeightSum;

    public void add(double value, double weight) {
        weightSum += weight;
        sum += weight * value;
        sumOfSquares += weight * value * value;
        squaredWeightSum += weight * weight;
    }

    public void addAll(WeightedMoments other) {
        weightSum += other.weightSum;
        sum += other.sum;
        sumOfSquares += other.sumOfSquares;
        squaredWeightSum += other.squaredWeightSum;
    }

    public void decay(double decayFactor) {
        weightSum *= decayFactor;
        sum *= decayFactor;
        sumOfSquares *= decayFactor;
        squaredWeightSum *= decayFactor * decayFactor;
    }

    double getMean() {
        return sum / weightSum;
    }

    public double getVariance() {
        return Math.max(0, sumOfSquares / weightSum - getMean() * getMean());
    }

    /**
     * Returns the variance of the difference between this mean and the mean of {@code subset}, for values of unit
     * variance.
     */
    public double computeVarianceFactor(WeightedMoments subset) {
        double excess = 1 / subset.weightSum - 1 / weightSum;
        return subset.squaredWeightSum * excess * excess
                + Math.max(0, squaredWeightSum - subset.squaredWeightSum) / (weightSum * weightSum);
    }

    /**
     * Tests whether the means differ. The squared difference is added to the variance, so that a few rare outcomes are
     * not significant, however large they are.
     */
    public boolean differsFrom(WeightedMoments subset, double varianceFactor) {
        double meanDifference = Math.abs(subset.getMean() - getMean());
        double varianceBound = Math.max(getVariance(), subset.getVariance() + meanDifference * meanDifference);
        return meanDifference > RELATIVE_TOLERANCE * Math.abs(getMean())
                && meanDifference * meanDifference > Z_THRESHOLD * Z_THRESHOLD * varianceBound * varianceFactor;
    }

    public void serialize(StateSerializer serializer) {
        weightSum = serializer.readOrWrite(weightSum);
        sum = serializer.readOrWrite(sum);
        sumOfSquares = serializer.readOrWrite(sumOfSquares);
        squaredWeightSum = serializer.readOrWrite(squaredWeightSum);
    }
}

package io.mcgd.features;

import io.mcgd.state.StateSerializer;

/** A sequential test of whether one feature's outlying values should switch between clipped and unclipped. */
final class ClipLimitStatistics {
    /**
     * In standard errors. The score is self-normalized, so significance needs at least three samples, however large
     * their gains.
     */
    private static final double Z_THRESHOLD = 1.7;

    private static final double DECAY_FACTOR = 0.99;

    /**
     * The weight in the variance of the loss that remains under both alternatives, so that negligible gains are not
     * significant.
     */
    private static final double RESIDUAL_LOSS_WEIGHT = 0.25;

    /** Bounds the variance increment, so that one outlying label cannot dominate all later samples. */
    private static final double MAX_VARIANCE_GROWTH = 100;

    private double score;
    private double scoreVariance;

    /** The largest magnitude, in standard deviations, at which the unclipped value reduced the loss. */
    double maxConfirmedMagnitude;

    /** The sum, over clipped values, of the clip limit times the excess over it. */
    double clippedProductSum;

    long lastTestSample;

    /** Adds one sample's losses under both alternatives, and returns whether to switch to the other alternative. */
    boolean updateAndTest(double currentLoss, double alternativeLoss) {
        double gain = currentLoss - alternativeLoss;
        double varianceIncrement = Math.abs(gain) + RESIDUAL_LOSS_WEIGHT * Math.min(currentLoss, alternativeLoss);
        if (!(varianceIncrement > 0 && Double.isFinite(varianceIncrement))) {
            return false;
        }
        double weight = scoreVariance > 0 ? Math.min(1, MAX_VARIANCE_GROWTH * scoreVariance / varianceIncrement) : 1;
        score = DECAY_FACTOR * score + Math.copySign(Math.sqrt(weight * Math.abs(gain)), gain);
        scoreVariance = DECAY_FACTOR * DECAY_FACTOR * scoreVariance + weight * varianceIncrement;
        boolean isSignificant = score > Z_THRESHOLD * Math.sqrt(scoreVariance);
        if (isSignificant) {
            score = scoreVariance = 0;
        }
        return isSignificant;
    }

    void serialize(StateSerializer serializer) {
        score = serializer.readOrWrite(score);
        scoreVariance = serializer.readOrWrite(scoreVariance);
        maxConfirmedMagnitude = serializer.readOrWrite(maxConfirmedMagnitude);
        clippedProductSum = serializer.readOrWrite(clippedProductSum);
        lastTestSample = serializer.readOrWrite(lastTestSample);
    }
}

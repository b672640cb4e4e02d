package io.mcgd.diagnostics.convergence;

import io.mcgd.state.StateSerializer;

/**
 * The squared norm of the mean gradient at a frozen model, estimated from one window of samples.
 *
 * @param squaredNorm an unbiased estimate, which can therefore be negative
 * @param meanSampleSquaredNorm the mean squared norm of a single sample's gradient
 */
public record GradientNorm(double squaredNorm, double standardError, double meanSampleSquaredNorm) {
    public static final GradientNorm UNKNOWN = new GradientNorm(Double.NaN, Double.NaN, Double.NaN);

    private static final double RELATIVE_TOLERANCE = 0.01;

    /** Returns the upper limit of the 95% confidence interval. */
    public double getUpperBound() {
        return Math.max(0, squaredNorm + 2 * standardError);
    }

    /** Returns the convergence threshold for {@link #getUpperBound}. */
    public double getTolerance() {
        return RELATIVE_TOLERANCE * meanSampleSquaredNorm;
    }

    /** Returns false if every gradient was 0, because such samples are no evidence of a fit. */
    public boolean isWithinTolerance() {
        return getUpperBound() < getTolerance();
    }

    public boolean isClearlyAboveTolerance() {
        return squaredNorm - 2 * standardError > 2 * getTolerance();
    }

    GradientNorm serialize(StateSerializer serializer) {
        return new GradientNorm(
                serializer.readOrWrite(squaredNorm),
                serializer.readOrWrite(standardError),
                serializer.readOrWrite(meanSampleSquaredNorm));
    }
}

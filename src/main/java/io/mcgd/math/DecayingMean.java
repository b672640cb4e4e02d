package io.mcgd.math;

import io.mcgd.state.StateSerializer;

/**
 * Polynomial-decay averaging (Shamir and Zhang, 2013): value n has the gain {@code (eta + 1) / (n + eta)}. A lower bound
 * on the gain limits the window, so that the mean follows a change.
 */
public final class DecayingMean {
    private final double eta;
    private final double minGain;

    private double mean;
    private long count;

    /** Creates a mean of about the latest half of its values, and of at most about 10,000. */
    public DecayingMean() {
        this(1, 1e-4);
    }

    private DecayingMean(double eta, double minGain) {
        this.eta = eta;
        this.minGain = minGain;
    }

    /** Returns a mean that is arithmetic for the first {@code windowSize} values, and exponential after them. */
    public static DecayingMean withWindow(int windowSize) {
        return new DecayingMean(0, 1.0 / windowSize);
    }

    /** Returns the new mean. */
    public double add(double value) {
        mean += Math.max(minGain, (eta + 1) / (++count + eta)) * (value - mean);
        return mean;
    }

    public void clear() {
        set(0, 0);
    }

    /** Makes this the mean of {@code newCount} values. */
    public void set(long newCount, double newMean) {
        count = newCount;
        mean = newMean;
    }

    public boolean isEmpty() {
        return count == 0;
    }

    public double get() {
        return mean;
    }

    public void serialize(StateSerializer serializer) {
        mean = serializer.readOrWrite(mean);
        count = serializer.readOrWrite(count);
    }
}

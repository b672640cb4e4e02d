package io.mcgd.diagnostics.convergence;

import io.mcgd.state.StateSerializer;

/**
 * Integrated autocorrelation time: the number of consecutive samples that carry as much information as one independent
 * sample.
 *
 * @param samples the time in samples; NaN until there is an estimate
 * @param isLowerBound whether the stream is still too short to show the full correlation length
 */
public record AutocorrelationTime(double samples, boolean isLowerBound) {
    public static final AutocorrelationTime UNKNOWN = new AutocorrelationTime(Double.NaN, true);

    public boolean isKnown() {
        return !Double.isNaN(samples);
    }

    /** Returns a time of at least one sample. Negative correlation gives a shorter estimate, but no additional samples. */
    public AutocorrelationTime clampToOneSample() {
        return new AutocorrelationTime(Math.max(1, samples), isLowerBound);
    }

    AutocorrelationTime serialize(StateSerializer serializer) {
        return new AutocorrelationTime(serializer.readOrWrite(samples), serializer.readOrWrite(isLowerBound));
    }
}

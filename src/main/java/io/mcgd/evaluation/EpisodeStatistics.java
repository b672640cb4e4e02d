package io.mcgd.evaluation;

/**
 * Episode statistics of a value or control job. Each moving average is NaN until it has a value.
 *
 * @param endedCount the number of episodes that were terminated or truncated
 * @param cutTraceCount the number of times that a gap or a rejected transition interrupted a trajectory
 * @param meanReturn the undiscounted sum of rewards, averaged over about the last 100 uninterrupted episodes
 * @param meanLength the number of steps, averaged over the same episodes
 * @param meanValue the live model's value estimate, averaged over about the last 1000 observations
 * @param tdError the root mean square of about the last 1000 TD errors
 */
public record EpisodeStatistics(
        long endedCount, long cutTraceCount, double meanReturn, double meanLength, double meanValue, double tdError) {
    /** The statistics of a supervised job, which has no episodes. */
    public static final EpisodeStatistics NONE =
            new EpisodeStatistics(0, 0, Double.NaN, Double.NaN, Double.NaN, Double.NaN);

    /**
     * Combines the statistics of two partitions; {@code otherFraction} is the fraction of their samples that belongs to
     * {@code other}.
     */
    public EpisodeStatistics plus(EpisodeStatistics other, double otherFraction) {
        return new EpisodeStatistics(
                endedCount + other.endedCount,
                cutTraceCount + other.cutTraceCount,
                interpolateMeans(meanReturn, other.meanReturn, otherFraction),
                interpolateMeans(meanLength, other.meanLength, otherFraction),
                interpolateMeans(meanValue, other.meanValue, otherFraction),
                Math.sqrt(interpolateMeans(tdError * tdError, other.tdError * other.tdError, otherFraction)));
    }

    private static double interpolateMeans(double value, double otherValue, double otherFraction) {
        if (Double.isNaN(value) || Double.isNaN(otherValue)) {
            return Double.isNaN(value) ? otherValue : value;
        }
        return value + otherFraction * (otherValue - value);
    }
}

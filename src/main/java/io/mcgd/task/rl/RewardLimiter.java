package io.mcgd.task.rl;

import io.mcgd.math.WindowedQuantileSketch;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;

/**
 * Maintains the largest magnitude of a reward that is trained on: a multiple of the largest one that recurs. The TD
 * algorithms store every reward and apply the current limit when they read it. A rare reward therefore counts from its
 * first occurrence once it has recurred, and a burst stops counting once it has ended.
 */
final class RewardLimiter implements Checkpointed {
    /** The limit, as a multiple of the largest recurring magnitude. */
    static final int LIMIT_FACTOR = 16;

    /** In blocks. */
    private static final int WINDOW_SIZE = 1 << 20;

    /** The sketch receives the maximum of each block of rewards, which lengthens the bursts that it ignores. */
    private static final int MAX_BLOCK_SIZE = 16;

    /** The block size is the reward count divided by this number, so that a short stream adapts quickly. */
    private static final int MIN_BLOCK_COUNT = 512;

    /** While only zeros recur, the smallest other magnitude so far sets the limit, up to this value. */
    private static final double MAX_LIMIT_WITHOUT_SCALE = 1000;

    /** So few rewards do not show which recur, so the limit is higher by {@code WARM_UP_FACTOR}. */
    private static final int WARM_UP_COUNT = 100;

    private static final double WARM_UP_FACTOR = 1024;

    /** Values must be relearned if they were trained on a reward that exceeds the current limit by this factor. */
    private static final double RESTART_FACTOR = 32;

    private final WindowedQuantileSketch blockMaxima = new WindowedQuantileSketch(WINDOW_SIZE);
    private long rewardCount;
    private int blockSize;
    private double blockMaximum;
    private double minMagnitude = Double.POSITIVE_INFINITY;
    private double limit = Double.POSITIVE_INFINITY;

    /** The largest magnitude that was trained on since the last restart. */
    private double maxAcceptedMagnitude;

    /** Adds {@code reward}, and returns whether the values must be relearned, because earlier rewards were outliers. */
    boolean add(double reward) {
        double magnitude = Math.abs(reward);
        minMagnitude = magnitude > 0 && magnitude < minMagnitude ? magnitude : minMagnitude;
        blockMaximum = Math.max(blockMaximum, magnitude);
        if (++blockSize >= Math.min(MAX_BLOCK_SIZE, ++rewardCount / MIN_BLOCK_COUNT)) {
            blockMaxima.add(blockMaximum);
            blockMaximum = blockSize = 0;
        }
        double recurringMagnitude = blockMaxima.getHighQuantile();
        limit = recurringMagnitude > 0
                ? LIMIT_FACTOR * recurringMagnitude
                : Math.min(MAX_LIMIT_WITHOUT_SCALE, LIMIT_FACTOR * minMagnitude);
        limit *= rewardCount <= WARM_UP_COUNT ? WARM_UP_FACTOR : 1;
        boolean requiresRestart = maxAcceptedMagnitude > RESTART_FACTOR * limit;
        maxAcceptedMagnitude = Math.max(
                requiresRestart ? 0 : maxAcceptedMagnitude,
                Math.max(recurringMagnitude, magnitude <= limit ? magnitude : 0));
        return requiresRestart;
    }

    double getLimit() {
        return limit;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        serializer.readOrWriteSection("sketch", blockMaxima);
        rewardCount = serializer.readOrWrite(rewardCount);
        blockSize = serializer.readOrWrite(blockSize);
        blockMaximum = serializer.readOrWrite(blockMaximum);
        minMagnitude = serializer.readOrWrite(minMagnitude);
        limit = serializer.readOrWrite(limit);
        maxAcceptedMagnitude = serializer.readOrWrite(maxAcceptedMagnitude);
    }
}

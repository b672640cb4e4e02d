package io.mcgd.math;

import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;

/**
 * Bounds the values that enter a running statistic, with a {@link WindowedQuantileSketch}. A long incident passes those
 * bounds while it lasts, so this class also reports its end, at which the caller restarts the statistic.
 */
public final class Winsorizer implements Checkpointed {
    private static final int WINDOW_SIZE = 1 << 20;

    /** A returned value was part of an incident if it is now this many interquantile ranges beyond a quantile. */
    private static final double INCIDENT_RANGE_COUNT = 30;

    /** The first values are returned unchanged, because so few do not show which are outliers. */
    private static final int WARM_UP_COUNT = 16;

    /**
     * Once the sketch has {@code MIN_COUNT_FOR_BLOCKS} values, it receives only the extremes of each block of values between
     * its quantiles. That takes most of its cost out of the training loop.
     */
    private static final int BLOCK_SIZE = 16;

    private static final int MIN_COUNT_FOR_BLOCKS = 512;

    private final WindowedQuantileSketch sketch = new WindowedQuantileSketch(WINDOW_SIZE);
    private double minReturned = Double.POSITIVE_INFINITY;
    private double maxReturned = Double.NEGATIVE_INFINITY;
    private double blockMin = Double.POSITIVE_INFINITY;
    private double blockMax = Double.NEGATIVE_INFINITY;
    private int blockCount;
    private boolean hasIncidentEnded;

    /** Adds {@code value} and returns it winsorized. A value that is not finite is returned unchanged. */
    public double addAndWinsorize(double value) {
        hasIncidentEnded = false;
        if (value >= sketch.getLowQuantile()
                && value <= sketch.getHighQuantile()
                && sketch.getCount() >= MIN_COUNT_FOR_BLOCKS) {
            blockMin = Math.min(blockMin, value);
            blockMax = Math.max(blockMax, value);
            if (++blockCount == BLOCK_SIZE) {
                flushBlock();
            }
            return value;
        }
        return Double.isFinite(value) ? addToSketch(value) : value;
    }

    private void flushBlock() {
        addToSketch(blockMin);
        addToSketch(blockMax);
        blockMin = Double.POSITIVE_INFINITY;
        blockMax = Double.NEGATIVE_INFINITY;
        blockCount = 0;
    }

    private double addToSketch(double value) {
        sketch.add(value);
        boolean isWarm = sketch.getCount() > WARM_UP_COUNT;
        double bounded = isWarm ? sketch.winsorize(value) : value;
        double margin = INCIDENT_RANGE_COUNT * sketch.getRange();
        if (isWarm
                && (maxReturned > sketch.getHighQuantile() + margin
                        || minReturned < sketch.getLowQuantile() - margin)) {
            hasIncidentEnded = true;
            minReturned = sketch.getLowQuantile();
            maxReturned = sketch.getHighQuantile();
        }
        if (bounded < minReturned) {
            minReturned = bounded;
        }
        if (bounded > maxReturned) {
            maxReturned = bounded;
        }
        return bounded;
    }

    /** Adds the non-negative {@code magnitude}, and returns the factor from 0 to 1 that reduces it to the upper bound. */
    public double addAndComputeFactor(double magnitude) {
        double bounded = addAndWinsorize(magnitude);
        return bounded < magnitude ? bounded / magnitude : 1;
    }

    /** Returns {@code value} winsorized, without adding it. */
    public double winsorize(double value) {
        return sketch.winsorize(value);
    }

    /** Returns whether the last added value showed that some of the values returned before it were outliers. */
    public boolean hasIncidentEnded() {
        return hasIncidentEnded;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        serializer.readOrWriteSection("sketch", sketch);
        minReturned = serializer.readOrWrite(minReturned);
        maxReturned = serializer.readOrWrite(maxReturned);
        blockMin = serializer.readOrWrite(blockMin);
        blockMax = serializer.readOrWrite(blockMax);
        blockCount = serializer.readOrWrite(blockCount);
    }
}

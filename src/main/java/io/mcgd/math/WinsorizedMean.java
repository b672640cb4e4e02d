package io.mcgd.math;

import io.mcgd.state.StateSerializer;

/**
 * A {@link DecayingMean} of non-negative values, each capped at a multiple of the largest value that recurs in a {@link
 * WindowedQuantileSketch}. The mean restarts when it exceeds that value by far, which only a past incident can cause.
 */
public final class WinsorizedMean {
    private static final int WINDOW_SIZE = 1 << 20;

    /** The cap is relative to 0 and not to the low quantile, so that it leaves room above constant values. */
    private static final double MAX_VALUE_RATIO = 16;

    private static final double MAX_MEAN_RATIO = 2;

    private final WindowedQuantileSketch sketch = new WindowedQuantileSketch(WINDOW_SIZE);
    private final DecayingMean mean = new DecayingMean();

    /** Adds {@code value}, and returns it capped. */
    public double addAndWinsorize(double value) {
        sketch.add(value);
        double highQuantile = sketch.getHighQuantile();
        double cap = MAX_VALUE_RATIO * highQuantile;
        double winsorized = value > cap ? cap : value;
        if (mean.get() > MAX_MEAN_RATIO * highQuantile) {
            mean.clear();
        }
        mean.add(winsorized);
        return winsorized;
    }

    public double get() {
        return mean.get();
    }

    /** Returns the largest value that recurs, divided by the mean. */
    public double getPeakToMeanRatio() {
        return sketch.getHighQuantile() / mean.get();
    }

    /**
     * Lists the fields.
     *
     * @param hasSketch false to load a stored {@link DecayingMean}
     */
    public void serialize(StateSerializer serializer, boolean hasSketch) {
        mean.serialize(serializer);
        if (hasSketch) {
            serializer.readOrWriteSection("sketch", sketch);
        }
    }
}

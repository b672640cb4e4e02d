package io.mcgd.features;

import io.mcgd.math.WindowedQuantileSketch;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The mean, variance and mode of each numeric feature, from the current window and an exponentially decayed history of
 * earlier windows. Windows double in length up to {@code MAX_WINDOW_SIZE}.
 *
 * <p>The statistics restart when a {@link WindowedQuantileSketch} shows that they describe values that no longer occur.
 * Repeats of the previous value are subsampled for the sketch, so that an idle period or the zeros of a rare feature
 * displace its other values slowly. A constant feature has no sketch.
 */
final class FeatureStatistics {
    private static final double MIN_WINDOW_SIZE = 32;
    private static final double MAX_WINDOW_SIZE = 8192;
    private static final double HISTORY_DECAY_FACTOR = 0.75;

    private static final int SKETCH_WINDOW_SIZE = 2048;

    /** A feature with fewer values has no sketch, which saves memory for the many rare ones. */
    private static final int MIN_VALUE_COUNT = 16;

    private static final int REPEAT_SAMPLING_STRIDE = 8;

    /** The quantiles of fewer values are too noisy to use. */
    private static final int MIN_SKETCH_COUNT = 12;

    /** A standard deviation that exceeds that of the recent values by this ratio is stale. */
    private static final double MAX_SHRINK_RATIO = 100;

    /** The same, if the values have also shrunk towards 0, as a smaller unit makes them and a quiet period does not. */
    private static final double MAX_UNIT_RATIO = 16;

    /** The number of nearly consecutive clamped values that is attributed to a larger unit or a new level. */
    private static final int MAX_CLAMPED_COUNT = 48;

    /** The typical range of the quantiles or of the recent values, in standard deviations. */
    private static final double TYPICAL_RANGE = 5;

    /**
     * The majority-vote count at which the candidate is accepted as the mode. The count is capped at {@code
     * MAX_MODE_VOTES}.
     */
    private static final double MIN_MODE_VOTES = 8;

    private static final double MAX_MODE_VOTES = 256;
    private static final double MAX_DEVIATION_COUNT = 64;

    // Row layout: count, mean and sum of squared deviations of the window; the same for the history; the total count;
    // the mode candidate and its vote count; the count and mean square of the deviations from the mode; the previous
    // value; a leaky count of the recent values that were clamped.
    private static final int WINDOW = 0;
    private static final int HISTORY = 3;
    private static final int TOTAL_COUNT = 6;
    private static final int MODE = 7;
    private static final int MODE_VOTES = 8;
    private static final int DEVIATION_COUNT = 9;
    private static final int MEAN_SQUARED_DEVIATION = 10;
    private static final int PREVIOUS_VALUE = 11;
    private static final int CLAMPED_COUNT = 12;
    private static final int COLUMN_COUNT = 13;

    /** Row-major, with a row of {@code COLUMN_COUNT} values for each feature. */
    private double[] data = new double[0];

    private @Nullable WindowedQuantileSketch[] sketches = new WindowedQuantileSketch[0];
    private int featureCount;

    // Results of the last call to computeMoments.
    double mean;
    double variance;

    /** Adds {@code rawValue}, clamped to [{@code low}, {@code high}], and returns the feature's total value count. */
    long add(int featureIndex, double rawValue, double low, double high) {
        ensureRow(featureIndex);
        int offset = featureIndex * COLUMN_COUNT;
        updateSketch(featureIndex, rawValue);
        double value = rawValue;
        if (value < low || value > high) {
            value = value < low ? low : high;
            data[offset + CLAMPED_COUNT]++;
        } else if (data[offset + CLAMPED_COUNT] > 0) {
            data[offset + CLAMPED_COUNT] = Math.floor(0.75 * data[offset + CLAMPED_COUNT]);
        }
        double deviation = value - data[offset + WINDOW + 1];
        data[offset + WINDOW + 1] += deviation / ++data[offset + WINDOW];
        data[offset + WINDOW + 2] += deviation * (value - data[offset + WINDOW + 1]);
        updateMode(offset, value);
        return (long) ++data[offset + TOTAL_COUNT];
    }

    private void updateSketch(int featureIndex, double value) {
        int offset = featureIndex * COLUMN_COUNT;
        double previousValue = data[offset + PREVIOUS_VALUE];
        data[offset + PREVIOUS_VALUE] = value;
        long count = (long) data[offset + TOTAL_COUNT];
        if (count < MIN_VALUE_COUNT) {
            return;
        }
        if (value != previousValue || (count % REPEAT_SAMPLING_STRIDE == 0 && sketches[featureIndex] != null)) {
            WindowedQuantileSketch sketch = sketches[featureIndex];
            (sketch == null ? createSketch(featureIndex) : sketch).add(value);
        }
    }

    private WindowedQuantileSketch createSketch(int featureIndex) {
        WindowedQuantileSketch sketch = new WindowedQuantileSketch(SKETCH_WINDOW_SIZE);
        sketches[featureIndex] = sketch;
        return sketch;
    }

    private void ensureRow(int featureIndex) {
        featureCount = Math.max(featureCount, featureIndex + 1);
        if (featureCount * COLUMN_COUNT > data.length) {
            data = Arrays.copyOf(data, Math.max(featureCount * COLUMN_COUNT, data.length + data.length / 2));
            sketches = Arrays.copyOf(sketches, data.length / COLUMN_COUNT);
        }
    }

    /** Boyer-Moore majority vote. */
    private void updateMode(int offset, double value) {
        double deviation = value - data[offset + MODE];
        if (deviation == 0) {
            data[offset + MODE_VOTES] += data[offset + MODE_VOTES] < MAX_MODE_VOTES ? 1 : 0;
        } else if (data[offset + MODE_VOTES] <= 1) {
            data[offset + MODE] = value;
            data[offset + MODE_VOTES] = 1;
            data[offset + DEVIATION_COUNT] = data[offset + MEAN_SQUARED_DEVIATION] = 0;
        } else {
            data[offset + MODE_VOTES]--;
            double count = Math.min(MAX_DEVIATION_COUNT, data[offset + DEVIATION_COUNT] + 1);
            data[offset + DEVIATION_COUNT] = count;
            data[offset + MEAN_SQUARED_DEVIATION] +=
                    (deviation * deviation - data[offset + MEAN_SQUARED_DEVIATION]) / count;
        }
    }

    /**
     * Returns the root mean square of the non-zero deviations from the mode, or 0 if the feature has no dominant mode.
     */
    double getRmsDeviationFromMode(int featureIndex) {
        return hasMode(featureIndex) ? Math.sqrt(data[featureIndex * COLUMN_COUNT + MEAN_SQUARED_DEVIATION]) : 0;
    }

    private boolean hasMode(int featureIndex) {
        return data[featureIndex * COLUMN_COUNT + MODE_VOTES] >= MIN_MODE_VOTES;
    }

    /** Initializes a new feature, as if {@code count} values had given it this {@code center} and {@code scale}. */
    void initializeFromPrior(int featureIndex, double count, double center, double scale) {
        ensureRow(featureIndex);
        setHistory(featureIndex * COLUMN_COUNT, count, center, scale);
        data[featureIndex * COLUMN_COUNT + TOTAL_COUNT] = count;
        data[featureIndex * COLUMN_COUNT + PREVIOUS_VALUE] = center;
    }

    private void setHistory(int offset, double count, double center, double scale) {
        data[offset + HISTORY] = count;
        data[offset + HISTORY + 1] = center;
        data[offset + HISTORY + 2] = scale * scale * count;
    }

    /**
     * Restarts the statistics if the standard deviation is far too large for the quantiles, as after a short incident, or
     * for the last {@code recentCount} values, as after a long one or a change to a smaller unit; or if it is
     * far too small for nearly all recent values. The quantiles of a feature with a dominant mode describe too few
     * values to count.
     */
    private void restartIfStale(int featureIndex, long recentCount) {
        WindowedQuantileSketch sketch = sketches[featureIndex];
        if (sketch == null || sketch.getCount() < MIN_SKETCH_COUNT) {
            return;
        }
        double expectedRange = Math.sqrt(variance) * TYPICAL_RANGE;
        int count = (int) Math.min(recentCount, SKETCH_WINDOW_SIZE);
        if (data[featureIndex * COLUMN_COUNT + CLAMPED_COUNT] >= MAX_CLAMPED_COUNT) {
            restartFromRecent(featureIndex, sketch, MAX_CLAMPED_COUNT / 3);
        } else if (!hasMode(featureIndex)
                && sketch.getRange() > 0
                && sketch.getRange() < expectedRange / MAX_SHRINK_RATIO) {
            restart(featureIndex * COLUMN_COUNT, sketch.getLowQuantile(), sketch.getHighQuantile());
        } else if (sketch.getCount() >= count
                // The newest values alone nearly always rule it out, at a fraction of the cost.
                && isObsoleteFor(sketch, Math.min(count, MIN_SKETCH_COUNT))
                && isObsoleteFor(sketch, count)) {
            restartFromRecent(featureIndex, sketch, count);
        }
    }

    /** Returns whether the moments are far too wide for the last {@code count} values of {@code sketch}. */
    private boolean isObsoleteFor(WindowedQuantileSketch sketch, int count) {
        double low = sketch.getRecentMin(count);
        double high = sketch.getRecentMax(count);
        double expectedRange = Math.sqrt(variance) * TYPICAL_RANGE;
        boolean isSmallerUnit = 2 * Math.max(-low, high) < expectedRange / MAX_UNIT_RATIO;
        return isSmallerUnit || high - low < expectedRange / MAX_SHRINK_RATIO;
    }

    private void restartFromRecent(int featureIndex, WindowedQuantileSketch sketch, int count) {
        double low = sketch.getRecentMin(count);
        double high = sketch.getRecentMax(count);
        if (low < high) {
            restart(featureIndex * COLUMN_COUNT, low, high);
            sketch.clear();
        }
    }

    private void restart(int offset, double low, double high) {
        Arrays.fill(data, offset + WINDOW, offset + WINDOW + 3, 0);
        Arrays.fill(data, offset + MODE, offset + MEAN_SQUARED_DEVIATION + 1, 0);
        data[offset + CLAMPED_COUNT] = 0;
        double scale = (high - low) / TYPICAL_RANGE;
        mean = (low + high) / 2;
        variance = scale * scale;
        setHistory(offset, MIN_SKETCH_COUNT, mean, scale);
    }

    /**
     * Sets {@link #mean} and {@link #variance} to those of the feature.
     *
     * @param recentCount the number of consecutive values in a much smaller range that make the earlier ones obsolete
     */
    void computeMoments(int featureIndex, long recentCount) {
        poolMoments(featureIndex);
        restartIfStale(featureIndex, recentCount);
    }

    /** Pools the window and the history, and merges them if the window is full. */
    private void poolMoments(int featureIndex) {
        int window = featureIndex * COLUMN_COUNT + WINDOW;
        int history = featureIndex * COLUMN_COUNT + HISTORY;
        boolean full = data[window] >= Math.clamp(data[history], MIN_WINDOW_SIZE, MAX_WINDOW_SIZE);
        double count = data[window] + data[history];
        double meanDifference = data[history + 1] - data[window + 1];
        double historyFraction = data[history] / count;
        mean = data[window + 1] + historyFraction * meanDifference;
        variance = (data[window + 2] + data[history + 2]) / count
                + historyFraction * (1 - historyFraction) * meanDifference * meanDifference;
        if (full) {
            data[history] = HISTORY_DECAY_FACTOR * count;
            data[history + 1] = mean;
            data[history + 2] = variance * data[history];
            Arrays.fill(data, window, window + 3, 0);
        }
    }

    void serialize(StateSerializer serializer) {
        featureCount = serializer.readOrWrite(featureCount);
        int storedColumnCount = serializer.readOrWrite(COLUMN_COUNT);
        data = serializer.readOrWrite(data, featureCount * storedColumnCount);
        if (serializer.isLoading()) {
            sketches = new WindowedQuantileSketch[featureCount];
        }
        if (serializer.getSectionVersion() == 1) {
            widenRows(storedColumnCount);
            return;
        }
        for (int featureIndex : serializer.readOrWrite(IntStream.range(0, featureCount)
                .filter(index -> sketches[index] != null)
                .toArray())) {
            WindowedQuantileSketch sketch = sketches[featureIndex];
            (sketch == null ? createSketch(featureIndex) : sketch).serialize(serializer);
        }
    }

    /** Converts rows of version 1, which end before {@code PREVIOUS_VALUE}. */
    private void widenRows(int storedColumnCount) {
        double[] stored = data;
        data = new double[featureCount * COLUMN_COUNT];
        for (int featureIndex = 0; featureIndex < featureCount; featureIndex++) {
            int offset = featureIndex * COLUMN_COUNT;
            System.arraycopy(stored, featureIndex * storedColumnCount, data, offset, storedColumnCount);
            data[offset + PREVIOUS_VALUE] = data[offset + MODE];
        }
    }
}

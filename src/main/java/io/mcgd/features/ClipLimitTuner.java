package io.mcgd.features;

import static io.mcgd.features.FeatureSpace.DEFAULT_CLIP_LIMIT;

import io.mcgd.math.SparseVector;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Adapts the clip limit of each numeric feature. The values alone do not show whether the effect of a heavy tail is
 * linear or saturates, so the loss on an outlying value is evaluated with and without clipping, and the limit follows
 * the lower loss.
 */
final class ClipLimitTuner {
    /** A raised limit is this multiple of the largest magnitude at which the unclipped value reduced the loss. */
    private static final double LIMIT_MARGIN_FACTOR = 4;

    private static final double MAX_CLIP_LIMIT = 1000;

    /** Bounds the cost of the tests, and keeps one burst of outliers from being counted many times. */
    private static final int MIN_TEST_INTERVAL = 32;

    /**
     * A weight fitted to clipped values is too large for unclipped ones, so only this fraction of the excess is tested.
     */
    private static final double TESTED_EXCESS_FRACTION = 0.25;

    /** In standard deviations; bounds the contribution of one spike to {@link #estimateClippingBias}. */
    private static final double MAX_CLIPPED_EXCESS = 100;

    private static final int NO_ENTRY = 0;

    private final FeatureSpace space;
    private final IntConsumer beforeChange;
    private final SparseVector alternativeRow = new SparseVector();
    private @Nullable ClipLimitStatistics[] statisticsByFeature = new ClipLimitStatistics[0];
    private long lastTestSample;

    // The entry of the last row that is selected for a test, and its value before clipping.
    private int pendingEntry;
    private double unclippedValue;

    /**
     * Creates the tuner.
     *
     * @param beforeChange is called with a feature index before the clip limit of that feature changes
     */
    ClipLimitTuner(FeatureSpace space, IntConsumer beforeChange) {
        this.space = space;
        this.beforeChange = beforeChange;
    }

    /** Inspects the encoder's last row, and selects at most one of its outlying values for a test. */
    void observeRow(FeatureEncoder encoder, long sampleCount) {
        pendingEntry = NO_ENTRY;
        if (encoder.anyOutlier) {
            selectTestEntry(encoder.raw, encoder.numericEnd, sampleCount);
        }
    }

    private void selectTestEntry(SparseVector raw, int numericEnd, long sampleCount) {
        long maxInterval = sampleCount - lastTestSample >= MIN_TEST_INTERVAL ? -1 : sampleCount;
        for (int k = 1; k < numericEnd; k++) {
            int featureIndex = raw.indices[k];
            double value = space.scale(featureIndex, raw.values[k]);
            if (Math.abs(value) > DEFAULT_CLIP_LIMIT) {
                ClipLimitStatistics statistics = getOrCreateStatistics(featureIndex);
                double limit = space.getClipLimit(featureIndex);
                statistics.clippedProductSum += limit * Math.clamp(Math.abs(value) - limit, 0, MAX_CLIPPED_EXCESS);
                boolean isPossibleSpike = limit > DEFAULT_CLIP_LIMIT && Math.abs(value) > limit / LIMIT_MARGIN_FACTOR;
                long interval = isPossibleSpike ? Long.MAX_VALUE : sampleCount - statistics.lastTestSample;
                if (interval > maxInterval) {
                    maxInterval = interval;
                    pendingEntry = k;
                    unclippedValue = value;
                }
            }
        }
        if (hasPendingClipTest()) {
            lastTestSample = getOrCreateStatistics(raw.indices[pendingEntry]).lastTestSample = sampleCount;
        }
    }

    private ClipLimitStatistics getOrCreateStatistics(int featureIndex) {
        if (featureIndex >= statisticsByFeature.length) {
            statisticsByFeature = Arrays.copyOf(statisticsByFeature, 2 * featureIndex + 1);
        }
        ClipLimitStatistics statistics = statisticsByFeature[featureIndex];
        if (statistics == null) {
            statistics = new ClipLimitStatistics();
            statisticsByFeature[featureIndex] = statistics;
        }
        return statistics;
    }

    boolean hasPendingClipTest() {
        return pendingEntry != NO_ENTRY;
    }

    /**
     * Returns whether the value was a spike: larger than any confirmed magnitude, and with no lower loss when
     * unclipped.
     */
    boolean runClipTest(SparseVector row, ToDoubleFunction<SparseVector> loss) {
        int featureIndex = row.indices[pendingEntry];
        ClipLimitStatistics statistics = getOrCreateStatistics(featureIndex);
        double limit = space.getClipLimit(featureIndex);
        boolean raised = limit > DEFAULT_CLIP_LIMIT;
        double magnitude =
                Math.min(Math.abs(unclippedValue), Math.max(limit, LIMIT_MARGIN_FACTOR * DEFAULT_CLIP_LIMIT));
        alternativeRow.copyFrom(row);
        alternativeRow.values[pendingEntry] = Math.copySign(
                raised
                        ? DEFAULT_CLIP_LIMIT
                        : DEFAULT_CLIP_LIMIT + TESTED_EXCESS_FRACTION * (magnitude - DEFAULT_CLIP_LIMIT),
                unclippedValue);
        double currentLoss = loss.applyAsDouble(row);
        double alternativeLoss = loss.applyAsDouble(alternativeRow);
        boolean unclippedIsBetter = raised ? currentLoss < alternativeLoss : alternativeLoss < currentLoss;
        if (unclippedIsBetter) {
            statistics.maxConfirmedMagnitude = Math.max(statistics.maxConfirmedMagnitude, magnitude);
        }
        boolean shouldSwitch = statistics.updateAndTest(currentLoss, alternativeLoss);
        if (raised && shouldSwitch) {
            statistics.maxConfirmedMagnitude = 0;
            setClipLimit(featureIndex, DEFAULT_CLIP_LIMIT);
        } else if (raised || shouldSwitch) {
            setClipLimit(
                    featureIndex,
                    Math.max(limit, Math.min(MAX_CLIP_LIMIT, LIMIT_MARGIN_FACTOR * statistics.maxConfirmedMagnitude)));
        }
        return raised && !unclippedIsBetter && magnitude > limit / LIMIT_MARGIN_FACTOR;
    }

    private void setClipLimit(int featureIndex, double limit) {
        if (limit != space.getClipLimit(featureIndex)) {
            beforeChange.accept(featureIndex);
            space.setClipLimit(featureIndex, limit);
        }
    }

    /** Returns the approximate fraction by which clipping has inflated a feature's weight, if its effect is linear. */
    double estimateClippingBias(int featureIndex, long sampleCount) {
        ClipLimitStatistics statistics =
                featureIndex < statisticsByFeature.length ? statisticsByFeature[featureIndex] : null;
        return statistics == null ? 0 : statistics.clippedProductSum / (double) sampleCount;
    }

    void serialize(StateSerializer serializer) {
        lastTestSample = serializer.readOrWrite(lastTestSample);
        for (int featureIndex : serializer.readOrWrite(IntStream.range(0, statisticsByFeature.length)
                .filter(index -> statisticsByFeature[index] != null)
                .toArray())) {
            getOrCreateStatistics(featureIndex).serialize(serializer);
        }
    }
}

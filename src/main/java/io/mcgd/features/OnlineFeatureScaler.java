package io.mcgd.features;

import io.mcgd.data.Sample;
import io.mcgd.math.CopyOnWriteMatrix;
import io.mcgd.math.DenseMatrix;
import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.function.ToDoubleFunction;

/**
 * Grows a feature space from training samples and standardizes its numeric features online. A feature's scaling
 * parameters change only when they are out of tolerance, so on a stationary stream they become constant.
 */
public final class OnlineFeatureScaler implements Checkpointed {
    /** Is notified of changes to the feature space, so that a model can adjust its weights. */
    public interface FeatureSpaceListener {
        void grow(int featureCount);

        /** The scaling of a feature has changed as {@code old = factor * new + shift * x[indicatorIndex]}. */
        void rescale(int featureIndex, double factor, int indicatorIndex, double shift);
    }

    /**
     * In standard deviations. Larger values are clamped, which bounds the effect of one outlier on the scaling
     * parameters. The bounds of a quantile sketch would admit a new level too late for a short stream.
     */
    private static final double MAX_STANDARDISED_VALUE = 20;

    private static final double MAX_SCALE_RATIO = 1.5;
    private static final double MAX_PRECISE_SCALE_RATIO = 1.02;
    private static final double MAX_CENTER_SHIFT = 1;

    /**
     * The minimum scale as a fraction of a feature's RMS deviation from its mode, so that a typical deviation is within
     * the clip limit however rare it is.
     */
    private static final double MIN_SCALE_TO_MODE_DEVIATION_RATIO = 0.3;

    private static final int SCALING_CHECK_INTERVAL = 16;
    private static final int WARM_UP_SAMPLES = 4096;

    /**
     * After the warm-up, the statistics of dense features are updated once per this many samples; a prime, to avoid
     * aliasing.
     */
    private static final int SAMPLING_STRIDE = 11;

    /** After {@code LONG_STREAM_SAMPLES}, this prime replaces {@code SAMPLING_STRIDE}. */
    private static final int LONG_STREAM_SAMPLING_STRIDE = 37;

    private static final int LONG_STREAM_SAMPLES = 1 << 17;

    /**
     * A much narrower regime replaces a feature's scaling once it has lasted for the stream's length divided by this. So
     * regimes that alternate stop doing so.
     */
    private static final int REGIME_LENGTH_DIVISOR = 8;

    private static final int MIN_REGIME_LENGTH = 1024;
    private static final int MAX_REGIME_LENGTH = 24_000;

    private static final double MIN_SCALE = 1e-150;

    private final FeatureSpace space;
    private final FeatureEncoder encoder;
    private final FeatureSpaceListener listener;
    private final FeatureStatistics statistics = new FeatureStatistics();
    private final ClipLimitTuner clipLimitTuner;
    private final CopyOnWriteMatrix frozenScaling =
            new CopyOnWriteMatrix(new DenseMatrix(0, 3), this::copyScalingParameters);
    private final SparseVector frozenRow = new SparseVector();
    private SparseVector row = new SparseVector();
    private double maxScaleRatio = MAX_SCALE_RATIO;
    private long sampleCount;

    public OnlineFeatureScaler(FeatureConfig config, FeatureSpaceListener listener) {
        space = new FeatureSpace(config);
        encoder = new FeatureEncoder(space);
        clipLimitTuner = new ClipLimitTuner(space, frozenScaling::copyRowIfAbsent);
        this.listener = listener;
    }

    /** Keeps each scale close to the standard deviation, for a penalty whose strength depends on the scales. */
    public void requirePreciseScales() {
        maxScaleRatio = MAX_PRECISE_SCALE_RATIO;
    }

    public FeatureSpace getFeatureSpace() {
        return space;
    }

    /**
     * Copies the feature space {@code other}, as if its scaling had been estimated from {@code priorSampleCount}
     * samples.
     */
    public void initializeFrom(FeatureSpace other, long priorSampleCount) {
        space.copyFrom(other);
        sampleCount = priorSampleCount;
        for (int featureIndex = 1;
                featureIndex < space.getFeatureIndex().getNames().size();
                featureIndex++) {
            if (space.isNumeric(featureIndex) && space.getFactor(featureIndex) > 0) {
                // In a sparse format, only a feature that was present in every sample is centred.
                double count = space.getConfig().sparse() && space.getCenter(featureIndex) == 0
                        ? priorSampleCount - 1.0
                        : (double) priorSampleCount;
                statistics.initializeFromPrior(
                        featureIndex, count, space.getCenter(featureIndex), 1 / space.getFactor(featureIndex));
            }
        }
        listener.grow(space.getFeatureIndex().getFeatureCount());
    }

    /** Updates the feature space from {@code sample} and returns its vector, which is valid until the next call. */
    public SparseVector learn(Sample sample) {
        encoder.encodeRaw(sample, true);
        listener.grow(space.getFeatureIndex().getFeatureCount());
        sampleCount++;
        if (space.getConfig().standardized()) {
            for (int k = 0; k < encoder.convertedTokens.size; k++) {
                seedStatistics(encoder.convertedTokens.indices[k], encoder.convertedTokens.values[k]);
            }
            SparseVector raw = encoder.raw;
            boolean measuresDense = countDenseUpdates(sampleCount) > countDenseUpdates(sampleCount - 1);
            for (int k = measuresDense ? 1 : raw.denseSize; k < encoder.numericEnd; k++) {
                if (!Double.isNaN(raw.values[k])) {
                    updateStatistics(raw.indices[k], raw.values[k]);
                }
            }
        }
        row = encoder.scale();
        clipLimitTuner.observeRow(encoder, sampleCount);
        return row;
    }

    /** Returns whether the last learned row has an outlying value that awaits {@link #runClipTest}. */
    public boolean hasPendingClipTest() {
        return clipLimitTuner.hasPendingClipTest();
    }

    /**
     * Uses the label of the last row to test whether the effect of an outlying value is linear or saturates, and
     * adjusts that feature's clip limit. If the value is a spike, both the last row and {@code frozen} are clipped in
     * place.
     *
     * @param loss the model's loss on a given row, with the label of the last row
     */
    public void runClipTest(SparseVector frozen, ToDoubleFunction<SparseVector> loss) {
        if (clipLimitTuner.runClipTest(row, loss)) {
            for (int k = 1; k < encoder.numericEnd; k++) {
                row.values[k] = FeatureSpace.clip(row.values[k], FeatureSpace.DEFAULT_CLIP_LIMIT);
                frozen.values[k] = FeatureSpace.clip(frozen.values[k], FeatureSpace.DEFAULT_CLIP_LIMIT);
            }
        }
    }

    /** Returns the approximate fraction by which clipping has inflated a feature's weight, if its effect is linear. */
    public double estimateClippingBias(int featureIndex) {
        return clipLimitTuner.estimateClippingBias(featureIndex, sampleCount);
    }

    /** Encodes {@code sample} like {@link #learn}, without updating the feature space. */
    public SparseVector encode(Sample sample) {
        listener.grow(space.getFeatureIndex().getFeatureCount());
        row = encoder.encode(sample);
        return row;
    }

    /** Keeps the first value of a converted token from setting its scale alone, and shrinking its learned weight. */
    private void seedStatistics(int featureIndex, double value) {
        for (int i = 0; i < 2 * SCALING_CHECK_INTERVAL; i++) {
            statistics.add(featureIndex, value, value, value);
        }
    }

    private void updateStatistics(int featureIndex, double value) {
        double maxDeviation = MAX_STANDARDISED_VALUE / space.getFactor(featureIndex);
        double center = space.getCenter(featureIndex);
        long count = statistics.add(featureIndex, value, center - maxDeviation, center + maxDeviation);
        if (count < SCALING_CHECK_INTERVAL
                || count % SCALING_CHECK_INTERVAL == 0
                || space.getFactor(featureIndex) == 0) {
            updateScaling(featureIndex, count);
        }
    }

    private void updateScaling(int featureIndex, long count) {
        statistics.computeMoments(featureIndex, countRegimeValues(featureIndex, count));
        // In a sparse format, centring is safe only for a feature that is present in every sample.
        boolean alwaysPresent = count == sampleCount && count >= SCALING_CHECK_INTERVAL && statistics.variance > 0;
        boolean centred = space.getConfig().intercept() && (!space.getConfig().sparse() || alwaysPresent);
        double center = centred ? statistics.mean : 0;
        double scale = Math.max(
                Math.sqrt(statistics.variance + (centred ? 0 : statistics.mean * statistics.mean)),
                MIN_SCALE_TO_MODE_DEVIATION_RATIO * statistics.getRmsDeviationFromMode(featureIndex));
        double factor = space.getFactor(featureIndex);
        double ratio = scale * factor;
        double shift = (center - space.getCenter(featureIndex)) * factor;
        boolean withinTolerance = ratio < maxScaleRatio
                && ratio > 1 / maxScaleRatio
                && Math.abs(shift) <= (centred ? MAX_CENTER_SHIFT : 0);
        if (withinTolerance || scale < MIN_SCALE) {
            return;
        }
        frozenScaling.copyRowIfAbsent(featureIndex);
        space.setScaling(featureIndex, center, 1 / scale);
        if (factor > 0) {
            listener.rescale(featureIndex, ratio, getIndicatorIndex(featureIndex), shift);
        }
    }

    /** Returns how many of the feature's {@code count} values come from the shortest regime that replaces its scaling. */
    private long countRegimeValues(int featureIndex, long count) {
        boolean isDense = space.isDense(featureIndex);
        long length = Math.clamp(
                (isDense ? sampleCount : count) / REGIME_LENGTH_DIVISOR, MIN_REGIME_LENGTH, MAX_REGIME_LENGTH);
        return isDense ? countDenseUpdates(sampleCount) - countDenseUpdates(sampleCount - length) : length;
    }

    /** Returns how many of the first {@code streamLength} samples update the statistics of dense features. */
    private static long countDenseUpdates(long streamLength) {
        return Math.min(streamLength, WARM_UP_SAMPLES)
                + Math.clamp(streamLength, WARM_UP_SAMPLES, LONG_STREAM_SAMPLES) / SAMPLING_STRIDE
                - WARM_UP_SAMPLES / SAMPLING_STRIDE
                + Math.max(0, streamLength - LONG_STREAM_SAMPLES) / LONG_STREAM_SAMPLING_STRIDE;
    }

    /** Returns the index of the feature that is 1 whenever the numeric feature {@code featureIndex} is present. */
    private int getIndicatorIndex(int featureIndex) {
        return space.isDense(featureIndex) || !space.getConfig().hasIndicators()
                ? 0
                : space.getFeatureIndex().indexOf(space.getIndicatorName(featureIndex));
    }

    private void copyScalingParameters(int featureIndex, WeightStore destination, int destinationRow) {
        destination.set(destinationRow, 0, space.getCenter(featureIndex));
        destination.set(destinationRow, 1, space.getFactor(featureIndex));
        destination.set(destinationRow, 2, space.getClipLimit(featureIndex));
    }

    public void freeze() {
        frozenScaling.freeze(space.getFeatureIndex().getNames().size(), 0);
    }

    /** Returns the last row, with the scaling parameters of the last freeze. */
    public SparseVector getFrozenRow() {
        if (frozenScaling.isEmpty()) {
            return row;
        }
        frozenRow.copyFrom(row);
        SparseVector raw = encoder.raw;
        for (int k = 1; k < encoder.numericEnd; k++) {
            int featureIndex = raw.indices[k];
            if (frozenScaling.isCopied(featureIndex) && !Double.isNaN(raw.values[k])) {
                frozenRow.values[k] = FeatureSpace.standardize(
                        raw.values[k],
                        frozenScaling.get(featureIndex, 0),
                        frozenScaling.get(featureIndex, 1),
                        frozenScaling.get(featureIndex, 2));
            }
        }
        return frozenRow;
    }

    @Override
    public int getStateVersion() {
        return 2;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        space.serialize(serializer);
        statistics.serialize(serializer);
        clipLimitTuner.serialize(serializer);
        frozenScaling.serialize(serializer);
        sampleCount = serializer.readOrWrite(sampleCount);
    }
}

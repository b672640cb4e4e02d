package io.mcgd.diagnostics.convergence;

import io.mcgd.diagnostics.gradient.ReferenceModel;
import io.mcgd.diagnostics.gradient.SignHash;
import io.mcgd.math.SparseVector;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * Estimates the autocorrelation time of the gradients, both over the whole stream and within a few tracked
 * trajectories, and reports the longer one. Interleaving spreads a trajectory's correlation over so many samples that
 * the stream alone would appear independent, and the trajectories alone would miss correlation that they share.
 */
final class AutocorrelationTimeEstimator {
    private static final int MAX_TRACKED_KEYS = 32;

    /** A tracked key that has been absent for this many samples can be evicted. */
    private static final int MAX_IDLE_SAMPLES = 1 << 14;

    private static final int DIMENSION = AllanVarianceEstimator.DIMENSION;

    private final AllanVarianceEstimator streamVariance = new AllanVarianceEstimator();
    private final AllanVarianceEstimator keyVariance = new AllanVarianceEstimator();
    private final AllanVarianceEstimator.Series streamSeries = new AllanVarianceEstimator.Series();
    private final AllanVarianceEstimator.Series[] keySeries = Stream.generate(AllanVarianceEstimator.Series::new)
            .limit(MAX_TRACKED_KEYS)
            .toArray(AllanVarianceEstimator.Series[]::new);
    private int[] keyHashes = new int[MAX_TRACKED_KEYS];
    private long[] lastSeen = new long[MAX_TRACKED_KEYS];
    private int trackedKeyCount;
    private long sampleCount;
    private long gapCount;
    private long gapSum;

    private final double[] projectedGradient = new double[DIMENSION];
    private final double[] scratch = new double[DIMENSION];

    /**
     * Adds the gradient that {@code reference} last evaluated. Later samples get more weight, because later reference
     * models are more accurate.
     */
    void add(String key, ReferenceModel reference) {
        sampleCount++;
        Arrays.fill(projectedGradient, 0);
        for (int layer = 0; layer < reference.getGradient().getLayerCount(); layer++) {
            projectLayerGradient(
                    layer,
                    reference.getGradient().getInput(layer),
                    reference.getGradient().getOutputGradient(layer));
        }
        int seriesIndex = assignSeriesIndex(key.hashCode());
        if (seriesIndex >= 0 && trackedKeyCount > 1) {
            System.arraycopy(projectedGradient, 0, scratch, 0, DIMENSION);
            keyVariance.add(keySeries[seriesIndex], scratch, (double) sampleCount);
        }
        streamVariance.add(streamSeries, projectedGradient, (double) sampleCount);
    }

    private void projectLayerGradient(int layer, SparseVector input, double[] outputGradients) {
        Arrays.fill(scratch, 0);
        for (int k = 0; k < input.size; k++) {
            int index = input.indices[k];
            scratch[index & (DIMENSION - 1)] += SignHash.getSign(index, layer) * input.values[k];
        }
        for (int i = 0; i < DIMENSION; i++) {
            double signedGradientSum = outputGradients[0];
            for (int output = 1; output < outputGradients.length; output++) {
                signedGradientSum += SignHash.getSign(output * DIMENSION + i, -1 - layer) * outputGradients[output];
            }
            projectedGradient[i] += signedGradientSum * scratch[i];
        }
    }

    /** Returns the index in {@code keySeries} for {@code keyHash}, assigning one if needed, or -1 if all are in use. */
    private int assignSeriesIndex(int keyHash) {
        int leastRecentIndex = 0;
        for (int seriesIndex = 0; seriesIndex < trackedKeyCount; seriesIndex++) {
            if (keyHashes[seriesIndex] == keyHash) {
                gapCount++;
                gapSum += sampleCount - lastSeen[seriesIndex];
                lastSeen[seriesIndex] = sampleCount;
                return seriesIndex;
            }
            leastRecentIndex = lastSeen[seriesIndex] < lastSeen[leastRecentIndex] ? seriesIndex : leastRecentIndex;
        }
        if (trackedKeyCount == MAX_TRACKED_KEYS && sampleCount - lastSeen[leastRecentIndex] < MAX_IDLE_SAMPLES) {
            return -1;
        }
        int seriesIndex = trackedKeyCount < MAX_TRACKED_KEYS ? trackedKeyCount++ : leastRecentIndex;
        keyHashes[seriesIndex] = keyHash;
        lastSeen[seriesIndex] = sampleCount;
        keySeries[seriesIndex].clear();
        return seriesIndex;
    }

    AutocorrelationTime estimateTime() {
        AutocorrelationTime streamTime = streamVariance.estimateTime(streamVariance.computeVariance(0));
        AutocorrelationTime keyTime = estimateKeyTime();
        if (!keyTime.isKnown()) {
            return streamTime;
        }
        if (keyTime.samples() >= streamTime.samples()) {
            return keyTime;
        }
        // If trajectories are consecutive and not interleaved, the stream estimate already covers their correlation.
        return new AutocorrelationTime(
                streamTime.samples(), streamTime.isLowerBound() || (keyTime.isLowerBound() && getMeanKeyGap() > 2));
    }

    private AutocorrelationTime estimateKeyTime() {
        return keyVariance.estimateTime(streamVariance.computeVariance(0));
    }

    /** Returns the mean distance, in stream samples, between consecutive samples of one trajectory. */
    private double getMeanKeyGap() {
        return gapCount > 0 ? (double) gapSum / (double) gapCount : 1;
    }

    /** Returns the block size at which adjacent block means are nearly independent; 0 if unknown. */
    double computeMinBlockSize() {
        AutocorrelationTime time = estimateTime();
        if (!time.isKnown()) {
            return 0;
        }
        AutocorrelationTime keyTime = estimateKeyTime();
        double interleavedBlockSize = keyTime.isKnown() ? 2 * (keyTime.samples() - 1) * getMeanKeyGap() : 0;
        double decorrelationBlockSize = time.isLowerBound() || keyTime.isKnown()
                ? 0
                : streamVariance.findDecorrelationBlockSize(time.samples());
        return Math.max(16 * time.samples(), Math.max(interleavedBlockSize, decorrelationBlockSize));
    }

    void clear() {
        streamVariance.clear();
        keyVariance.clear();
        streamSeries.clear();
        trackedKeyCount = 0;
        sampleCount = gapCount = gapSum = 0;
    }

    void serialize(StateSerializer serializer) {
        streamVariance.serialize(serializer);
        keyVariance.serialize(serializer);
        streamSeries.serialize(serializer);
        for (AllanVarianceEstimator.Series series : keySeries) {
            series.serialize(serializer);
        }
        keyHashes = serializer.readOrWrite(keyHashes);
        lastSeen = serializer.readOrWrite(lastSeen);
        trackedKeyCount = serializer.readOrWrite(trackedKeyCount);
        sampleCount = serializer.readOrWrite(sampleCount);
        gapCount = serializer.readOrWrite(gapCount);
        gapSum = serializer.readOrWrite(gapSum);
    }
}

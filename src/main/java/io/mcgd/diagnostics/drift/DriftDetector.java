package io.mcgd.diagnostics.drift;

import io.mcgd.diagnostics.gradient.BatchMeansBuffer;
import io.mcgd.diagnostics.gradient.ReferenceModel;
import io.mcgd.math.Kernels;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;

/**
 * Detects a change in the stream's distribution. At a frozen model, the mean gradient of a stationary stream is
 * constant regardless of that model's quality. After each block, the mean of the last 4, 8, ..., 64 blocks is compared
 * with the mean of all earlier blocks. A difference is drift if it is statistically significant and exceeds a minimum
 * effect size.
 */
public final class DriftDetector implements Checkpointed {
    static final int MAX_SPAN_BLOCKS = 64;

    private static final int MIN_SPAN_BLOCKS = 4;
    private static final int MIN_BASELINE_BLOCKS = 8;

    private static final double WARNING_THRESHOLD = 0.3;

    /**
     * For uncorrelated features and squared loss, approximately the fraction by which the reference model's loss could
     * be reduced.
     */
    private static final double MIN_EFFECT_SIZE = 0.05;

    /**
     * A shift over fewer blocks must be proportionally larger, because slowly varying features make the noise bursty.
     */
    private static final double SUSTAINED_SPAN_BLOCKS = 32;

    /**
     * In standard deviations. A block mean is clipped to this distance from the overall mean, so that a heavy-tailed
     * feature is not reported as drift. Its large values recur, so winsorizing the samples does not bound them.
     */
    private static final double MAX_BLOCK_DEVIATION = 4;

    private static final Kernels KERNELS = Kernels.FASTEST;

    private final BatchMeansBuffer blocks;
    private double[] totalSum = new double[0];
    private long sampleCount;
    private int blockSize;
    private double longRunVariance;
    private double minSquaredShift;
    private double driftScore;

    private double[] recentSum = new double[0];
    private double[] shift = new double[0];
    private DriftEvent driftEvent = DriftEvent.NONE;

    public DriftDetector(boolean isScalarLinear) {
        blocks = new BatchMeansBuffer(MAX_SPAN_BLOCKS, isScalarLinear);
    }

    /**
     * Restarts at a new reference model. {@code windowBlocks}, measured at that model, become the initial baseline, so
     * monitoring has no gap.
     */
    public void restart(BatchMeansBuffer windowBlocks) {
        blocks.copyFrom(windowBlocks);
        totalSum = new double[blocks.getDimension()];
        sampleCount = 0;
        driftScore = 0;
        for (int age = 0; age < blocks.getBlockCount(); age++) {
            accumulateBlock(age);
        }
    }

    private void accumulateBlock(int age) {
        KERNELS.addScaled(totalSum, blocks.getBlockSize(age), blocks.getMean(age), 0, totalSum.length);
        sampleCount += blocks.getBlockSize(age);
    }

    /**
     * Sets the block size and the noise estimates.
     *
     * @param variance n times the variance of a mean of n gradients
     * @param squaredGradientPerEntry a sample's squared gradient norm divided by its number of non-zero inputs
     */
    public void calibrate(int newBlockSize, double variance, double squaredGradientPerEntry) {
        blockSize = newBlockSize;
        // Keep the variance positive, so that drift is detectable in a noise-free stream.
        longRunVariance = variance + 1e-100;
        minSquaredShift = MIN_EFFECT_SIZE * squaredGradientPerEntry;
    }

    public void add(ReferenceModel reference) {
        reference.getGradient().addTo(blocks.sketch);
    }

    /** Counts a sample, whether or not its gradient was added, and returns whether drift was detected. */
    public boolean advance() {
        return blocks.advance(blockSize) && endBlock();
    }

    private boolean endBlock() {
        int dimension = blocks.getDimension();
        if (recentSum.length != dimension || totalSum.length != dimension) {
            totalSum = Arrays.copyOf(totalSum, dimension);
            recentSum = new double[dimension];
            shift = new double[dimension];
        }
        clipNewestBlock();
        accumulateBlock(0);
        Arrays.fill(recentSum, 0);
        driftScore = 0;
        long spanSampleCount = 0;
        for (int span = 1; span <= blocks.getBlockCount(); span++) {
            KERNELS.addScaled(recentSum, blocks.getBlockSize(span - 1), blocks.getMean(span - 1), 0, dimension);
            spanSampleCount += blocks.getBlockSize(span - 1);
            boolean shouldTest = Integer.bitCount(span) == 1
                    && spanSampleCount >= (long) MIN_SPAN_BLOCKS * blockSize
                    && sampleCount - spanSampleCount >= (long) MIN_BASELINE_BLOCKS * blockSize;
            if (shouldTest) {
                driftScore = Math.max(driftScore, computeDriftScore((double) spanSampleCount, (double)
                        (sampleCount - spanSampleCount)));
            }
            if (driftScore > 1) {
                double[] baselineMean = new double[dimension];
                KERNELS.addScaled(baselineMean, 1 / (double) spanSampleCount, recentSum, 0, dimension);
                KERNELS.addScaled(baselineMean, -1, shift, 0, dimension);
                driftEvent = new DriftEvent(baselineMean, KERNELS.dot(shift, shift, dimension), blockSize, span);
                return true;
            }
        }
        return false;
    }

    /** Returns the drift event that {@link #advance} last reported. */
    public DriftEvent getDriftEvent() {
        return driftEvent;
    }

    private void clipNewestBlock() {
        double[] newestMean = blocks.getMean(0);
        double inverseSampleCount = 1.0 / (double) sampleCount;
        for (int i = 0; i < shift.length; i++) {
            shift[i] = newestMean[i] - inverseSampleCount * totalSum[i];
        }
        double distance = Math.sqrt(KERNELS.dot(shift, shift, shift.length));

        double maxDistance =
                MAX_BLOCK_DEVIATION * Math.sqrt(Math.max(longRunVariance / blocks.getBlockSize(0), minSquaredShift));
        if (distance > maxDistance) {
            for (int i = 0; i < shift.length; i++) {
                newestMean[i] = inverseSampleCount * totalSum[i] + maxDistance / distance * shift[i];
            }
        }
    }

    /**
     * Returns the squared difference of the recent and baseline means divided by the drift threshold; 0 if it is
     * clearly below that threshold.
     */
    private double computeDriftScore(double spanSampleCount, double baselineSampleCount) {
        for (int i = 0; i < shift.length; i++) {
            shift[i] = recentSum[i] / spanSampleCount - (totalSum[i] - recentSum[i]) / baselineSampleCount;
        }
        double squaredShift = KERNELS.dot(shift, shift, shift.length);
        double varianceRatio = 1 / spanSampleCount + 1 / baselineSampleCount;
        double requiredSquaredShift =
                minSquaredShift * Math.max(1, SUSTAINED_SPAN_BLOCKS * blockSize / spanSampleCount);
        // The second condition avoids the expensive MeanShiftThreshold test, which would almost never pass for such a
        // small shift.
        if (squaredShift <= requiredSquaredShift + varianceRatio * longRunVariance
                || squaredShift <= 3 * varianceRatio * longRunVariance) {
            return 0;
        }
        return new MeanShiftThreshold(blocks, longRunVariance).computeThresholdRatio(shift, varianceRatio);
    }

    /** Whether a drift event may be imminent, in which case replacing the reference model would mask it. */
    public boolean isInWarningZone() {
        return driftScore > WARNING_THRESHOLD;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        blocks.serialize(serializer);
        totalSum = serializer.readOrWrite(totalSum);
        sampleCount = serializer.readOrWrite(sampleCount);
        driftScore = serializer.readOrWrite(driftScore);
        blockSize = serializer.readOrWrite(blockSize);
        longRunVariance = serializer.readOrWrite(longRunVariance);
        minSquaredShift = serializer.readOrWrite(minSquaredShift);
    }
}

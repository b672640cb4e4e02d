package io.mcgd.diagnostics.gradient;

import io.mcgd.state.StateSerializer;
import java.util.Arrays;

/**
 * Holds the mean gradients of the most recent blocks of samples (batch means) and the gradient sum of the current
 * block.
 */
public final class BatchMeansBuffer {
    public final GradientCountSketch sketch;

    /** Newest first. All arrays have the same length, which grows with the model. */
    private final double[][] means;

    private int[] blockSizes;
    private int blockCount;
    private int pendingSampleCount;

    public BatchMeansBuffer(int capacity, boolean isScalarLinear) {
        sketch = new GradientCountSketch(isScalarLinear);
        means = new double[capacity][0];
        blockSizes = new int[capacity];
    }

    /** Counts a sample and returns whether it completed a block of {@code blockSize} samples. */
    public boolean advance(int blockSize) {
        if (++pendingSampleCount < blockSize) {
            return false;
        }
        if (sketch.getDimension() > getDimension()) {
            Arrays.setAll(means, age -> Arrays.copyOf(means[age], sketch.getDimension()));
        }
        double[] recycledMean = means[means.length - 1];
        System.arraycopy(means, 0, means, 1, means.length - 1);
        System.arraycopy(blockSizes, 0, blockSizes, 1, means.length - 1);
        means[0] = recycledMean;
        blockSizes[0] = pendingSampleCount;
        Arrays.fill(recycledMean, sketch.getDimension(), recycledMean.length, 0);
        sketch.drainTo(1.0 / pendingSampleCount, recycledMean);
        blockCount = Math.min(blockCount + 1, means.length);
        pendingSampleCount = 0;
        return true;
    }

    public int getBlockCount() {
        return blockCount;
    }

    public int getDimension() {
        return means[0].length;
    }

    /**
     * Returns a block's mean gradient.
     *
     * @param age 0 for the newest block
     */
    public double[] getMean(int age) {
        return means[age];
    }

    public int getBlockSize(int age) {
        return blockSizes[age];
    }

    /** Copies the completed blocks of {@code other}, whose capacity must not exceed this buffer's. */
    public void copyFrom(BatchMeansBuffer other) {
        clear();
        blockCount = other.blockCount;
        int dimension = Math.max(getDimension(), other.getDimension());
        Arrays.setAll(
                means, age -> age < blockCount ? Arrays.copyOf(other.means[age], dimension) : new double[dimension]);
        System.arraycopy(other.blockSizes, 0, blockSizes, 0, blockCount);
    }

    public void clear() {
        sketch.clear();
        blockCount = pendingSampleCount = 0;
    }

    public void serialize(StateSerializer serializer) {
        sketch.serialize(serializer);
        for (int age = 0; age < means.length; age++) {
            means[age] = serializer.readOrWrite(means[age]);
        }
        blockSizes = serializer.readOrWrite(blockSizes);
        blockCount = serializer.readOrWrite(blockCount);
        pendingSampleCount = serializer.readOrWrite(pendingSampleCount);
    }
}

package io.mcgd.diagnostics.convergence;

import io.mcgd.diagnostics.gradient.BatchMeansBuffer;
import io.mcgd.diagnostics.gradient.ReferenceModel;
import io.mcgd.math.Kernels;
import io.mcgd.math.SparseVector;
import io.mcgd.state.StateSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the gradient norm at one reference model. The squared norm of a sample mean is biased upwards by noise,
 * more so for correlated samples. The dot product of the means of two non-adjacent blocks does not have this bias.
 */
public final class GradientWindow {
    static final int BLOCK_COUNT = 16;

    private static final int PAIR_COUNT = (BLOCK_COUNT - 1) * (BLOCK_COUNT - 2);
    private static final Kernels KERNELS = Kernels.FASTEST;

    private final BatchMeansBuffer blocks;
    private final @Nullable GradientMapping gradientMapping;
    private int blockSize;
    private double squaredGradientSum;
    private double squaredInputSum;
    private double entryCount;

    GradientWindow(boolean isScalarLinear, @Nullable GradientMapping gradientMapping) {
        blocks = new BatchMeansBuffer(BLOCK_COUNT, isScalarLinear);
        this.gradientMapping = gradientMapping;
    }

    void begin(int newBlockSize) {
        blocks.clear();
        blockSize = newBlockSize;
        squaredGradientSum = squaredInputSum = entryCount = 0;
        if (gradientMapping != null) {
            gradientMapping.clear();
        }
    }

    int getBlockSize() {
        return blockSize;
    }

    public int getSampleCount() {
        return BLOCK_COUNT * blockSize;
    }

    /** Adds the gradient that {@code reference} last evaluated and returns whether the window is full. */
    boolean add(ReferenceModel reference) {
        reference.getGradient().addTo(blocks.sketch);
        for (int layer = 0; layer < reference.getGradient().getLayerCount(); layer++) {
            SparseVector input = reference.getGradient().getInput(layer);
            double[] outputGradients = reference.getGradient().getOutputGradient(layer);
            double squaredInput = KERNELS.dot(input.values, input.values, input.size);
            squaredGradientSum += squaredInput * KERNELS.dot(outputGradients, outputGradients, outputGradients.length);
            squaredInputSum += squaredInput;
            entryCount += input.size;
        }
        if (gradientMapping != null) {
            gradientMapping.add(reference);
        }
        return blocks.advance(blockSize) && blocks.getBlockCount() == BLOCK_COUNT;
    }

    /** Returns the ratio of squared gradient norms to squared input norms, which does not depend on feature scales. */
    public double getSquaredOutputGradient() {
        return squaredGradientSum / (squaredInputSum + Double.MIN_NORMAL);
    }

    /** Returns the mean number of non-zero inputs per sample. */
    public double getMeanEntryCount() {
        return entryCount / getSampleCount();
    }

    /** Returns the gradient norm estimate. The window must be full. */
    GradientNorm computeGradientNorm(ReferenceModel reference) {
        int dimension = blocks.getDimension();
        double[] mean = new double[dimension];
        for (int i = 0; i < BLOCK_COUNT; i++) {
            KERNELS.addScaled(mean, 1.0 / BLOCK_COUNT, blocks.getMean(i), 0, dimension);
        }
        double[][] deviations = new double[BLOCK_COUNT][];
        for (int i = 0; i < BLOCK_COUNT; i++) {
            deviations[i] = blocks.getMean(i).clone();
            KERNELS.addScaled(deviations[i], -1, mean, 0, dimension);
        }
        if (gradientMapping != null && squaredInputSum > 0) {
            gradientMapping.addCorrection(reference, getSampleCount(), entryCount / squaredInputSum, blocks.sketch);
            double[] correction = new double[blocks.sketch.getDimension()];
            blocks.sketch.drainTo(1, correction);
            KERNELS.addScaled(mean, 1, correction, 0, dimension);
        }
        return estimateNorm(mean, deviations);
    }

    /** Returns a rough autocorrelation time from this window alone, which must be full. */
    double estimateAutocorrelationTime() {
        double squaredDifferenceSum = 0;
        for (int i = 1; i < BLOCK_COUNT; i++) {
            double[] difference = blocks.getMean(i).clone();
            KERNELS.addScaled(difference, -1, blocks.getMean(i - 1), 0, difference.length);
            squaredDifferenceSum += KERNELS.dot(difference, difference, difference.length);
        }
        return blockSize * squaredDifferenceSum / (2 * (BLOCK_COUNT - 1)) / (squaredGradientSum / getSampleCount());
    }

    public BatchMeansBuffer getBlocks() {
        return blocks;
    }

    private GradientNorm estimateNorm(double[] mean, double[][] deviations) {
        int dimension = mean.length;
        double productSum = 0;
        double squaredProductSum = 0;
        double squaredMeanProductSum = 0;
        for (int i = 0; i < BLOCK_COUNT; i++) {
            double meanProduct = KERNELS.dot(deviations[i], mean, dimension);
            squaredMeanProductSum += meanProduct * meanProduct;
            int nonAdjacentCount = i == 0 || i == BLOCK_COUNT - 1 ? BLOCK_COUNT - 2 : BLOCK_COUNT - 3;
            productSum += 2 * nonAdjacentCount * meanProduct;
            for (int j = i + 2; j < BLOCK_COUNT; j++) {
                double product = KERNELS.dot(deviations[i], deviations[j], dimension);
                productSum += 2 * product;
                squaredProductSum += 2 * product * product;
            }
        }
        double variance = 2 * squaredProductSum / PAIR_COUNT / PAIR_COUNT
                + 4 * squaredMeanProductSum / (BLOCK_COUNT - 1) / BLOCK_COUNT;
        return new GradientNorm(
                KERNELS.dot(mean, mean, dimension) + productSum / PAIR_COUNT,
                Math.sqrt(variance),
                squaredGradientSum / getSampleCount());
    }

    void serialize(StateSerializer serializer) {
        blocks.serialize(serializer);
        blockSize = serializer.readOrWrite(blockSize);
        squaredGradientSum = serializer.readOrWrite(squaredGradientSum);
        squaredInputSum = serializer.readOrWrite(squaredInputSum);
        entryCount = serializer.readOrWrite(entryCount);
        if (gradientMapping != null) {
            gradientMapping.serialize(serializer);
        }
    }
}

package io.mcgd.diagnostics.drift;

import io.mcgd.diagnostics.gradient.BatchMeansBuffer;
import io.mcgd.math.Kernels;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * Significance threshold for a shift in the mean of blocks, estimated from the differences between adjacent block
 * means. The threshold is higher when the noise is large, concentrated in few directions, or correlated between blocks.
 * A change point affects only one difference, so the largest difference is excluded.
 */
final class MeanShiftThreshold {
    /** Gaussian noise exceeds the threshold with probability below exp(-TAIL_EXPONENT) (Laurent-Massart bound). */
    private static final double TAIL_EXPONENT = 18;

    /**
     * Approximate estimation error of the block correlation. Smaller correlations are ignored to preserve the test's
     * power.
     */
    private static final double MIN_BLOCK_CORRELATION = 0.1;

    private static final double MAX_BLOCK_CORRELATION = 0.9;

    /**
     * Fraction of the mean per-coordinate variance added to each coordinate, which limits the influence of rare
     * features.
     */
    private static final double VARIANCE_SMOOTHING = 0.25;

    private static final Kernels KERNELS = Kernels.FASTEST;

    private final int dimension;

    /** Per-coordinate factors that roughly equalise the noise, so that the test does not depend on feature scales. */
    private final double[] scales;

    private final double threshold;

    /** @param minVariance lower bound on n times the variance of a mean of n gradients; must be positive */
    MeanShiftThreshold(BatchMeansBuffer blocks, double minVariance) {
        dimension = blocks.getDimension();
        double[][] differences = computeDifferences(blocks);
        scales = new double[dimension];
        for (double[] difference : differences) {
            for (int i = 0; i < dimension; i++) {
                scales[i] += difference[i] * difference[i] / (differences.length - 1);
            }
        }
        double observedVariance = Arrays.stream(scales).sum();
        double variance = Math.max(observedVariance, minVariance);
        Arrays.setAll(scales, i -> 1 / Math.sqrt(scales[i] + VARIANCE_SMOOTHING * variance / dimension));
        for (double[] difference : differences) {
            Arrays.setAll(difference, i -> difference[i] * scales[i]);
        }
        threshold = observedVariance > 0
                ? computeThreshold(differences, minVariance / observedVariance)
                : TAIL_EXPONENT * dimension / VARIANCE_SMOOTHING;
    }

    /**
     * Returns the differences of adjacent block means, scaled to the noise of one sample, with the largest set to zero.
     */
    private double[][] computeDifferences(BatchMeansBuffer blocks) {
        double[][] differences = new double[blocks.getBlockCount() - 1][dimension];
        for (int i = 0; i < differences.length; i++) {
            double scale = 1 / Math.sqrt(1.0 / blocks.getBlockSize(i) + 1.0 / blocks.getBlockSize(i + 1));
            KERNELS.addScaled(differences[i], scale, blocks.getMean(i), 0, dimension);
            KERNELS.addScaled(differences[i], -scale, blocks.getMean(i + 1), 0, dimension);
        }
        Stream.of(differences)
                .max(Comparator.comparingDouble(difference -> KERNELS.dot(difference, difference, dimension)))
                .ifPresent(largest -> Arrays.fill(largest, 0));
        return differences;
    }

    private double computeThreshold(double[][] differences, double minInflation) {
        double trace = Double.MIN_NORMAL;
        double lagOneProductSum = 0;
        double squaredProductSum = 0;
        for (int i = 0; i < differences.length; i++) {
            for (int j = 0; j <= i; j++) {
                double product = KERNELS.dot(differences[i], differences[j], dimension);
                squaredProductSum += (j == i ? 1 : 2) * product * product;
                trace += j == i ? product : 0;
                lagOneProductSum += j == i - 1 ? product : 0;
            }
        }
        // For independent blocks, adjacent differences have a correlation of -0.5.
        double blockCorrelation = Math.min(MAX_BLOCK_CORRELATION, 1 + 2 * lagOneProductSum / trace);
        double inflation = blockCorrelation > MIN_BLOCK_CORRELATION
                ? (1 + blockCorrelation) / ((1 - blockCorrelation) * (1 - blockCorrelation))
                : 1;
        double scaledExponent = TAIL_EXPONENT * squaredProductSum / trace / trace;
        return trace
                / (differences.length - 1)
                * Math.max(minInflation, inflation)
                * (1 + 2 * Math.sqrt(scaledExponent) + 2 * scaledExponent);
    }

    /**
     * Returns the scaled squared norm of {@code shift} divided by the threshold; a result above 1 is significant.
     *
     * @param varianceRatio the variance of {@code shift} divided by that of one sample, assuming independent samples
     */
    double computeThresholdRatio(double[] shift, double varianceRatio) {
        double squaredNorm = 0;
        for (int i = 0; i < dimension; i++) {
            squaredNorm += shift[i] * scales[i] * shift[i] * scales[i];
        }
        return squaredNorm / (varianceRatio * threshold);
    }
}

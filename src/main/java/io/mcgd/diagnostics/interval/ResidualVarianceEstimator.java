package io.mcgd.diagnostics.interval;

import io.mcgd.features.FeatureSpace;
import io.mcgd.math.SparseVector;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Estimates the residual variance of each dense numeric feature given the other features. It accumulates their
 * covariance in unscaled units, which are invariant under rescaling, from rows sampled at an increasing stride.
 */
public final class ResidualVarianceEstimator {
    /**
     * Maximum number of features included after the dense ones: the first categories, flags and late-appearing numeric
     * features.
     */
    private static final int MAX_SPARSE_FEATURES = 64;

    /**
     * The stride is about the sample count divided by this factor. The first {@code THINNING_FACTOR} rows are skipped,
     * because feature scaling has not stabilized yet.
     */
    private static final int THINNING_FACTOR = 512;

    /** Relative ridge term that keeps the matrix invertible when one-hot features sum to a constant. */
    private static final double RIDGE = 1e-9;

    private final FeatureSpace featureSpace;
    private double[] means = new double[0];

    /** Sums of products of deviations, as a row-major packed lower triangle. Row i is feature index i + 1. */
    private double[] comoments = new double[0];

    private double[] deviations = new double[0];
    private double totalWeight;
    private long samplesUntilNextRow = THINNING_FACTOR;

    public ResidualVarianceEstimator(FeatureSpace featureSpace) {
        this.featureSpace = featureSpace;
    }

    public void reset() {
        means = new double[0];
        comoments = new double[0];
        totalWeight = 0;
        samplesUntilNextRow = THINNING_FACTOR;
    }

    /** Counts a sample, and returns true if its row should be passed to {@link #add}. */
    public boolean countSample() {
        return --samplesUntilNextRow == 0;
    }

    public void add(SparseVector row) {
        // An odd stride avoids aliasing with most periodic patterns.
        samplesUntilNextRow = (1 + (long) totalWeight / THINNING_FACTOR) | 1;
        totalWeight += (double) samplesUntilNextRow;
        double weightFraction = samplesUntilNextRow / totalWeight;
        ensureCapacity(Math.min(
                featureSpace.getFeatureIndex().getFeatureCount() - 1,
                featureSpace.getDenseCount() + MAX_SPARSE_FEATURES));
        readUnscaledValues(row, deviations);
        for (int i = 0; i < means.length; i++) {
            deviations[i] -= means[i];
            means[i] += weightFraction * deviations[i];
            double weightedDeviation = samplesUntilNextRow * (1 - weightFraction) * deviations[i];
            for (int j = 0, rowOffset = getPackedIndex(i, 0); j <= i; j++) {
                comoments[rowOffset + j] += weightedDeviation * deviations[j];
            }
        }
    }

    private void ensureCapacity(int featureCount) {
        if (featureCount > means.length) {
            means = Arrays.copyOf(means, featureCount);
            comoments = Arrays.copyOf(comoments, getPackedIndex(featureCount, 0));
        }
        if (featureCount != deviations.length) {
            deviations = new double[featureCount];
        }
    }

    private void readUnscaledValues(SparseVector row, double[] values) {
        Arrays.fill(values, 0);
        for (int k = 1; k < row.size; k++) {
            int featureIndex = row.indices[k];
            if (featureIndex <= values.length) {
                boolean isScaled = featureSpace.isNumeric(featureIndex) && featureSpace.getFactor(featureIndex) > 0;
                values[featureIndex - 1] += isScaled
                        ? row.values[k] / featureSpace.getFactor(featureIndex) + featureSpace.getCenter(featureIndex)
                        : row.values[k];
            }
        }
    }

    private static int getPackedIndex(int i, int j) {
        return i >= j ? i * (i + 1) / 2 + j : getPackedIndex(j, i);
    }

    /**
     * Returns, by feature index, the variance of each dense feature that the other features do not explain, in scaled
     * units.
     */
    public double[] computeResidualVariances() {
        DMatrixRMaj inverse = new DMatrixRMaj(means.length, means.length);
        if (means.length > 0) {
            inverse.set(computeMomentMatrix());
            CommonOps_DDRM.invert(inverse);
        }
        double[] variances = new double[1 + featureSpace.getDenseCount()];
        for (int featureIndex = 1; featureIndex < variances.length && featureIndex <= means.length; featureIndex++) {
            variances[featureIndex] =
                    Math.pow(featureSpace.getFactor(featureIndex), 2) / inverse.get(featureIndex - 1, featureIndex - 1);
        }
        return variances;
    }

    private double[][] computeMomentMatrix() {
        double[][] moments = new double[means.length][means.length];
        for (int i = 0; i < means.length; i++) {
            for (int j = 0; j < means.length; j++) {
                // Without an intercept the mean is not explained, so use uncentered moments.
                moments[i][j] = comoments[getPackedIndex(i, j)] / totalWeight
                        + (featureSpace.getConfig().intercept() ? 0 : means[i] * means[j]);
            }
            moments[i][i] += RIDGE * moments[i][i] + Double.MIN_NORMAL;
        }
        return moments;
    }

    public void serialize(StateSerializer serializer) {
        means = serializer.readOrWrite(means);
        comoments = serializer.readOrWrite(comoments);
        totalWeight = serializer.readOrWrite(totalWeight);
        samplesUntilNextRow = serializer.readOrWrite(samplesUntilNextRow);
    }
}

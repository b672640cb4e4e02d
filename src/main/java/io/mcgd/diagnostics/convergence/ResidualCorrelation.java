package io.mcgd.diagnostics.convergence;

import io.mcgd.math.SparseVector;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A score test of a linear model's fit: the correlation of the loss gradient with each dense feature, which is 0 at the
 * optimum. Unlike the gradient norm, it does not depend on the scale of a feature, so it reveals a feature that the
 * learner ignores because its values are small.
 */
final class ResidualCorrelation implements Checkpointed {
    private static final int MAX_FEATURE_COUNT = 256;
    private static final int MIN_SAMPLE_COUNT = 100;

    /** At {@code MIN_SAMPLE_COUNT} independent samples, this is a correlation of 7 standard errors. */
    private static final double MAX_SQUARED_CORRELATION = 0.5;

    // Sums by feature index, of the value x and the gradient g.
    private double[] valueSums = new double[0];
    private double[] squaredValueSums = new double[0];
    private double[] productSums = new double[0];
    private double gradientSum;
    private double squaredGradientSum;
    private int sampleCount;

    // Over every sample of the window, because the others may all miss a rare label that dominates the variance.
    private double windowSquaredGradientSum;
    private int windowSampleCount;

    void clear() {
        Arrays.fill(valueSums, 0);
        Arrays.fill(squaredValueSums, 0);
        Arrays.fill(productSums, 0);
        gradientSum = squaredGradientSum = windowSquaredGradientSum = 0;
        sampleCount = windowSampleCount = 0;
    }

    /** @param includesRow whether the sample is in the subset on which the correlations are computed */
    void add(SparseVector row, double gradient, boolean includesRow) {
        windowSquaredGradientSum += gradient * gradient;
        windowSampleCount++;
        if (!includesRow) {
            return;
        }
        int featureCount = Math.min(MAX_FEATURE_COUNT, row.denseSize);
        if (featureCount > valueSums.length) {
            valueSums = Arrays.copyOf(valueSums, featureCount);
            squaredValueSums = Arrays.copyOf(squaredValueSums, featureCount);
            productSums = Arrays.copyOf(productSums, featureCount);
        }
        for (int i = 0; i < featureCount; i++) {
            valueSums[i] += row.values[i];
            squaredValueSums[i] += row.values[i] * row.values[i];
            productSums[i] += row.values[i] * gradient;
        }
        gradientSum += gradient;
        squaredGradientSum += gradient * gradient;
        sampleCount++;
    }

    /** Returns whether one feature explains most of the variance of the gradient. */
    boolean isSignificant() {
        if (sampleCount < MIN_SAMPLE_COUNT) {
            return false;
        }
        double gradientVariation =
                Math.max(squaredGradientSum, windowSquaredGradientSum / windowSampleCount * sampleCount);
        return IntStream.range(0, valueSums.length).anyMatch(i -> {
            double covariation = productSums[i] - valueSums[i] * gradientSum / sampleCount;
            return covariation * covariation > MAX_SQUARED_CORRELATION * gradientVariation * computeValueVariation(i);
        });
    }

    /** Returns the sum of squared deviations, plus a bound on its rounding error. */
    private double computeValueVariation(int index) {
        return (1 + 1e-9) * squaredValueSums[index] - valueSums[index] * valueSums[index] / sampleCount;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        valueSums = serializer.readOrWrite(valueSums);
        squaredValueSums = serializer.readOrWrite(squaredValueSums);
        productSums = serializer.readOrWrite(productSums);
        gradientSum = serializer.readOrWrite(gradientSum);
        squaredGradientSum = serializer.readOrWrite(squaredGradientSum);
        sampleCount = serializer.readOrWrite(sampleCount);
        windowSquaredGradientSum = serializer.readOrWrite(windowSquaredGradientSum);
        windowSampleCount = serializer.readOrWrite(windowSampleCount);
    }
}

package io.mcgd.optim.ensemble;

import io.mcgd.math.Kernels;
import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.optim.NewtonPreconditioner;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;

/**
 * A mini-batch of gradients that the first Newton expert applies as one step. Its steps are very small on a stationary
 * stream, so the delay costs no accuracy, and the batch needs only one multiplication by the inverse Hessian.
 */
final class NewtonMiniBatch implements Checkpointed {
    private static final int MAX_BATCH_SIZE = 64;

    private final WeightStore gradientSums;
    private final SparseVector gradient = new SparseVector();
    private final double[] step = new double[NewtonPreconditioner.MAX_DENSE_FEATURES];
    private double[] outputGradients;
    private double squaredGradientSum;
    private double curvatureSum;
    private int sampleCount;

    NewtonMiniBatch(int outputCount) {
        gradientSums = WeightStore.create(NewtonPreconditioner.MAX_DENSE_FEATURES, outputCount);
        outputGradients = new double[outputCount];
    }

    /**
     * Adds the outer product of {@code x} and {@code stepSize} times the gradients from {@code offset}. Returns whether
     * the batch is full.
     */
    boolean add(SparseVector x, double[] expertGradients, int offset, double stepSize, double curvature) {
        for (int output = 0; output < outputGradients.length; output++) {
            outputGradients[output] = stepSize * expertGradients[offset + output];
            squaredGradientSum += outputGradients[output] * outputGradients[output];
        }
        gradientSums.addOuterProduct(x, outputGradients);
        curvatureSum += curvature;
        return ++sampleCount == MAX_BATCH_SIZE;
    }

    /** Updates the expert's weights, whose columns start at {@code firstColumn}, and clears the batch. */
    void flush(NewtonPreconditioner newton, WeightStore weights, int firstColumn) {
        if (sampleCount == 0) {
            return;
        }
        int rowCount = newton.getHeadSize();
        double squaredNewtonDecrement = 0;
        gradient.reset(rowCount);
        for (int output = 0; output < outputGradients.length; output++) {
            for (int row = 0; row < rowCount; row++) {
                gradient.values[row] = gradientSums.get(row, output);
            }
            newton.multiplyByInverseHessian(gradient, step);
            squaredNewtonDecrement += Kernels.FASTEST.dot(gradient.values, step, rowCount);
            for (int row = 0; row < rowCount; row++) {
                gradientSums.set(row, output, step[row]);
            }
        }
        // Approximates the sum of the samples' leverages, which damps the step as in the implicit update of one sample.
        double leverageSum = squaredGradientSum > 0 ? curvatureSum * squaredNewtonDecrement / squaredGradientSum : 0;
        for (int row = 0; row < rowCount; row++) {
            for (int output = 0; output < outputGradients.length; output++) {
                weights.add(row, firstColumn + output, -gradientSums.get(row, output) / (1 + leverageSum));
            }
        }
        newton.accumulateLeverage(leverageSum);
        gradientSums.scale(0);
        squaredGradientSum = curvatureSum = sampleCount = 0;
    }

    void addOutput() {
        gradientSums.appendColumnPerGroup(1);
        outputGradients = new double[gradientSums.getColumnCount()];
    }

    @Override
    public void serialize(StateSerializer serializer) {
        gradientSums.serialize(serializer);
        outputGradients = serializer.readOrWrite(outputGradients);
        squaredGradientSum = serializer.readOrWrite(squaredGradientSum);
        curvatureSum = serializer.readOrWrite(curvatureSum);
        sampleCount = serializer.readOrWrite(sampleCount);
    }
}

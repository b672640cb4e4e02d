package io.mcgd.optim.ensemble;

import io.mcgd.math.DenseMatrix;
import io.mcgd.math.Kernels;
import io.mcgd.math.SparseVector;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.factory.LinearSolverFactory_DDRM;
import org.ejml.interfaces.linsol.LinearSolverDense;

/**
 * Online stacking: fits the weights of a linear combination of experts by minimizing a quadratic approximation of its
 * past loss. Expert outputs are given as residuals from a base output, in expert-major order, with {@code outputCount}
 * outputs each.
 */
final class StackingRegressor implements Checkpointed {
    static final int NO_REFERENCE = -1;

    /** The number of samples between two applications of the exponential decay. */
    private static final int DECAY_INTERVAL = 16;

    private static final double MAX_CORRELATION = 0.98;
    private static final int MAX_PIVOTS = 100;
    private static final int MAX_FIT_INTERVAL = 1024;

    /** The weights are refitted after {@code sampleCount / FIT_INTERVAL_DIVISOR} further samples. */
    private static final int FIT_INTERVAL_DIVISOR = 512;

    /**
     * Hyperparameters of the fit.
     *
     * @param ridgeStrength the strength, in samples, of the prior that gives the default expert all the weight
     * @param significanceThreshold the improvement, in standard errors, that another expert needs to get a non-zero
     *     weight
     * @param windowFraction the effective window size as a fraction of the sample count
     */
    record Config(
            boolean allowsNegative,
            double ridgeStrength,
            double significanceThreshold,
            double windowFraction,
            double maxWindowSize) {}

    private final int expertCount;
    private final Config config;
    private final int defaultExpert;
    private final DenseMatrix gramMatrix;
    private double[] targetProducts;
    private double[] weights;
    private double previousGradient;
    private double lagOneProductSum;
    private double squaredGradientSum;
    private long sampleCount;
    private long nextFitSample;

    private final SparseVector predictors = new SparseVector();
    private final double[] weightedPredictors;
    private final boolean[] fixedAtZero;
    private final DMatrixRMaj system;
    private final DMatrixRMaj rightHandSide;
    private final DMatrixRMaj solution;
    private final LinearSolverDense<DMatrixRMaj> solver;

    StackingRegressor(int expertCount, int defaultExpert, Config config) {
        this.expertCount = expertCount;
        this.config = config;
        this.defaultExpert = defaultExpert;
        gramMatrix = new DenseMatrix(expertCount, expertCount);
        targetProducts = new double[expertCount];
        weights = new double[expertCount];
        weights[defaultExpert] = 1;
        predictors.reset(expertCount);
        weightedPredictors = new double[expertCount];
        fixedAtZero = new boolean[expertCount];
        system = new DMatrixRMaj(expertCount, expertCount);
        rightHandSide = new DMatrixRMaj(expertCount, 1);
        solution = new DMatrixRMaj(expertCount, 1);
        solver = LinearSolverFactory_DDRM.chol(expertCount);
    }

    double[] getWeights() {
        return weights;
    }

    void combine(double[] baseOutputs, double[] residualOutputs, double[] out) {
        combine(weights, baseOutputs, residualOutputs, out);
    }

    static void combine(double[] weights, double[] baseOutputs, double[] residualOutputs, double[] out) {
        for (int output = 0; output < baseOutputs.length; output++) {
            double sum = baseOutputs[output];
            for (int i = 0; i < weights.length; i++) {
                sum += weights[i] * residualOutputs[i * baseOutputs.length + output];
            }
            out[output] = sum;
        }
    }

    /**
     * Accumulates the gradient and curvature of the loss at the current weights, with respect to {@code output}, or to
     * its difference from {@code referenceOutput} unless that is {@link #NO_REFERENCE}.
     */
    void observe(
            double[] residualOutputs,
            int outputCount,
            int output,
            int referenceOutput,
            double gradient,
            double curvature) {
        double[] values = predictors.values;
        for (int i = 0; i < expertCount; i++) {
            values[i] = residualOutputs[i * outputCount + output]
                    - (referenceOutput < 0 ? 0 : residualOutputs[i * outputCount + referenceOutput]);
            weightedPredictors[i] = curvature * values[i];
        }
        double target = curvature * Kernels.FASTEST.dot(weights, values, expertCount) - gradient;
        Kernels.FASTEST.addScaled(targetProducts, target, values, 0, expertCount);
        gramMatrix.addOuterProduct(predictors, weightedPredictors);
    }

    /**
     * Counts a sample after all its outputs were observed. {@code gradient}, of any one output, updates the
     * autocorrelation estimate.
     */
    void completeSample(double gradient) {
        lagOneProductSum += gradient * previousGradient;
        squaredGradientSum += gradient * gradient;
        previousGradient = gradient;
        if (++sampleCount >= nextFitSample) {
            fit();
            nextFitSample = sampleCount + Math.min(MAX_FIT_INTERVAL, sampleCount / FIT_INTERVAL_DIVISOR);
        }
        if (sampleCount % DECAY_INTERVAL != 0) {
            return;
        }
        decayStatistics(Math.exp(-DECAY_INTERVAL
                / Math.min(config.maxWindowSize, DECAY_INTERVAL * 8 + config.windowFraction * sampleCount)));
    }

    /** Keeps the default weights until {@code count} samples were observed, or the history is discounted. */
    void deferFirstFit(long count) {
        nextFitSample = count;
    }

    void discountHistory(double decayFactor) {
        decayStatistics(decayFactor);
        sampleCount = nextFitSample = (long) (decayFactor * sampleCount);
    }

    private void decayStatistics(double decayFactor) {
        lagOneProductSum *= decayFactor;
        squaredGradientSum *= decayFactor;
        gramMatrix.scale(decayFactor);
        for (int i = 0; i < expertCount; i++) {
            targetProducts[i] *= decayFactor;
        }
    }

    void clear() {
        gramMatrix.clear();
        Arrays.fill(targetProducts, 0);
        Arrays.fill(weights, 0);
        weights[defaultExpert] = 1;
        previousGradient = lagOneProductSum = squaredGradientSum = 0;
    }

    /**
     * Murty's principal pivoting: fixes or frees one weight at a time until no weight is negative and increasing a
     * fixed weight would not reduce the loss.
     */
    private void fit() {
        Arrays.fill(fixedAtZero, false);
        for (int pivotCount = 0; pivotCount < MAX_PIVOTS && solve(); pivotCount++) {
            int violatingIndex = config.allowsNegative ? -1 : expertCount - 1;
            while (violatingIndex >= 0
                    && (fixedAtZero[violatingIndex]
                            ? computeNegativeGradient(violatingIndex) <= 0
                            : solution.data[violatingIndex] >= 0)) {
                violatingIndex--;
            }
            if (violatingIndex < 0) {
                System.arraycopy(solution.data, 0, weights, 0, expertCount);
                return;
            }
            fixedAtZero[violatingIndex] = !fixedAtZero[violatingIndex];
        }
    }

    private boolean solve() {
        for (int i = 0; i < expertCount; i++) {
            for (int j = 0; j < expertCount; j++) {
                system.data[i * expertCount + j] = fixedAtZero[i] || fixedAtZero[j] ? 0 : gramMatrix.get(i, j);
            }
            system.data[i * expertCount + i] += getRidge(i);
            rightHandSide.data[i] = fixedAtZero[i] ? 0 : computeRightHandSide(i);
        }
        if (!solver.setA(system)) {
            return false;
        }
        solver.solve(rightHandSide, solution);
        return Double.isFinite(Kernels.FASTEST.dot(solution.data, solution.data, expertCount));
    }

    private double computeNegativeGradient(int i) {
        return computeRightHandSide(i) - gramMatrix.dotRow(i, 0, expertCount, solution.data);
    }

    /**
     * Right-hand side for expert {@code i}, minus an L1 penalty of {@code significanceThreshold} standard errors unless
     * {@code i} is {@code defaultExpert}.
     */
    private double computeRightHandSide(int i) {
        double squaredDistance = gramMatrix.get(i, i)
                - 2 * gramMatrix.get(i, defaultExpert)
                + gramMatrix.get(defaultExpert, defaultExpert);
        double l1Penalty =
                config.significanceThreshold * Math.sqrt(Math.max(0, squaredDistance) * estimateAutocorrelationTime());
        return targetProducts[i] + (i == defaultExpert ? getRidge(i) : -l1Penalty);
    }

    /** Returns the number of consecutive samples per independent sample, assuming that the gradients are AR(1). */
    private double estimateAutocorrelationTime() {
        double correlation = squaredGradientSum > 0 ? Math.max(0, lagOneProductSum / squaredGradientSum) : 0;
        return (1 + correlation) / Math.max(1 - correlation, 1 - MAX_CORRELATION);
    }

    /** The second term keeps the system non-singular when the experts are nearly collinear. */
    private double getRidge(int i) {
        return config.ridgeStrength + 1e-12 * gramMatrix.get(i, i);
    }

    @Override
    public void serialize(StateSerializer serializer) {
        gramMatrix.serialize(serializer);
        targetProducts = serializer.readOrWrite(targetProducts);
        weights = serializer.readOrWrite(weights);
        previousGradient = serializer.readOrWrite(previousGradient);
        lagOneProductSum = serializer.readOrWrite(lagOneProductSum);
        squaredGradientSum = serializer.readOrWrite(squaredGradientSum);
        sampleCount = serializer.readOrWrite(sampleCount);
        nextFitSample = serializer.readOrWrite(nextFitSample);
    }
}

package io.mcgd.optim.td;

import io.mcgd.math.CopyOnWriteMatrix;
import io.mcgd.math.DecayingMean;
import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.optim.DiagonalPreconditioner;
import io.mcgd.optim.GradientNormalizer;
import io.mcgd.optim.NewtonPreconditioner;
import io.mcgd.optim.TrainableLayer;
import io.mcgd.optim.WeightInitializer;
import io.mcgd.state.StateSerializer;

/**
 * A layer of {@link NormalizedTdOptimizer}. Each matrix row stores the weights of the iterate, then those of the
 * average.
 */
final class TdLayer extends TrainableLayer {
    /** A hidden layer's gradients are clipped to this multiple of their running root mean square. */
    private static final double MAX_GRADIENT_RATIO = 10;
    /**
     * The fraction of one action's step that is applied to all actions, because values vary far less by action than by
     * state.
     */
    private static final double SHARED_STEP_FRACTION = 0.5;

    private final CopyOnWriteMatrix frozen;
    private final DiagonalPreconditioner diagonal = new DiagonalPreconditioner();
    private final NewtonPreconditioner newton = new NewtonPreconditioner(NewtonPreconditioner.NO_INTERCEPT);
    private final DecayingMean meanLeverage = new DecayingMean();
    private GradientNormalizer normalizer = new GradientNormalizer(MAX_GRADIENT_RATIO);
    private double[] factors;
    private int outputCount;

    TdLayer(int outputCount, WeightInitializer initializer) {
        super(2 * outputCount, initializer, 2);
        this.outputCount = outputCount;
        factors = new double[2 * outputCount];
        frozen = new CopyOnWriteMatrix(WeightStore.create(0, outputCount), this::copyAverageRow);
    }

    private void copyAverageRow(int row, WeightStore destination, int destinationRow) {
        destination.copyRowFrom(destinationRow, matrix, row, outputCount);
    }

    @Override
    public void grow(int rowCount) {
        int firstNewRow = getRowCount();
        matrix.resize(rowCount);
        diagonal.grow(rowCount);
        newton.grow(rowCount);
        for (int row = firstNewRow; row < rowCount; row++) {
            for (int column = 0; column < outputCount; column++) {
                shiftIterateAndAverage(row, column, initializer.getInitialWeight(row, column, rowCount));
            }
        }
    }

    private void shiftIterateAndAverage(int row, int column, double delta) {
        matrix.add(row, column, delta);
        matrix.add(row, outputCount + column, delta);
    }

    int getWeightCount() {
        return getRowCount() * outputCount;
    }

    /** Subtracts {@code gradients} from the iterate and the average. {@code x} must be one-hot. */
    void applyExactStep(SparseVector x, double[] gradients) {
        for (int column = 0; column < outputCount; column++) {
            shiftIterateAndAverage(x.indices[0], column, -gradients[column]);
        }
    }

    /** Changes the activations by about {@code rate}, independently of the gradient scale. */
    void applyHiddenStep(SparseVector x, double[] gradients, double rate) {
        double gradientNormalizer = normalizer.updateSquaredDivisor(gradients);
        if (gradientNormalizer > 0) {
            diagonal.computeDirection(x, 1);
            double stepSize = computeStepSize(diagonal.leverage, rate) / Math.sqrt(gradientNormalizer);
            for (int unit = 0; unit < outputCount; unit++) {
                factors[unit] = -stepSize * gradients[unit];
            }
            matrix.addOuterProduct(diagonal.direction, factors, 0, outputCount);
        }
    }

    /**
     * Takes a step in the output layer.
     *
     * @param decorrelates whether to use the Newton preconditioner, which decorrelates the inputs
     */
    void applyOutputStep(SparseVector x, double[] gradients, double rate, boolean decorrelates) {
        diagonal.computeDirection(x, 1);
        if (decorrelates) {
            newton.computeDirection(x, 1, diagonal);
        }
        double stepSize = computeStepSize(decorrelates ? newton.leverage : diagonal.leverage, rate);
        double sum = 0;
        for (int column = 0; column < outputCount; column++) {
            sum += gradients[column];
        }
        for (int column = 0; column < outputCount; column++) {
            factors[column] = -stepSize * (SHARED_STEP_FRACTION * sum + (1 - SHARED_STEP_FRACTION) * gradients[column]);
        }
        matrix.addOuterProduct(decorrelates ? newton.direction : diagonal.direction, factors, 0, outputCount);
    }

    /**
     * Returns the same step size for all typical inputs, because weighting them differently would shift the fixed
     * point. The step never overshoots the target.
     */
    private double computeStepSize(double leverage, double rate) {
        double divisor = Math.max(meanLeverage.add(leverage) / rate, leverage);
        return divisor > 0 ? 1 / divisor : 0;
    }

    void updateAverage(double gain) {
        matrix.interpolateRowHalves(gain);
    }

    void resetGradientScale() {
        normalizer = new GradientNormalizer(MAX_GRADIENT_RATIO);
    }

    /** Sets the iterate and the average to zero. */
    void resetWeights() {
        matrix.scale(0);
    }

    @Override
    public void multiply(SparseVector x, double[] out) {
        matrix.multiply(x, out, outputCount);
    }

    @Override
    public void multiplyFrozen(SparseVector x, double[] out) {
        frozen.multiply(x, out);
    }

    @Override
    public double computeInputGradient(int row, double[] gradients) {
        return matrix.dotRow(row, 0, outputCount, gradients);
    }

    /** Copies every row eagerly, because averaging modifies all rows. */
    @Override
    public void freeze(int denseRowCount) {
        frozen.freeze(getRowCount(), getRowCount());
    }

    WeightStore getIterate() {
        return copyColumnBlock(0);
    }

    @Override
    public WeightStore getServedWeights() {
        return copyColumnBlock(1);
    }

    private WeightStore copyColumnBlock(int blockIndex) {
        WeightStore copy = WeightStore.create(getRowCount(), outputCount);
        for (int row = 0; row < getRowCount(); row++) {
            copy.copyRowFrom(row, matrix, row, blockIndex * outputCount);
        }
        return copy;
    }

    @Override
    public void addOutput() {
        matrix.appendColumnPerGroup(2);
        frozen.appendColumnPerGroup(1);
        factors = new double[2 * ++outputCount];
    }

    @Override
    public void addToWeights(WeightStore deltas) {
        for (int row = 0; row < getRowCount(); row++) {
            for (int column = 0; column < outputCount; column++) {
                shiftIterateAndAverage(row, column, deltas.get(row, column));
            }
        }
    }

    @Override
    public void rescale(int row, double factor, int indicatorRow, double shift) {
        super.rescale(row, factor, indicatorRow, shift);
        newton.rescale(row, factor, indicatorRow, shift);
    }

    @Override
    protected CopyOnWriteMatrix getFrozenWeights() {
        return frozen;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        super.serialize(serializer);
        serializer.readOrWriteSection("diagonal", diagonal);
        serializer.readOrWriteSection("newton", newton);
        meanLeverage.serialize(serializer);
        normalizer.serialize(serializer);
        outputCount = serializer.readOrWrite(outputCount);
        factors = new double[2 * outputCount];
    }
}

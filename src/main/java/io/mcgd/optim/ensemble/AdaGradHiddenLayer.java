package io.mcgd.optim.ensemble;

import io.mcgd.math.CopyOnWriteMatrix;
import io.mcgd.math.DecayingMean;
import io.mcgd.math.Kernels;
import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.optim.DiagonalPreconditioner;
import io.mcgd.optim.GradientNormalizer;
import io.mcgd.optim.TrainableLayer;
import io.mcgd.optim.WeightInitializer;
import io.mcgd.state.StateSerializer;

/** A hidden layer of {@link EnsembleOptimizer}, trained with AdaGrad. Its steps are invariant to the gradient scale. */
final class AdaGradHiddenLayer extends TrainableLayer {
    private static final double LEARNING_RATE = 0.5;

    /** The step size stops decaying after this many samples, so that a network can still track drift. */
    private static final double MAX_DECAY_SAMPLES = 1e6;

    /** Gradients are clipped to this multiple of their running root mean square. */
    private static final double MAX_GRADIENT_RATIO = 5;

    private final CopyOnWriteMatrix frozen = new CopyOnWriteMatrix(
            WeightStore.create(0, matrix.getColumnCount()), CopyOnWriteMatrix.RowSource.of(matrix));
    private final DiagonalPreconditioner preconditioner = new DiagonalPreconditioner();
    private final GradientNormalizer normalizer = new GradientNormalizer(MAX_GRADIENT_RATIO);
    private final DecayingMean meanSquaredInputNorm = new DecayingMean();
    private final double[] factors = new double[matrix.getColumnCount()];

    /** Of the current step. */
    private double stepSize;

    AdaGradHiddenLayer(int unitCount, WeightInitializer initializer) {
        super(unitCount, initializer, 1);
    }

    @Override
    public void grow(int rowCount) {
        int firstNewRow = getRowCount();
        matrix.resize(rowCount);
        preconditioner.grow(rowCount);
        for (int row = firstNewRow; row < rowCount; row++) {
            for (int unit = 0; unit < matrix.getColumnCount(); unit++) {
                matrix.add(row, unit, initializer.getInitialWeight(row, unit, rowCount));
            }
        }
    }

    void initializeFromPrior(int denseRowCount, double sampleCount) {
        preconditioner.initializeFromPrior(denseRowCount, sampleCount);
    }

    /** Takes an implicit step on an L2 penalty of {@code strength} on all rows but {@code interceptRow}. */
    void applyPenalty(double strength, int interceptRow) {
        frozen.copyAllRows();
        for (int row = 0; row < getRowCount(); row++) {
            double shrinkFactor = 1 / (1 + strength * stepSize * preconditioner.getStepScale(row));
            for (int unit = 0; row != interceptRow && unit < matrix.getColumnCount(); unit++) {
                matrix.set(row, unit, shrinkFactor * matrix.get(row, unit));
            }
        }
    }

    void clearGradientScale() {
        normalizer.clear();
    }

    @Override
    public void rescale(int row, double factor, int indicatorRow, double shift) {
        super.rescale(row, factor, indicatorRow, shift);
        if (DiagonalPreconditioner.invalidatesCurvature(factor, shift)) {
            preconditioner.clearRow(row);
        }
    }

    void step(SparseVector x, double[] gradients, long sampleCount) {
        int unitCount = matrix.getColumnCount();
        double gradientNormalizer = normalizer.updateSquaredDivisor(gradients);
        double inputNormalizer = meanSquaredInputNorm.add(Kernels.FASTEST.dot(x.values, x.values, x.size));
        if (!(gradientNormalizer * inputNormalizer > 0)) {
            stepSize = 0;
            return;
        }
        preconditioner.computeDirection(x, normalizer.getLastMeanSquare() / gradientNormalizer);
        stepSize = LEARNING_RATE
                * Math.sqrt(Math.max(1, sampleCount / MAX_DECAY_SAMPLES) / (gradientNormalizer * inputNormalizer));
        for (int unit = 0; unit < unitCount; unit++) {
            factors[unit] = -stepSize * gradients[unit];
        }
        matrix.addOuterProduct(preconditioner.direction, factors);
    }

    @Override
    public void multiply(SparseVector x, double[] out) {
        matrix.multiply(x, out);
    }

    @Override
    public void multiplyFrozen(SparseVector x, double[] out) {
        frozen.multiply(x, out);
    }

    @Override
    public double computeInputGradient(int row, double[] gradients) {
        return matrix.dotRow(row, 0, matrix.getColumnCount(), gradients);
    }

    @Override
    public void freeze(int denseRowCount) {
        frozen.freeze(getRowCount(), denseRowCount);
    }

    @Override
    public WeightStore getServedWeights() {
        return matrix.copy();
    }

    @Override
    public void addOutput() {
        throw new UnsupportedOperationException("cannot add an output to a hidden layer");
    }

    @Override
    public void addToWeights(WeightStore deltas) {
        frozen.copyAllRows();
        for (int row = 0; row < deltas.getRowCount(); row++) {
            for (int unit = 0; unit < deltas.getColumnCount(); unit++) {
                matrix.add(row, unit, deltas.get(row, unit));
            }
        }
    }

    @Override
    protected CopyOnWriteMatrix getFrozenWeights() {
        return frozen;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        super.serialize(serializer);
        serializer.readOrWriteSection("diagonal", preconditioner);
        normalizer.serialize(serializer);
        meanSquaredInputNorm.serialize(serializer);
    }
}

package io.mcgd.optim.mcgd;

import io.mcgd.math.CopyOnWriteMatrix;
import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.optim.ConvexSet;
import io.mcgd.optim.TrainableLayer;
import io.mcgd.optim.WeightInitializer;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;

/**
 * A layer of {@link McgdOptimizer}. It serves the step-weighted average of its iterates; see {@link LazyScaleFactor}.
 */
final class McgdLayer extends TrainableLayer {
    private final LazyScaleFactor lazyScale;
    private final ConvexSet.Box bounds;

    /** The row of the intercept if it is disabled and so is not a weight, else -1. */
    private final int disabledInterceptRow;

    private final WeightStore iterateSums;
    private final CopyOnWriteMatrix frozen;
    private int[] epochs = new int[0];
    private double[] factors;
    private int frozenEpoch;
    private double frozenScaledStepSum;
    private double frozenStepSum;

    /** The squared norm of the stored weights v. {@link #step} maintains it only if {@code updatesNorm} is set. */
    double squaredNorm;

    McgdLayer(
            int outputCount,
            WeightInitializer initializer,
            LazyScaleFactor lazyScale,
            ConvexSet.Box bounds,
            int disabledInterceptRow) {
        super(outputCount, initializer, 1);
        this.lazyScale = lazyScale;
        this.bounds = bounds;
        this.disabledInterceptRow = disabledInterceptRow;
        this.iterateSums = WeightStore.create(0, outputCount);
        this.frozen = new CopyOnWriteMatrix(
                WeightStore.create(0, outputCount),
                (row, destination, destinationRow) -> computeAverageRow(
                        row, frozenEpoch, frozenScaledStepSum, frozenStepSum, destination, destinationRow));
        this.factors = new double[outputCount];
    }

    @Override
    public void grow(int rowCount) {
        int firstNewRow = getRowCount();
        matrix.resize(rowCount);
        iterateSums.resize(rowCount);
        if (rowCount > epochs.length) {
            epochs = Arrays.copyOf(epochs, 2 * rowCount);
        }
        for (int row = firstNewRow; row < rowCount; row++) {
            epochs[row] = lazyScale.getEpoch();
            for (int column = 0; column < matrix.getColumnCount(); column++) {
                shiftIterateAndAverage(row, column, bounds.clip(initializer.getInitialWeight(row, column, rowCount)));
            }
        }
    }

    /** Adds {@code delta} to a weight in the current iterate and in all past iterates. */
    private void shiftIterateAndAverage(int row, int column, double delta) {
        if (row != disabledInterceptRow) {
            addToStoredWeight(row, column, delta / lazyScale.scale);
            iterateSums.add(row, column, delta * lazyScale.stepSum);
        }
    }

    /** Adds {@code delta} to a stored weight v without changing the average of the past iterates. */
    private void addToStoredWeight(int row, int column, double delta) {
        squaredNorm += delta * (2 * matrix.get(row, column) + delta);
        matrix.add(row, column, delta);
        iterateSums.add(row, column, -lazyScale.scaledStepSum * delta);
    }

    @Override
    public void multiply(SparseVector x, double[] out) {
        if (lazyScale.getEpoch() > 0) {
            for (int k = 0; k < x.size; k++) {
                applyPendingEpochs(x.indices[k]);
            }
        }
        matrix.multiply(x, out);
        for (int column = 0; column < matrix.getColumnCount(); column++) {
            out[column] *= lazyScale.scale;
        }
    }

    private void applyPendingEpochs(int row) {
        if (epochs[row] == lazyScale.getEpoch()) {
            return;
        }
        frozen.copyRowIfAbsent(row);
        double cumulativeScale = lazyScale.computeCumulativeScale(epochs[row], lazyScale.getEpoch());
        double sumCoefficient = lazyScale.computeSumCoefficient(epochs[row], lazyScale.getEpoch());
        for (int column = 0; column < matrix.getColumnCount(); column++) {
            double weight = matrix.get(row, column);
            iterateSums.add(row, column, sumCoefficient * weight);
            matrix.set(row, column, weight * cumulativeScale);
        }
        epochs[row] = lazyScale.getEpoch();
    }

    /** Applies the pending epochs to every row, so that the completed epochs can be discarded. */
    void materializeWeights() {
        frozen.copyAllRows();
        for (int row = 0; row < getRowCount(); row++) {
            applyPendingEpochs(row);
            epochs[row] = 0;
        }
        updateSquaredNorm();
    }

    /** Adds {@code -stepSize} times the gradient to the iterate. */
    void step(SparseVector x, double[] gradients, double stepSize, boolean updatesNorm) {
        int columnCount = matrix.getColumnCount();
        for (int column = 0; column < columnCount; column++) {
            factors[column] = -stepSize * gradients[column] / lazyScale.scale;
        }
        if (updatesNorm) {
            // One entry at a time, since an index may repeat.
            for (int k = 0; k < x.size; k++) {
                for (int column = 0; column < columnCount; column++) {
                    addToStoredWeight(x.indices[k], column, factors[column] * x.values[k]);
                }
            }
            return;
        }
        matrix.addOuterProduct(x, factors);
        for (int column = 0; column < columnCount; column++) {
            factors[column] *= -lazyScale.scaledStepSum;
        }
        iterateSums.addOuterProduct(x, factors);
    }

    void clipWeights(SparseVector x) {
        for (int k = 0; k < x.size; k++) {
            int row = x.indices[k];
            for (int column = 0; row != disabledInterceptRow && column < matrix.getColumnCount(); column++) {
                double weight = lazyScale.scale * matrix.get(row, column);
                double clipped = bounds.clip(weight);
                if (clipped != weight) {
                    addToStoredWeight(row, column, clipped / lazyScale.scale - matrix.get(row, column));
                }
            }
        }
    }

    /** Returns the stored weights v, which are the iterate after {@link #materializeWeights}. */
    WeightStore getStoredWeights() {
        return matrix;
    }

    void updateSquaredNorm() {
        squaredNorm = matrix.computeSquaredNorm();
    }

    @Override
    public void multiplyFrozen(SparseVector x, double[] out) {
        frozen.multiply(x, out);
    }

    @Override
    public double computeInputGradient(int row, double[] gradients) {
        return lazyScale.scale * matrix.dotRow(row, 0, matrix.getColumnCount(), gradients);
    }

    @Override
    public void freeze(int denseRowCount) {
        frozenEpoch = lazyScale.getEpoch();
        frozenScaledStepSum = lazyScale.scaledStepSum;
        frozenStepSum = lazyScale.stepSum;
        frozen.freeze(getRowCount(), denseRowCount);
    }

    @Override
    public WeightStore getServedWeights() {
        WeightStore served = WeightStore.create(getRowCount(), matrix.getColumnCount());
        for (int row = 0; row < getRowCount(); row++) {
            computeAverageRow(row, lazyScale.getEpoch(), lazyScale.scaledStepSum, lazyScale.stepSum, served, row);
        }
        return served;
    }

    WeightStore getIterate() {
        WeightStore iterate = matrix.copy();
        for (int row = 0; row < getRowCount(); row++) {
            double scale = lazyScale.scale * lazyScale.computeCumulativeScale(epochs[row], lazyScale.getEpoch());
            for (int column = 0; column < iterate.getColumnCount(); column++) {
                iterate.set(row, column, iterate.get(row, column) * scale);
            }
        }
        return iterate;
    }

    private void computeAverageRow(
            int row, int epoch, double scaledStepSum, double stepSum, WeightStore destination, int destinationRow) {
        double coefficient = lazyScale.computeSumCoefficient(epochs[row], epoch)
                + scaledStepSum * lazyScale.computeCumulativeScale(epochs[row], epoch);
        for (int column = 0; column < matrix.getColumnCount(); column++) {
            destination.set(
                    destinationRow,
                    column,
                    (iterateSums.get(row, column) + coefficient * matrix.get(row, column)) / stepSum);
        }
    }

    @Override
    public void addOutput() {
        frozen.copyAllRows();
        matrix.appendColumnPerGroup(1);
        iterateSums.appendColumnPerGroup(1);
        frozen.appendColumnPerGroup(1);
        factors = new double[matrix.getColumnCount()];
        for (int row = 0; row < getRowCount(); row++) {
            applyPendingEpochs(row);
            shiftIterateAndAverage(row, matrix.getColumnCount() - 1, bounds.clip(0));
        }
    }

    @Override
    public void addToWeights(WeightStore deltas) {
        frozen.copyAllRows();
        for (int row = 0; row < getRowCount(); row++) {
            applyPendingEpochs(row);
            for (int column = 0; column < matrix.getColumnCount(); column++) {
                shiftIterateAndAverage(row, column, deltas.get(row, column));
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
        iterateSums.serialize(serializer);
        epochs = serializer.readOrWrite(Arrays.copyOf(epochs, getRowCount()));
        frozenEpoch = serializer.readOrWrite(frozenEpoch);
        frozenScaledStepSum = serializer.readOrWrite(frozenScaledStepSum);
        frozenStepSum = serializer.readOrWrite(frozenStepSum);
        squaredNorm = serializer.readOrWrite(squaredNorm);
        factors = new double[matrix.getColumnCount()];
    }
}

package io.mcgd.optim;

import io.mcgd.math.CopyOnWriteMatrix;
import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;

/**
 * One layer's weights, in the representation that its optimizer needs, and the served weights as of the last freeze.
 */
public abstract class TrainableLayer implements Checkpointed {
    /** In the larger of the old and the new standard deviation. */
    private static final double MAX_PRESERVED_SHIFT = 20;

    protected final WeightStore matrix;

    /** Supplies the initial weights. A hidden layer must not start at zero, or its units would remain identical. */
    protected final WeightInitializer initializer;

    private final double maxWeightGrowth;

    protected TrainableLayer(int columnCount, WeightInitializer initializer, double maxWeightGrowth) {
        this.maxWeightGrowth = maxWeightGrowth;
        this.matrix = WeightStore.create(0, columnCount);
        this.initializer = initializer;
    }

    public int getRowCount() {
        return matrix.getRowCount();
    }

    /** Appends rows, with their initial weights, until there are {@code rowCount}. */
    public abstract void grow(int rowCount);

    /** Multiplies {@code x} by the current weights. */
    public abstract void multiply(SparseVector x, double[] out);

    /**
     * Multiplies {@code x} by the served weights of the last freeze. It must be called on {@code x} before a step on
     * it.
     */
    public abstract void multiplyFrozen(SparseVector x, double[] out);

    /**
     * Returns the gradient of the loss with respect to input {@code row}, given the gradients with respect to the
     * outputs.
     */
    public abstract double computeInputGradient(int row, double[] gradients);

    /** Freezes the served weights. Every sample uses the first {@code denseRowCount} rows. */
    public abstract void freeze(int denseRowCount);

    /** Returns the weights to publish now. The call has no effect on later training. */
    public abstract WeightStore getServedWeights();

    public abstract void addOutput();

    /** Adds {@code deltas} to both the live and the served weights. */
    public abstract void addToWeights(WeightStore deltas);

    protected abstract CopyOnWriteMatrix getFrozenWeights();

    /**
     * Preserves the layer's function when the scaling of input {@code row} changes as {@code old = factor * new + shift
     * * x[indicatorRow]}. A weight fitted on a narrow range extrapolates poorly to a wide one, so it grows by at most
     * {@code maxWeightGrowth} per call. If the input has moved far from its old range, the weights stay with it.
     */
    public void rescale(int row, double factor, int indicatorRow, double shift) {
        getFrozenWeights().copyRowIfAbsent(row);
        getFrozenWeights().copyRowIfAbsent(indicatorRow);
        boolean isNewOffset = Math.abs(shift) > MAX_PRESERVED_SHIFT * Math.max(1, factor);
        matrix.rescaleRow(row, factor, indicatorRow, isNewOffset ? 0 : shift, maxWeightGrowth);
    }

    @Override
    public void serialize(StateSerializer serializer) {
        matrix.serialize(serializer);
        getFrozenWeights().serialize(serializer);
    }
}

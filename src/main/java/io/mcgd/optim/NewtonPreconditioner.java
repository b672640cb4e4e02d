package io.mcgd.optim;

import io.mcgd.math.DenseMatrix;
import io.mcgd.math.Kernels;
import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.factory.LinearSolverFactory_DDRM;
import org.ejml.interfaces.linsol.LinearSolverDense;

/**
 * Online Newton preconditioner: multiplies an input by the inverse of the accumulated Hessian, which decorrelates the
 * features. The first {@link #MAX_DENSE_FEATURES} inputs (the head) have a full matrix, which is inverted only after a
 * significant change; the remaining inputs (the tail) use only their diagonal entries.
 */
public final class NewtonPreconditioner implements Checkpointed {
    public static final int MAX_DENSE_FEATURES = 64;
    public static final int NO_INTERCEPT = -1;

    private static final double RIDGE = 1;

    /**
     * Much smaller than {@link #RIDGE}, so that the intercept absorbs the mean. Otherwise a category that is present
     * for a long period, such as the month, would absorb as much of it, and predictions would jump when the category
     * changed.
     */
    private static final double INTERCEPT_RIDGE = 0.01;

    private static final double TAIL_RIDGE = 1;
    private static final double INVERSION_LEVERAGE_THRESHOLD = 2;
    private static final double WINDOW_SIZE_FACTOR = 4;
    private static final double MAX_WINDOW_SIZE = 1e7;

    /** Samples with a lower leverage are subsampled for the Hessian update. */
    private static final double SUBSAMPLING_LEVERAGE_THRESHOLD = 0.02;

    /** A prime, to avoid aliasing with hours, weekdays or interleaved keys. */
    private static final int SAMPLING_STRIDE = 17;

    private final DenseMatrix hessian = new DenseMatrix(MAX_DENSE_FEATURES, MAX_DENSE_FEATURES);
    private final DenseMatrix inverseHessian = new DenseMatrix(MAX_DENSE_FEATURES, MAX_DENSE_FEATURES);
    private final int interceptRow;
    private int headSize;
    private long sampleCount;
    private long sampleCountAtInversion;
    private double leverageSum;

    private final SparseVector head = new SparseVector();
    private final double[] scratch = new double[MAX_DENSE_FEATURES];
    private final DMatrixRMaj system = new DMatrixRMaj(MAX_DENSE_FEATURES, MAX_DENSE_FEATURES);
    private final DMatrixRMaj inverted = new DMatrixRMaj(MAX_DENSE_FEATURES, MAX_DENSE_FEATURES);
    private final LinearSolverDense<DMatrixRMaj> solver = LinearSolverFactory_DDRM.chol(MAX_DENSE_FEATURES);

    public final SparseVector direction = new SparseVector();

    /** The change in the output for a unit step along {@link #direction}. */
    public double leverage;

    /**
     * Creates the preconditioner.
     *
     * @param interceptRow the intercept's row, or {@link #NO_INTERCEPT} to use the same ridge for all inputs
     */
    public NewtonPreconditioner(int interceptRow) {
        this.interceptRow = interceptRow;
    }

    public void grow(int rowCount) {
        for (; headSize < Math.min(rowCount, MAX_DENSE_FEATURES); headSize++) {
            inverseHessian.add(headSize, headSize, 1 / getRidge(headSize));
        }
    }

    private double getRidge(int row) {
        return row == interceptRow ? INTERCEPT_RIDGE : RIDGE;
    }

    /** Initializes the diagonal of the Hessian from the curvature sums of {@code diagonal}. */
    public void initializeFromPrior(DiagonalPreconditioner diagonal, long priorSampleCount) {
        for (int row = 0; row < headSize; row++) {
            hessian.add(row, row, diagonal.getCurvatureSum(row));
        }
        sampleCount = sampleCountAtInversion = priorSampleCount;
        invertHessian();
    }

    public int getHeadSize() {
        return headSize;
    }

    public void computeDirection(SparseVector x, double curvature, DiagonalPreconditioner diagonal) {
        splitInput(x, headSize, diagonal);
        multiplyByInverseHessian(head, scratch);
        System.arraycopy(scratch, 0, direction.values, 0, headSize);
        double headLeverage = Kernels.FASTEST.dot(head.values, scratch, head.denseSize);
        for (int k = head.denseSize; k < head.size; k++) {
            headLeverage += head.values[k] * scratch[head.indices[k]];
        }
        leverage += headLeverage;
        updateHessian(curvature, curvature * headLeverage);
    }

    /** Computes the direction for the tail inputs only, and returns the head inputs for a {@link NewtonMiniBatch}. */
    public SparseVector computeDirectionForTail(SparseVector x, double curvature, DiagonalPreconditioner diagonal) {
        splitInput(x, 0, diagonal);
        updateHessian(curvature, 0);
        return head;
    }

    /**
     * Copies the head inputs to {@code head}, and the preconditioned tail inputs to {@code direction} after {@code
     * reservedSize} entries.
     */
    private void splitInput(SparseVector x, int reservedSize, DiagonalPreconditioner diagonal) {
        int denseSize = x.denseSize;
        double[] values = x.values;
        head.reset(Math.min(denseSize, headSize));
        System.arraycopy(values, 0, head.values, 0, head.denseSize);
        direction.reset(denseSize > headSize ? denseSize : reservedSize);
        leverage = 0;
        if (denseSize > headSize) {
            double[] directionValues = direction.values;
            Arrays.fill(directionValues, 0, headSize, 0);
            for (int row = headSize; row < denseSize; row++) {
                directionValues[row] = values[row] / (diagonal.getCurvatureSum(row) + TAIL_RIDGE);
            }
            leverage = Kernels.FASTEST.dot(values, directionValues, denseSize);
        }
        int firstSparse = direction.size;
        x.partitionSparseEntries(headSize, head, direction);
        for (int k = firstSparse; k < direction.size; k++) {
            double value = direction.values[k];
            direction.values[k] = value / (diagonal.getCurvatureSum(direction.indices[k]) + TAIL_RIDGE);
            leverage += direction.values[k] * value;
        }
    }

    /** Multiplies the head inputs {@code x} by the inverse Hessian. */
    public void multiplyByInverseHessian(SparseVector x, double[] out) {
        inverseHessian.multiply(x, out, headSize);
    }

    private void updateHessian(double curvature, double sampleLeverage) {
        sampleCount++;
        boolean isSubsampled = sampleLeverage < SUBSAMPLING_LEVERAGE_THRESHOLD;
        if (!isSubsampled || sampleCount % SAMPLING_STRIDE == 0) {
            double weight = isSubsampled ? SAMPLING_STRIDE * curvature : curvature;
            Arrays.fill(scratch, 0);
            for (int k = 0; k < head.size; k++) {
                scratch[head.indices[k]] += weight * head.values[k];
            }
            hessian.addOuterProduct(head, scratch, 0, headSize);
        }
        accumulateLeverage(sampleLeverage);
    }

    /**
     * Accumulates leverage, which is the relative change of the Hessian summed over its directions, and inverts when
     * due.
     */
    public void accumulateLeverage(double addedLeverage) {
        leverageSum += addedLeverage;
        if (leverageSum >= INVERSION_LEVERAGE_THRESHOLD
                || sampleCount > sampleCountAtInversion + sampleCountAtInversion / 4) {
            invertHessian();
        }
    }

    public void discountHistory(double decayFactor) {
        hessian.scale(decayFactor);
        invertHessian();
        sampleCount = sampleCountAtInversion = (long) (decayFactor * sampleCount);
    }

    private void invertHessian() {
        double decayFactor = Math.exp((sampleCountAtInversion - sampleCount)
                / Math.min(MAX_WINDOW_SIZE, 100 + WINDOW_SIZE_FACTOR * sampleCount));
        leverageSum = 0;
        sampleCountAtInversion = sampleCount;
        system.reshape(headSize, headSize);
        inverted.reshape(headSize, headSize);
        for (int i = 0; i < headSize; i++) {
            for (int j = 0; j < headSize; j++) {
                hessian.set(i, j, hessian.get(i, j) * decayFactor);
                system.data[i * headSize + j] = hessian.get(i, j);
            }
            system.data[i * headSize + i] += getRidge(i);
        }
        if (solver.setA(system)) {
            solver.invert(inverted);
            for (int i = 0; i < headSize; i++) {
                for (int j = 0; j < headSize; j++) {
                    inverseHessian.set(i, j, inverted.data[i * headSize + j]);
                }
            }
        }
    }

    /**
     * Transforms the Hessian when the scaling of input {@code row} changes as {@code old = factor * new + shift *
     * x[indicatorRow]}.
     */
    public void rescale(int row, double factor, int indicatorRow, double shift) {
        if (row >= headSize || indicatorRow >= headSize) {
            return;
        }

        for (int j = 0; j < headSize; j++) {
            hessian.set(row, j, (hessian.get(row, j) - shift * hessian.get(indicatorRow, j)) / factor);
        }
        for (int i = 0; i < headSize; i++) {
            hessian.set(i, row, (hessian.get(i, row) - shift * hessian.get(i, indicatorRow)) / factor);
        }
        leverageSum = INVERSION_LEVERAGE_THRESHOLD;
    }

    /**
     * Adds an L2 penalty of {@code strength} on all rows but the intercept's to the Hessian, and takes a Newton step on
     * it for {@code columnCount} columns of {@code weights}. {@code diagonal} must already include the penalty.
     */
    public void applyPenalty(
            double strength, DiagonalPreconditioner diagonal, WeightStore weights, int firstColumn, int columnCount) {
        double penaltyLeverage = 0;
        for (int row = 0; row < headSize; row++) {
            if (row != interceptRow) {
                hessian.add(row, row, strength);
                penaltyLeverage += strength * inverseHessian.get(row, row);
            }
        }
        // An inversion follows whenever the stale inverse could make the step overshoot.
        accumulateLeverage(INVERSION_LEVERAGE_THRESHOLD * penaltyLeverage);
        head.reset(headSize);
        for (int column = firstColumn; column < firstColumn + columnCount; column++) {
            for (int row = 0; row < headSize; row++) {
                head.values[row] = row == interceptRow ? 0 : strength * weights.get(row, column);
            }
            multiplyByInverseHessian(head, scratch);
            for (int row = 0; row < weights.getRowCount(); row++) {
                if (row < headSize) {
                    weights.add(row, column, -scratch[row]);
                } else if (row != interceptRow) {
                    double shrinkage = strength / (diagonal.getCurvatureSum(row) + TAIL_RIDGE);
                    weights.add(row, column, -shrinkage * weights.get(row, column));
                }
            }
        }
    }

    /** Discards the curvature of input {@code row}, so that its weight is learned again from later samples. */
    public void clearRow(int row) {
        if (row < headSize) {
            for (int other = 0; other < headSize; other++) {
                hessian.set(row, other, 0);
                hessian.set(other, row, 0);
            }
            invertHessian();
        }
    }

    @Override
    public void serialize(StateSerializer serializer) {
        hessian.serialize(serializer);
        inverseHessian.serialize(serializer);
        headSize = serializer.readOrWrite(headSize);
        sampleCount = serializer.readOrWrite(sampleCount);
        sampleCountAtInversion = serializer.readOrWrite(sampleCountAtInversion);
        leverageSum = serializer.readOrWrite(leverageSum);
    }
}

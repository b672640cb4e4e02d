package io.mcgd.math;

import io.mcgd.state.StateSerializer;
import java.util.Arrays;

/** A growable row-major matrix of doubles. A row is contiguous, so a sparse input reads little memory. */
public final class DenseMatrix implements WeightStore {
    private static final Kernels KERNELS = Kernels.FASTEST;

    private double[] data;
    private int columnCount;
    private int rowCount;

    public DenseMatrix(int rowCount, int columnCount) {
        this(new double[rowCount * columnCount], rowCount, columnCount);
    }

    DenseMatrix(double[] data, int rowCount, int columnCount) {
        this.data = data;
        this.rowCount = rowCount;
        this.columnCount = columnCount;
    }

    @Override
    public int getRowCount() {
        return rowCount;
    }

    @Override
    public int getColumnCount() {
        return columnCount;
    }

    @Override
    public double get(int row, int column) {
        return data[row * columnCount + column];
    }

    @Override
    public void set(int row, int column, double value) {
        data[row * columnCount + column] = value;
    }

    @Override
    public void getRow(int row, double[] destination, int offset) {
        System.arraycopy(data, row * columnCount, destination, offset, columnCount);
    }

    @Override
    public void setRow(int row, double[] source, int offset) {
        System.arraycopy(source, offset, data, row * columnCount, columnCount);
    }

    @Override
    public void copyRowFrom(int row, WeightStore source, int sourceRow, int sourceColumn) {
        if (source instanceof DenseMatrix matrix) {
            setRow(row, matrix.data, sourceRow * matrix.columnCount + sourceColumn);
            return;
        }
        for (int column = 0; column < columnCount; column++) {
            set(row, column, source.get(sourceRow, sourceColumn + column));
        }
    }

    @Override
    public double[] toArray() {
        return Arrays.copyOf(data, rowCount * columnCount);
    }

    @Override
    public void add(int row, int column, double delta) {
        data[row * columnCount + column] += delta;
    }

    @Override
    public void resize(int newRowCount) {
        int length = Math.multiplyExact(newRowCount, columnCount);
        ensureCapacity(length);
        if (newRowCount < rowCount) {
            Arrays.fill(data, length, rowCount * columnCount, 0);
        }
        rowCount = newRowCount;
    }

    private void ensureCapacity(int length) {
        if (length > data.length) {
            data = Arrays.copyOf(data, Math.max(length, data.length + data.length / 2));
        }
    }

    @Override
    public void appendColumnPerGroup(int groupCount) {
        int groupSize = columnCount / groupCount;
        ensureCapacity(Math.multiplyExact(rowCount, columnCount + groupCount));
        // In place and from the end, because a new array for each class would make the garbage quadratic.
        for (int group = rowCount * groupCount - 1; group >= 0; group--) {
            System.arraycopy(data, group * groupSize, data, group * (groupSize + 1), groupSize);
            data[group * (groupSize + 1) + groupSize] = 0;
        }
        columnCount += groupCount;
    }

    @Override
    public void multiply(SparseVector x, double[] out) {
        if (columnCount != 1) {
            KERNELS.gather(data, columnCount, 0, columnCount, x, out);
            return;
        }
        double sum = KERNELS.dot(x.values, data, x.denseSize);
        for (int k = x.denseSize; k < x.size; k++) {
            sum += x.values[k] * data[x.indices[k]];
        }
        out[0] = sum;
    }

    @Override
    public void multiply(SparseVector x, double[] out, int leadingColumnCount) {
        KERNELS.gather(data, columnCount, 0, leadingColumnCount, x, out);
    }

    @Override
    public void addOuterProduct(SparseVector x, double[] factors) {
        if (columnCount != 1) {
            addOuterProduct(x, factors, 0, columnCount);
            return;
        }
        KERNELS.addScaled(data, factors[0], x.values, 0, x.denseSize);
        for (int k = x.denseSize; k < x.size; k++) {
            data[x.indices[k]] += factors[0] * x.values[k];
        }
    }

    @Override
    public void addOuterProduct(SparseVector x, double[] factors, int from, int to) {
        // Round the range outwards to a multiple of laneCount: full SIMD vectors are faster than a scalar remainder
        // loop.
        int laneCount = KERNELS.getLaneCount();
        KERNELS.scatter(
                data,
                columnCount,
                from & -laneCount,
                Math.min(columnCount, (to + laneCount - 1) & -laneCount),
                x,
                factors);
    }

    /** See {@link Kernels#scatterLowerTriangle}. The entries above the diagonal become meaningless. */
    public void addOuterProductToLowerTriangle(SparseVector x, double[] factors) {
        KERNELS.scatterLowerTriangle(data, columnCount, x, factors);
    }

    @Override
    public double dotRow(int row, int from, int length, double[] vector) {
        double sum = 0;
        for (int i = 0, offset = row * columnCount + from; i < length; i++) {
            sum += data[offset + i] * vector[i];
        }
        return sum;
    }

    @Override
    public void addSquaresAndNormalize(SparseVector x, double factor, double offset, double[] out) {
        double[] values = x.values;
        int denseSize = x.denseSize;
        KERNELS.addSquares(data, factor, values, 0, denseSize);
        KERNELS.divideBySqrt(values, data, offset, out, 0, denseSize);
        for (int k = denseSize; k < x.size; k++) {
            out[k] = data[x.indices[k]] += factor * values[k] * values[k];
        }
        KERNELS.divideBySqrt(values, out, offset, out, denseSize, x.size);
    }

    @Override
    public void interpolateRowHalves(double gain) {
        int halfLength = columnCount / 2;
        for (int row = 0; row < rowCount; row++) {
            for (int offset = row * columnCount, end = offset + halfLength; offset < end; offset++) {
                data[offset + halfLength] += gain * (data[offset] - data[offset + halfLength]);
            }
        }
    }

    @Override
    public void clear() {
        Arrays.fill(data, 0);
    }

    @Override
    public void scale(double factor) {
        for (int i = 0; i < rowCount * columnCount; i++) {
            data[i] *= factor;
        }
    }

    @Override
    public double computeSquaredNorm() {
        return KERNELS.dot(data, data, rowCount * columnCount);
    }

    @Override
    public DenseMatrix copy() {
        return new DenseMatrix(toArray(), rowCount, columnCount);
    }

    @Override
    public void serialize(StateSerializer serializer) {
        rowCount = serializer.readOrWrite(rowCount);
        columnCount = serializer.readOrWrite(columnCount);
        data = serializer.readOrWrite(data, rowCount * columnCount);
    }
}

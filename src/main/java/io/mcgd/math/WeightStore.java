package io.mcgd.math;

import io.mcgd.state.Checkpointed;

/**
 * A growable matrix of weights with one row for each input. It exposes row operations and no array, so that its
 * precision and memory layout can change without changing its users.
 */
public interface WeightStore extends Checkpointed {
    /** Returns a matrix of zeros. */
    static WeightStore create(int rowCount, int columnCount) {
        return new DenseMatrix(rowCount, columnCount);
    }

    /** Returns a matrix of the row-major {@code values}, which the caller must not use afterwards. */
    static WeightStore of(double[] values, int rowCount, int columnCount) {
        return new DenseMatrix(values, rowCount, columnCount);
    }

    int getRowCount();

    int getColumnCount();

    double get(int row, int column);

    void set(int row, int column, double value);

    void add(int row, int column, double delta);

    /** Copies {@code row} to {@code destination}, starting at {@code offset}. */
    void getRow(int row, double[] destination, int offset);

    /** Sets {@code row} to the values of {@code source} that start at {@code offset}. */
    void setRow(int row, double[] source, int offset);

    /** Sets {@code row} to the values of {@code sourceRow} of {@code source} that start at {@code sourceColumn}. */
    void copyRowFrom(int row, WeightStore source, int sourceRow, int sourceColumn);

    /** Returns a row-major copy of all values. */
    double[] toArray();

    WeightStore copy();

    /** Appends rows of zeros, or removes trailing rows. */
    void resize(int newRowCount);

    /** Divides the columns into {@code groupCount} equal groups and appends a column of zeros to each group. */
    void appendColumnPerGroup(int groupCount);

    /** Sets {@code out[c]} to the dot product of {@code x} and column c. */
    void multiply(SparseVector x, double[] out);

    /** Multiplies {@code x} by the first {@code leadingColumnCount} columns only. */
    void multiply(SparseVector x, double[] out, int leadingColumnCount);

    /** Returns the dot product of {@code vector} and the {@code length} values of {@code row} from column {@code from}. */
    double dotRow(int row, int from, int length, double[] vector);

    /** Adds {@code factors[c] * x} to each column c. */
    void addOuterProduct(SparseVector x, double[] factors);

    /** Adds {@code factors[c] * x} to each column c. {@code factors} must be zero outside [{@code from}, {@code to}). */
    void addOuterProduct(SparseVector x, double[] factors, int from, int to);

    /**
     * The AdaGrad update of a matrix with one column: adds {@code factor * x[k]^2} to the row of each entry k of {@code x},
     * and sets {@code out[k]} to {@code x[k] / sqrt(row + offset)}.
     */
    void addSquaresAndNormalize(SparseVector x, double factor, double offset, double[] out);

    /** Moves the second half of each row towards its first half, by the fraction {@code gain} of their difference. */
    void interpolateRowHalves(double gain);

    void scale(double factor);

    /** Sets all values to zero. */
    void clear();

    double computeSquaredNorm();

    /**
     * Re-expresses the weights when the input of {@code row} is rescaled as {@code old = factor * new + shift *
     * x[indicatorRow]}. This preserves the products with the matrix, unless {@code factor} exceeds {@code maxGrowth}: the
     * weights of {@code row} are then first shrunk, so that they grow by only that much.
     */
    default void rescaleRow(int row, double factor, int indicatorRow, double shift, double maxGrowth) {
        double shrinkFactor = Math.min(1, maxGrowth / factor);
        for (int column = 0; column < getColumnCount(); column++) {
            double weight = shrinkFactor * get(row, column);
            add(indicatorRow, column, shift * weight);
            set(row, column, factor * weight);
        }
    }
}

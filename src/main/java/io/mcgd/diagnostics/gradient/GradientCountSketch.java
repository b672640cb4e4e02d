package io.mcgd.diagnostics.gradient;

import io.mcgd.math.DenseMatrix;
import io.mcgd.math.SparseVector;
import io.mcgd.model.Gradient;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;

/**
 * A sum of gradients in bounded memory. It is exact for a small linear model. A larger model's coordinates are hashed
 * to shared cells with random signs (a count sketch), which keeps dot products of sums unbiased.
 */
public final class GradientCountSketch implements Gradient {
    private static final int MAX_SCALAR_LINEAR_ROWS = 256;
    private static final int MAX_GENERAL_ROWS = 64;
    private static final int MAX_COLUMNS = 8;

    /** A power of two. */
    private final int maxRowCount;

    private final DenseMatrix sum;
    private final SparseVector hashedInput = new SparseVector();
    private final double[] hashedGradients;

    /** @param isScalarLinear whether the model is linear and will always have exactly one output */
    GradientCountSketch(boolean isScalarLinear) {
        maxRowCount = isScalarLinear ? MAX_SCALAR_LINEAR_ROWS : MAX_GENERAL_ROWS;
        sum = new DenseMatrix(0, isScalarLinear ? 1 : MAX_COLUMNS);
        hashedGradients = new double[sum.getColumnCount()];
    }

    /** Adds the outer product of {@code input} and {@code outputGradients}. */
    @Override
    public void add(int layer, SparseVector input, double[] outputGradients) {
        boolean fitsWithoutHashing = layer == 0 && input.size == input.denseSize && input.size <= maxRowCount;
        int rowCount = fitsWithoutHashing ? input.size : maxRowCount;
        if (rowCount > sum.getRowCount()) {
            sum.resize(rowCount);
        }
        sum.addOuterProduct(
                fitsWithoutHashing ? input : hashInput(layer, input),
                outputGradients.length == sum.getColumnCount()
                        ? outputGradients
                        : hashGradients(layer, outputGradients));
    }

    private SparseVector hashInput(int layer, SparseVector input) {
        int denseCount = Math.min(input.denseSize, maxRowCount);
        hashedInput.reset(denseCount);
        for (int k = 0; k < denseCount; k++) {
            hashedInput.values[k] = getSign(layer, k) * input.values[k];
        }
        for (int k = denseCount; k < input.denseSize; k++) {
            hashedInput.values[k & (maxRowCount - 1)] += getSign(layer, k) * input.values[k];
        }
        for (int k = input.denseSize; k < input.size; k++) {
            int index = input.indices[k];
            hashedInput.add(index & (maxRowCount - 1), getSign(layer, index) * input.values[k]);
        }
        return hashedInput;
    }

    private double getSign(int layer, int index) {
        return SignHash.getSign(index, layer, layer == 0 ? maxRowCount : 0);
    }

    private double[] hashGradients(int layer, double[] outputGradients) {
        Arrays.fill(hashedGradients, 0);
        for (int i = 0; i < outputGradients.length; i++) {
            hashedGradients[i % MAX_COLUMNS] +=
                    (i < MAX_COLUMNS ? 1 : SignHash.getSign(i, -1 - layer)) * outputGradients[i];
        }
        return hashedGradients;
    }

    public int getDimension() {
        return sum.getRowCount() * sum.getColumnCount();
    }

    /**
     * Writes the sum times {@code factor} to the first {@link #getDimension} elements of {@code destination}, then
     * clears the sum.
     */
    public void drainTo(double factor, double[] destination) {
        for (int row = 0, i = 0; row < sum.getRowCount(); row++) {
            for (int column = 0; column < sum.getColumnCount(); column++) {
                destination[i++] = factor * sum.get(row, column);
            }
        }
        clear();
    }

    void clear() {
        sum.clear();
    }

    void serialize(StateSerializer serializer) {
        sum.serialize(serializer);
    }
}

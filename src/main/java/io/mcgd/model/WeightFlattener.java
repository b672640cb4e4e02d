package io.mcgd.model;

import io.mcgd.math.WeightStore;
import java.util.List;

/** Converts the weights of all layers to and from the one vector on which a feasible set is defined. */
public final class WeightFlattener {
    private final ParameterLayout layout;
    private final boolean hasIntercept;
    private double[] flatWeights = new double[0];

    /**
     * Creates a flattener.
     *
     * @param hasIntercept if false, the rows of the intercept are not weights, and are omitted from the vector
     */
    public WeightFlattener(ParameterLayout layout, boolean hasIntercept) {
        this.layout = layout;
        this.hasIntercept = hasIntercept;
    }

    /** Returns the weights in row-major order, layer after layer. The array is valid until the next call. */
    public double[] flatten(List<WeightStore> layers) {
        int length = 0;
        for (int layer = 0; layer < layers.size(); layer++) {
            int omittedRowCount = layout.getDisabledInterceptRow(layer, hasIntercept) >= 0 ? 1 : 0;
            length += (layers.get(layer).getRowCount() - omittedRowCount)
                    * layers.get(layer).getColumnCount();
        }
        if (flatWeights.length != length) {
            flatWeights = new double[length];
        }
        forEachRow(layers, flatWeights, WeightStore::getRow);
        return flatWeights;
    }

    /** Sets {@code layers} to {@code weights}, which are in the order of {@link #flatten}. */
    public void unflatten(double[] weights, List<WeightStore> layers) {
        forEachRow(layers, weights, WeightStore::setRow);
    }

    private interface RowCopier {
        void copyRow(WeightStore layer, int row, double[] weights, int offset);
    }

    private void forEachRow(List<WeightStore> layers, double[] weights, RowCopier copier) {
        for (int layer = 0, offset = 0; layer < layers.size(); layer++) {
            WeightStore matrix = layers.get(layer);
            int omittedRow = layout.getDisabledInterceptRow(layer, hasIntercept);
            for (int row = 0; row < matrix.getRowCount(); row++) {
                if (row != omittedRow) {
                    copier.copyRow(matrix, row, weights, offset);
                    offset += matrix.getColumnCount();
                }
            }
        }
    }
}

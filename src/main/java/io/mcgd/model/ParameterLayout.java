package io.mcgd.model;

import io.mcgd.math.SparseVector;
import java.util.List;

/**
 * The shapes of the weight matrices of a {@link Model}: hidden layers, then an output layer. A matrix has a row for each
 * input and a column for each unit.
 *
 * <p>The first layer reads the features, of which index 0 is the intercept. A later hidden layer reads the units of the
 * previous layer, then a constant 1. The output layer reads the last hidden units, then the features (a skip
 * connection), so a network contains the linear model.
 */
public record ParameterLayout(List<Integer> hiddenSizes) {
    public int getLayerCount() {
        return hiddenSizes.size() + 1;
    }

    public int getOutputLayerIndex() {
        return hiddenSizes.size();
    }

    /**
     * Returns the number of inputs of {@code layer} that are units of the previous layer. They precede its other
     * inputs.
     */
    public int getInputUnitCount(int layer) {
        return layer == 0 ? 0 : hiddenSizes.get(layer - 1);
    }

    public boolean readsFeatures(int layer) {
        return layer == 0 || layer == getOutputLayerIndex();
    }

    /**
     * Returns the row of the intercept in {@code layer} if the intercept is disabled and so is not a weight, else -1.
     */
    public int getDisabledInterceptRow(int layer, boolean intercept) {
        return !intercept && readsFeatures(layer) ? getInputUnitCount(layer) : -1;
    }

    public int getRowCount(int layer, int featureCount) {
        return getInputUnitCount(layer) + (readsFeatures(layer) ? featureCount : 1);
    }

    public int getColumnCount(int layer, int outputCount) {
        return layer == getOutputLayerIndex() ? outputCount : hiddenSizes.get(layer);
    }

    /**
     * Sizes {@code input} as the input of {@code layer}, which is not the first, and sets its features or its constant. The
     * caller then sets the units, which are its first values.
     */
    public void prepareInput(int layer, SparseVector features, SparseVector input) {
        int unitCount = getInputUnitCount(layer);
        if (!readsFeatures(layer)) {
            input.reset(unitCount + 1);
            input.values[unitCount] = 1;
            return;
        }
        input.reset(unitCount + features.denseSize);
        System.arraycopy(features.values, 0, input.values, unitCount, features.denseSize);
        for (int k = features.denseSize; k < features.size; k++) {
            input.add(unitCount + features.indices[k], features.values[k]);
        }
    }
}

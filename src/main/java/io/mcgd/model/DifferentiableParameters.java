package io.mcgd.model;

import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import java.util.List;

/** Weights that also support backpropagation. */
public interface DifferentiableParameters extends Parameters {
    /** Returns the derivative of the loss with respect to input {@code row} of {@code layer}. */
    double computeInputGradient(int layer, int row, double[] outputGradient);

    /** Returns a view of one matrix for each layer, which follows changes to the list. */
    static DifferentiableParameters of(List<WeightStore> layers) {
        return new DifferentiableParameters() {
            @Override
            public void multiply(int layer, SparseVector input, double[] output) {
                layers.get(layer).multiply(input, output);
            }

            @Override
            public double computeInputGradient(int layer, int row, double[] outputGradient) {
                WeightStore weights = layers.get(layer);
                return weights.dotRow(row, 0, weights.getColumnCount(), outputGradient);
            }
        };
    }
}

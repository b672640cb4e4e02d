package io.mcgd.model;

import io.mcgd.math.SparseVector;
import java.util.Arrays;

/** The buffers of one sample's forward and backward pass. An instance belongs to one thread, and is reused. */
public final class Activations {
    private final SparseVector[] inputs;
    private final double[][] unitGradients;

    public Activations(ParameterLayout layout) {
        inputs = new SparseVector[layout.getLayerCount()];
        Arrays.setAll(inputs, _ -> new SparseVector());
        unitGradients = new double[layout.getOutputLayerIndex()][];
        Arrays.setAll(unitGradients, layer -> new double[layout.getColumnCount(layer, 0)]);
    }

    /** Makes {@code features} the input of the first layer, without copying it. */
    public void setFeatures(SparseVector features) {
        inputs[0] = features;
    }

    public SparseVector getInput(int layer) {
        return inputs[layer];
    }

    /** Returns the buffer for the gradient with respect to the units of a hidden layer, before their activation. */
    public double[] getUnitGradient(int layer) {
        return unitGradients[layer];
    }
}

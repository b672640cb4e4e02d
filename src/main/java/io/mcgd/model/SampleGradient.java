package io.mcgd.model;

import io.mcgd.math.SparseVector;

/** The gradient of one sample, as the two factors of each layer. They are references, valid until the next pass. */
public final class SampleGradient implements Gradient {
    private final SparseVector[] inputs;
    private final double[][] outputGradients;

    public SampleGradient(ParameterLayout layout) {
        inputs = new SparseVector[layout.getLayerCount()];
        outputGradients = new double[layout.getLayerCount()][];
    }

    /** Replaces the factors of {@code layer} from the previous sample. */
    @Override
    public void add(int layer, SparseVector input, double[] outputGradient) {
        inputs[layer] = input;
        outputGradients[layer] = outputGradient;
    }

    public int getLayerCount() {
        return inputs.length;
    }

    public SparseVector getInput(int layer) {
        return inputs[layer];
    }

    public double[] getOutputGradient(int layer) {
        return outputGradients[layer];
    }

    public void addTo(Gradient sum) {
        for (int layer = 0; layer < inputs.length; layer++) {
            sum.add(layer, inputs[layer], outputGradients[layer]);
        }
    }
}

package io.mcgd.model;

import io.mcgd.math.SparseVector;
import java.util.List;

/**
 * A multilayer perceptron of rectified linear units, with a skip connection from the features to the output layer.
 * Without hidden layers it is a linear model.
 */
public final class Mlp implements Model {
    public static final Mlp LINEAR = new Mlp(List.of());

    public static final ModelFamily FAMILY = new ModelFamily() {
        @Override
        public String getWireName() {
            return "mlp";
        }

        @Override
        public Model createModel(List<Integer> hiddenSizes) {
            return new Mlp(hiddenSizes);
        }
    };

    private final ParameterLayout layout;
    private final int outputLayer;

    public Mlp(List<Integer> hiddenSizes) {
        layout = new ParameterLayout(hiddenSizes);
        outputLayer = layout.getOutputLayerIndex();
    }

    @Override
    public ParameterLayout getLayout() {
        return layout;
    }

    @Override
    public void forward(Parameters weights, SparseVector features, Activations activations, double[] outputs) {
        activations.setFeatures(features);
        for (int layer = 1; layer <= outputLayer; layer++) {
            SparseVector input = activations.getInput(layer);
            layout.prepareInput(layer, features, input);
            weights.multiply(layer - 1, activations.getInput(layer - 1), input.values);
            for (int unit = 0, unitCount = layout.getInputUnitCount(layer); unit < unitCount; unit++) {
                input.values[unit] = Math.max(0, input.values[unit]);
            }
        }
        weights.multiply(outputLayer, activations.getInput(outputLayer), outputs);
    }

    @Override
    public void backward(
            DifferentiableParameters weights, Activations activations, double[] outputGradient, Gradient gradient) {
        double[] layerGradient = outputGradient;
        for (int layer = outputLayer; layer > 0; layer--) {
            SparseVector input = activations.getInput(layer);
            gradient.add(layer, input, layerGradient);
            double[] unitGradient = activations.getUnitGradient(layer - 1);
            for (int unit = 0; unit < unitGradient.length; unit++) {
                unitGradient[unit] =
                        input.values[unit] > 0 ? weights.computeInputGradient(layer, unit, layerGradient) : 0;
            }
            layerGradient = unitGradient;
        }
        gradient.add(0, activations.getInput(0), layerGradient);
    }

    @Override
    public boolean isLinear() {
        return outputLayer == 0;
    }
}

package io.mcgd.diagnostics.gradient;

import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.model.Activations;
import io.mcgd.model.DifferentiableParameters;
import io.mcgd.model.Model;
import io.mcgd.model.ParameterLayout;
import io.mcgd.model.SampleGradient;
import io.mcgd.objective.Link;
import io.mcgd.objective.Loss;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * A frozen copy of the model at which the diagnostics evaluate gradients. The learner's own gradients are unsuitable:
 * each step corrects the previous error, so they cancel along the optimization path however far the learner is from the
 * optimum.
 */
public final class ReferenceModel implements Checkpointed {
    /**
     * Logit of a class first seen after the weights were frozen; low enough to leave the other classes' probabilities
     * unchanged.
     */
    private static final double UNSEEN_CLASS_LOGIT = -30;

    private final Model model;
    private final ParameterLayout layout;
    private final Loss loss;
    private final WeightStore[] layers;
    private final List<WeightStore> layerList;
    private final DifferentiableParameters weights;
    private final Activations activations;
    private final SampleGradient gradient;
    private double[] outputGradient = new double[0];
    private double[] outputs = new double[0];
    private double target;

    public ReferenceModel(Model model, Loss loss) {
        this.model = model;
        this.loss = loss;
        layout = model.getLayout();
        layers = new WeightStore[layout.getLayerCount()];
        clear();
        layerList = Arrays.asList(layers);
        weights = DifferentiableParameters.of(layerList);
        activations = new Activations(layout);
        gradient = new SampleGradient(layout);
    }

    public void setWeights(List<WeightStore> newLayers) {
        Arrays.setAll(layers, newLayers::get);
    }

    /** Releases the weight matrices. */
    public void clear() {
        Arrays.setAll(layers, layer -> WeightStore.create(0, 1));
    }

    public void copyFrom(ReferenceModel other) {
        Arrays.setAll(layers, layer -> other.layers[layer].copy());
    }

    public List<WeightStore> getWeights() {
        return layerList;
    }

    public long getWeightCount() {
        return Stream.of(layers)
                .mapToLong(matrix -> (long) matrix.getRowCount() * matrix.getColumnCount())
                .sum();
    }

    /** Grows the layers to {@code featureCount} features. New features have zero weights. */
    public void ensureFeatureCapacity(int featureCount) {
        for (int layer = 0; layer < layers.length; layer++) {
            layers[layer].resize(Math.max(layers[layer].getRowCount(), layout.getRowCount(layer, featureCount)));
        }
    }

    /**
     * Adjusts the weights so that the outputs are unchanged when a feature is rescaled as {@code old = factor * new +
     * shift * constant}, where the constant feature is at {@code constantIndex}.
     */
    public void rescaleFeature(int featureIndex, double factor, int constantIndex, double shift) {
        for (int layer = 0; layer < layers.length; layer++) {
            if (layout.readsFeatures(layer)) {
                int featureOffset = layout.getInputUnitCount(layer);
                layers[layer].rescaleRow(
                        featureOffset + featureIndex,
                        factor,
                        featureOffset + constantIndex,
                        shift,
                        Double.POSITIVE_INFINITY);
            }
        }
    }

    /** Computes the outputs and {@link #getGradient} for {@code sample}. */
    public void evaluate(GradientSample sample, int outputCount) {

        if (outputs.length != outputCount) {
            outputs = new double[outputCount];
            outputGradient = new double[outputCount];
        }
        target = sample.target;
        SparseVector nextRow = sample.nextRow;
        if (sample.isTransition && nextRow != null) {
            forward(nextRow);
            target = sample.tdTarget.applyAsDouble(outputs);
        }
        forward(sample.row);
        if (sample.isTransition) {
            Arrays.fill(outputGradient, 0);
            outputGradient[sample.action] = outputs[sample.action] - target;
        } else {
            loss.computeGradients(outputs, 0, outputCount, target, outputGradient);
        }
        for (int output = 0; output < outputCount; output++) {
            outputGradient[output] *= sample.weight;
        }
        model.backward(weights, activations, outputGradient, gradient);
    }

    private void forward(SparseVector row) {
        model.forward(weights, row, activations, outputs);
        for (int output = layers[layers.length - 1].getColumnCount(); output < outputs.length; output++) {
            outputs[output] = loss.getLink() == Link.SOFTMAX ? UNSEEN_CLASS_LOGIT : 0;
        }
    }

    /** Returns the gradient that {@link #evaluate} last computed. */
    public SampleGradient getGradient() {
        return gradient;
    }

    public double[] getOutputs() {
        return outputs;
    }

    /** Returns the loss on {@code sample}, which must be the one last passed to {@link #evaluate}. */
    public double computeLoss(GradientSample sample) {
        if (!sample.isTransition) {
            return loss.computeLoss(outputs, 0, outputs.length, target);
        }
        double error = outputs[sample.action] - target;
        return error * error / 2;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        for (WeightStore layer : layers) {
            layer.serialize(serializer);
        }
    }
}

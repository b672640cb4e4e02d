package io.mcgd.learner;

import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.model.Activations;
import io.mcgd.model.DifferentiableParameters;
import io.mcgd.model.Model;
import io.mcgd.model.ParameterLayout;
import io.mcgd.model.Parameters;
import io.mcgd.objective.Loss;
import io.mcgd.optim.Objective;
import io.mcgd.optim.Optimizer;
import io.mcgd.optim.TrainableLayer;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.List;
import java.util.stream.Stream;

/**
 * Trains a {@link Model} with an {@link Optimizer}, one sample at a time: a forward pass ({@link #predict} or {@link
 * #evaluate}), then {@link #update}. Besides the live model it keeps the served model as of the last {@link #freeze}. It
 * allocates nothing once its arrays have grown.
 */
public final class Learner implements Checkpointed {
    private final Model model;
    private final ParameterLayout layout;
    private final Optimizer optimizer;
    private final TrainableLayer[] layers;
    private final LiveParameters liveWeights = new LiveParameters();
    private final Parameters frozenWeights;
    private final Activations liveActivations;
    private final Activations frozenActivations;
    private final Objective objective;
    private double[] liveOutputs;
    private double[] servedOutputs;
    private int servedOutputCount;
    private int featureCount;
    private long updateCount;

    private final class LiveParameters implements DifferentiableParameters {
        @Override
        public void multiply(int layer, SparseVector input, double[] output) {
            layers[layer].multiply(input, output);
        }

        @Override
        public double computeInputGradient(int layer, int row, double[] outputGradient) {
            return layers[layer].computeInputGradient(row, outputGradient);
        }
    }

    public Learner(Model model, Optimizer optimizer, int outputCount) {
        this.model = model;
        this.optimizer = optimizer;
        layout = model.getLayout();
        layers = optimizer.getLayers().toArray(TrainableLayer[]::new);
        frozenWeights = (layer, input, output) -> layers[layer].multiplyFrozen(input, output);
        liveActivations = new Activations(layout);
        frozenActivations = new Activations(layout);
        objective = new Objective(model, liveWeights, liveActivations);
        allocateOutputs(outputCount);
        servedOutputCount = outputCount;
    }

    private void allocateOutputs(int count) {
        liveOutputs = new double[count];
        servedOutputs = new double[count];
    }

    /** Grows the layers to {@code newFeatureCount} features, including the intercept. */
    public void grow(int newFeatureCount) {
        if (newFeatureCount > featureCount) {
            featureCount = newFeatureCount;
            for (int layer = 0; layer < layers.length; layer++) {
                layers[layer].grow(layout.getRowCount(layer, featureCount));
            }
            optimizer.projectOntoFeasibleSet(false);
        }
    }

    public void addOutput() {
        layers[layout.getOutputLayerIndex()].addOutput();
        allocateOutputs(liveOutputs.length + 1);
        optimizer.projectOntoFeasibleSet(false);
    }

    /**
     * Computes {@link #getLiveOutputs} and {@link #getServedOutputs}.
     *
     * @param frozenRow the same features, with the scaling parameters of the last freeze
     */
    public void predict(SparseVector row, SparseVector frozenRow) {
        model.forward(frozenWeights, frozenRow, frozenActivations, servedOutputs);
        evaluate(row);
    }

    /** Computes and returns only the live outputs. */
    public double[] evaluate(SparseVector row) {
        model.forward(liveWeights, row, liveActivations, liveOutputs);
        return liveOutputs;
    }

    /** Takes one step on the sample of the last forward pass. */
    public void update(Loss loss, double target, double weight) {
        objective.set(liveOutputs, loss, target, weight);
        optimizer.update(objective);
        updateCount++;
    }

    /**
     * Makes the current served weights the frozen ones.
     *
     * @param copiesAllRows false copies a row only when {@link #predict} first reads it, so it must be true if any update
     *     follows {@link #evaluate} alone
     */
    public void freeze(boolean copiesAllRows) {
        for (int layer = 0; layer < layers.length; layer++) {
            layers[layer].freeze(
                    copiesAllRows ? layers[layer].getRowCount() : liveActivations.getInput(layer).denseSize);
        }
        servedOutputCount = liveOutputs.length;
    }

    /** Returns the outputs of the current model, before the link function. */
    public double[] getLiveOutputs() {
        return liveOutputs;
    }

    /** Returns the outputs of the frozen model, of which the first {@link #getServedOutputCount} are valid. */
    public double[] getServedOutputs() {
        return servedOutputs;
    }

    public int getServedOutputCount() {
        return servedOutputCount;
    }

    /**
     * Preserves the model's function when the scaling of {@code feature} changes as {@code old = factor * new + shift *
     * x[indicatorIndex]}.
     */
    public void rescale(int feature, double factor, int indicatorIndex, double shift) {
        for (int layer = 0; layer < layers.length; layer++) {
            if (layout.readsFeatures(layer)) {
                int featureOffset = layout.getInputUnitCount(layer);
                layers[layer].rescale(featureOffset + feature, factor, featureOffset + indicatorIndex, shift);
            }
        }
    }

    /** Returns a copy of each layer's weights as they would be published now. */
    public List<WeightStore> getServedWeights() {
        return Stream.of(layers).map(TrainableLayer::getServedWeights).toList();
    }

    public void addToWeights(List<WeightStore> deltas) {
        for (int layer = 0; layer < layers.length; layer++) {
            layers[layer].addToWeights(deltas.get(layer));
        }
        optimizer.projectOntoFeasibleSet(true);
    }

    /** Sets the live and the served weights of an untrained learner to {@code weights}. */
    public void initializeFromWeights(List<WeightStore> weights, long priorSampleCount, int denseFeatureCount) {
        optimizer.initializeFromPrior(priorSampleCount, denseFeatureCount);
        List<WeightStore> deltas = getServedWeights();
        for (int layer = 0; layer < layers.length; layer++) {
            WeightStore delta = deltas.get(layer);
            for (int row = 0; row < delta.getRowCount(); row++) {
                for (int column = 0; column < delta.getColumnCount(); column++) {
                    delta.set(row, column, weights.get(layer).get(row, column) - delta.get(row, column));
                }
            }
        }
        addToWeights(deltas);
        freeze(true);
    }

    public void onDrift() {
        optimizer.onDrift();
    }

    long getUpdateCount() {
        return updateCount;
    }

    public double getStepSize() {
        return optimizer.getStepSize();
    }

    @Override
    public void serialize(StateSerializer serializer) {
        serializer.readOrWriteSection("optimizer", optimizer);
        for (TrainableLayer layer : layers) {
            serializer.readOrWriteSection("layer", layer);
        }
        int outputCount = serializer.readOrWrite(liveOutputs.length);
        if (serializer.isLoading()) {
            allocateOutputs(outputCount);
        }
        servedOutputCount = serializer.readOrWrite(servedOutputCount);
        featureCount = serializer.readOrWrite(featureCount);
        updateCount = serializer.readOrWrite(updateCount);
    }
}

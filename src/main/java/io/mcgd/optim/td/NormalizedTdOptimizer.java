package io.mcgd.optim.td;

import io.mcgd.math.WeightStore;
import io.mcgd.model.ParameterLayout;
import io.mcgd.model.SampleGradient;
import io.mcgd.optim.Objective;
import io.mcgd.optim.SingleIterateOptimizer;
import io.mcgd.optim.TrainableLayer;
import io.mcgd.optim.WeightInitializer;
import io.mcgd.state.StateSerializer;
import java.util.ArrayList;
import java.util.List;

/**
 * The optimizer for bootstrapped targets: normalized, preconditioned SGD. The targets are non-stationary, so the step
 * size stays large and an exponential average of the iterates is served. Scaling the rewards scales the outputs and
 * changes nothing else.
 */
public final class NormalizedTdOptimizer implements SingleIterateOptimizer {
    private static final double LINEAR_RATE = 0.25;
    private static final double OUTPUT_RATE = 0.1;
    private static final double HIDDEN_RATE = 0.01;
    /** Averaging visits every weight, so it runs at an interval that amortizes to this many weights per step. */
    private static final int AVERAGED_WEIGHTS_PER_STEP = 64;
    /** The maximum number of steps that the average covers, so that it can track drift. */
    private static final double MAX_AVERAGING_WINDOW = 2e6;

    // The approximate fraction of all iterates, the most recent ones, that the served model averages.
    private static final double EVALUATION_WINDOW_FRACTION = 0.25;
    private static final double CONTROL_WINDOW_FRACTION = 0.02;
    /**
     * In policy evaluation the hidden rate decays on this time scale; otherwise the hidden units would change too much
     * to be averaged.
     */
    private static final double HIDDEN_DECAY_STEPS = 5000;

    private final List<TdLayer> layers = new ArrayList<>();
    private final TdLayer outputLayer;
    private final boolean evaluatesPolicy;
    private boolean usesExactSteps;
    private boolean hasExternalWeights;
    private long stepCount;
    private long lastAveragedStep;

    /**
     * Creates the optimizer.
     *
     * @param evaluatesPolicy true for a fixed policy, whose values converge so that only noise remains to be averaged
     *     out; false for control, whose values keep improving
     */
    public NormalizedTdOptimizer(ParameterLayout layout, int outputCount, boolean evaluatesPolicy, long seed) {
        for (int layer = 0; layer < layout.getLayerCount(); layer++) {
            layers.add(
                    new TdLayer(layout.getColumnCount(layer, outputCount), WeightInitializer.of(layout, layer, seed)));
        }
        outputLayer = layers.get(layout.getOutputLayerIndex());
        this.evaluatesPolicy = evaluatesPolicy;
    }

    /**
     * For tabular targets that are expectations, not samples: each step sets the value to its target, with no
     * averaging.
     */
    public void enableExactSteps() {
        usesExactSteps = true;
    }

    /**
     * Restarts the average. A drift alone does not, because only the TD algorithm knows whether it invalidates the
     * values.
     */
    public void resetAverage() {
        stepCount = lastAveragedStep = 0;
    }

    /** Restarts the average, and zeroes the output layer unless it contains merged or warm-start weights. */
    public void resetOutputLayer() {
        if (!hasExternalWeights) {
            outputLayer.resetWeights();
        }
        resetAverage();
    }

    /** Zeroes the output layer, and discards everything else that depends on the scale of the targets. */
    public void resetValues() {
        outputLayer.resetWeights();
        layers.forEach(TdLayer::resetGradientScale);
        resetAverage();
    }

    /**
     * Advances the step count, so that the first steps, which replay very few transitions, do not dominate the average.
     */
    @Override
    public void initializeFromPrior(long priorSampleCount, int denseFeatureCount) {
        stepCount = lastAveragedStep = priorSampleCount;
    }

    @Override
    public void projectOntoFeasibleSet(boolean weightsChanged) {
        hasExternalWeights |= weightsChanged;
    }

    @Override
    public List<? extends TrainableLayer> getLayers() {
        return layers;
    }

    @Override
    public List<WeightStore> getIterates() {
        return layers.stream().map(TdLayer::getIterate).toList();
    }

    @Override
    public void update(Objective objective) {
        SampleGradient gradient = objective.computeGradient();
        int outputLayerIndex = layers.size() - 1;
        if (usesExactSteps) {
            outputLayer.applyExactStep(
                    gradient.getInput(outputLayerIndex), gradient.getOutputGradient(outputLayerIndex));
            return;
        }
        int weightCount = outputLayer.getWeightCount();
        for (int layer = 0; layer < outputLayerIndex; layer++) {
            layers.get(layer)
                    .applyHiddenStep(gradient.getInput(layer), gradient.getOutputGradient(layer), getHiddenRate());
            weightCount += layers.get(layer).getWeightCount();
        }
        outputLayer.applyOutputStep(
                gradient.getInput(outputLayerIndex),
                gradient.getOutputGradient(outputLayerIndex),
                getStepSize(),
                outputLayerIndex == 0);
        double windowSize = Math.min(
                MAX_AVERAGING_WINDOW,
                (evaluatesPolicy ? EVALUATION_WINDOW_FRACTION : CONTROL_WINDOW_FRACTION) * (double) ++stepCount);
        long stepsSinceAveraging = stepCount - lastAveragedStep;
        if (stepsSinceAveraging >= Math.min(windowSize / 4, (double) weightCount / AVERAGED_WEIGHTS_PER_STEP)) {
            lastAveragedStep = stepCount;
            for (int layer = 0; layer <= outputLayerIndex; layer++) {
                layers.get(layer).updateAverage(Math.min(1, stepsSinceAveraging / windowSize));
            }
        }
    }

    private double getHiddenRate() {
        return evaluatesPolicy
                ? HIDDEN_RATE / Math.sqrt(1 + Math.min(MAX_AVERAGING_WINDOW, (double) stepCount) / HIDDEN_DECAY_STEPS)
                : HIDDEN_RATE;
    }

    /** Returns the fraction of a typical sample's error that one step removes. */
    @Override
    public double getStepSize() {
        if (usesExactSteps) {
            return 1;
        }
        return layers.size() == 1 ? LINEAR_RATE : OUTPUT_RATE;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        usesExactSteps = serializer.readOrWrite(usesExactSteps);
        hasExternalWeights = serializer.readOrWrite(hasExternalWeights);
        stepCount = serializer.readOrWrite(stepCount);
        lastAveragedStep = serializer.readOrWrite(lastAveragedStep);
    }
}

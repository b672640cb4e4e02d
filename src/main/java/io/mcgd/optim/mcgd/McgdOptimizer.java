package io.mcgd.optim.mcgd;

import io.mcgd.math.WeightStore;
import io.mcgd.model.ParameterLayout;
import io.mcgd.model.SampleGradient;
import io.mcgd.model.WeightFlattener;
import io.mcgd.optim.ConvexSet;
import io.mcgd.optim.GradientError;
import io.mcgd.optim.McgdRule;
import io.mcgd.optim.Objective;
import io.mcgd.optim.SingleIterateOptimizer;
import io.mcgd.optim.TrainableLayer;
import io.mcgd.optim.WeightInitializer;
import io.mcgd.state.StateSerializer;
import java.util.ArrayList;
import java.util.List;

/**
 * The MCGD iteration: a subgradient step, then a projection. With no constraint, a ball or a box, the cost of a step is
 * linear in the sample's non-zeros. The simplex, the L1 ball and a gradient error require a pass over all weights.
 */
public final class McgdOptimizer implements SingleIterateOptimizer {
    private final McgdRule rule;

    private final LazyScaleFactor lazyScale = new LazyScaleFactor();
    private final List<McgdLayer> layers = new ArrayList<>();
    private final boolean clipsToBox;
    private final boolean requiresDenseStep;
    private final WeightFlattener flattener;
    private final List<WeightStore> storedWeights = new ArrayList<>();
    private long stepCount;

    public McgdOptimizer(McgdRule rule, ParameterLayout layout, int outputCount, boolean intercept, long seed) {
        this.rule = rule;
        flattener = new WeightFlattener(layout, intercept);
        ConvexSet.Box bounds = rule.set() instanceof ConvexSet.Box box ? box : ConvexSet.Box.UNBOUNDED;
        clipsToBox = !bounds.equals(ConvexSet.Box.UNBOUNDED);
        boolean shrinksOutOfBounds = rule.l2() > 0 && bounds.clip(0) != 0;
        requiresDenseStep = rule.error() != null
                || shrinksOutOfBounds
                || !(rule.set() instanceof ConvexSet.Box || rule.set() instanceof ConvexSet.Ball);
        for (int layer = 0; layer < layout.getLayerCount(); layer++) {
            int disabledInterceptRow = layout.getDisabledInterceptRow(layer, intercept);
            WeightInitializer initializer = WeightInitializer.of(layout, layer, seed);
            layers.add(new McgdLayer(
                    layout.getColumnCount(layer, outputCount), initializer, lazyScale, bounds, disabledInterceptRow));
            storedWeights.add(layers.getLast().getStoredWeights());
        }
    }

    @Override
    public List<? extends TrainableLayer> getLayers() {
        return layers;
    }

    @Override
    public void projectOntoFeasibleSet(boolean weightsChanged) {
        if (requiresDenseStep || weightsChanged) {
            projectAll(0);
        } else {
            projectOntoBall();
        }
    }

    /**
     * Leaves the user's step schedule unchanged. Adds the initial weights to the average, which would otherwise be
     * empty.
     */
    @Override
    public void initializeFromPrior(long priorSampleCount, int denseFeatureCount) {
        lazyScale.addIterateToAverage(getStepSize());
    }

    @Override
    public void update(Objective objective) {
        SampleGradient gradient = objective.computeGradient();
        double stepSize = getStepSize();
        stepCount++;
        lazyScale.addIterateToAverage(stepSize);
        double weightDecayFactor = 1 - stepSize * rule.l2();
        boolean isDenseStep = requiresDenseStep || weightDecayFactor < LazyScaleFactor.MIN_SCALE;
        lazyScale.scale *= weightDecayFactor;
        if (isDenseStep) {
            materializeWeights();
        }
        for (int layer = 0; layer < layers.size(); layer++) {
            layers.get(layer)
                    .step(
                            gradient.getInput(layer),
                            gradient.getOutputGradient(layer),
                            stepSize,
                            rule.set() instanceof ConvexSet.Ball);
            if (clipsToBox && !isDenseStep) {
                layers.get(layer).clipWeights(gradient.getInput(layer));
            }
        }
        if (isDenseStep) {
            projectAll(stepSize);
        } else {
            projectOntoBall();
        }
    }

    private void projectOntoBall() {
        if (rule.set() instanceof ConvexSet.Ball ball) {
            double squaredNorm = 0;
            for (int layer = 0; layer < layers.size(); layer++) {
                squaredNorm += layers.get(layer).squaredNorm;
            }
            // An overflowed norm must be reported as divergence, not produce zero weights.
            lazyScale.scale *= Double.isFinite(squaredNorm)
                    ? ball.computeShrinkFactor(lazyScale.scale * lazyScale.scale * squaredNorm)
                    : Double.NaN;
        }
        if (lazyScale.scale >= LazyScaleFactor.MIN_SCALE) {
            return;
        }
        // Materializing at this interval has constant amortized cost per epoch, and bounds the list of epochs.
        if (lazyScale.getEpoch() >= layers.getFirst().getRowCount()) {
            materializeWeights();
            return;
        }
        for (int layer = 0; layer < layers.size(); layer++) {
            layers.get(layer).squaredNorm *= lazyScale.scale * lazyScale.scale;
        }
        lazyScale.endEpoch();
    }

    /** Applies the lazy scale factor, so that the stored weights equal the iterate. */
    private void materializeWeights() {
        lazyScale.endEpoch();
        for (int layer = 0; layer < layers.size(); layer++) {
            layers.get(layer).materializeWeights();
        }
        lazyScale.completedEpochs.resize(0);
    }

    private void projectAll(double stepSize) {
        if (lazyScale.scale != 1 || lazyScale.scaledStepSum != 0 || lazyScale.getEpoch() > 0) {
            materializeWeights();
        }
        double[] flatWeights = flattener.flatten(storedWeights);
        int dimension = flatWeights.length;
        GradientError error = rule.error();
        for (int i = 0; error != null && stepSize > 0 && i < dimension; i++) {
            flatWeights[i] -= stepSize * error.at(stepCount, i, dimension);
        }
        rule.set().project(flatWeights);
        flattener.unflatten(flatWeights, storedWeights);
        layers.forEach(McgdLayer::updateSquaredNorm);
    }

    @Override
    public double getStepSize() {
        return rule.steps().at(stepCount + 1);
    }

    @Override
    public List<WeightStore> getIterates() {
        return layers.stream().map(McgdLayer::getIterate).toList();
    }

    @Override
    public void serialize(StateSerializer serializer) {
        stepCount = serializer.readOrWrite(stepCount);
        lazyScale.serialize(serializer);
    }
}

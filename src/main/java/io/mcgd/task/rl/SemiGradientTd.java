package io.mcgd.task.rl;

import io.mcgd.features.DeferredScalingEncoder;
import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.model.Activations;
import io.mcgd.model.DifferentiableParameters;
import io.mcgd.model.Model;
import io.mcgd.model.Parameters;
import io.mcgd.state.StateSerializer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Semi-gradient regression of an output on a return: Q-learning, and forward-view TD(lambda) for a network. A network
 * bootstraps from a target network, a copy that is refreshed every {@code TARGET_UPDATE_INTERVAL} steps.
 */
final class SemiGradientTd extends ReplayTdAlgorithm {
    private static final int TARGET_UPDATE_INTERVAL = 500;

    private final Model model;
    private final List<WeightStore> targetLayers = new ArrayList<>();
    private final Parameters targetWeights = DifferentiableParameters.of(targetLayers);
    private final Activations targetActivations;
    private double[] targetOutputs = new double[0];
    private int stepsUntilTargetUpdate;

    SemiGradientTd(TdConfig config, TdLearner learner, Model model, DeferredScalingEncoder encoder) {
        super(config, learner, encoder);
        this.model = model;
        for (int layer = 0; layer < model.getLayout().getLayerCount(); layer++) {
            targetLayers.add(WeightStore.create(0, 0));
        }
        targetActivations = new Activations(model.getLayout());
    }

    /**
     * Extends the return with probability lambda at each transition, which samples the lambda-return with one
     * bootstrap.
     */
    @Override
    void update(long transitionId) {
        double sampledReturn = buffer.getReward(transitionId);
        double discount = config.discount();
        long lastId = transitionId;
        for (int length = 1; length < TdConfig.MAX_TRACE_LENGTH && shouldExtendReturn(lastId); length++) {
            lastId = buffer.getNextId(lastId);
            sampledReturn += discount * buffer.getReward(lastId);
            discount *= config.discount();
        }
        if (!buffer.isTerminal(lastId)) {
            double value = computeBootstrapValue(buffer.readNextObservation(lastId, row));
            // Clamp the value, because replay would otherwise amplify overestimates.
            sampledReturn += discount * (config.replayCount() > 0 ? returnBounds.clamp(value) : value);
        }
        int output = buffer.getOutput(transitionId);
        double error = sampledReturn - learner.evaluate(buffer.readObservation(transitionId, row))[output];
        learner.applyGradient(output, -getStepScale(transitionId) * buffer.getRatio(transitionId) * error);
    }

    /**
     * Continues with a probability proportional to the next action's importance ratio, which samples the evaluated
     * policy.
     */
    private boolean shouldExtendReturn(long transitionId) {
        long nextId = buffer.getNextId(transitionId);
        return buffer.contains(nextId)
                && !isOutlier(nextId)
                && nextUniform() < 2 * config.lambda() * buffer.getRatio(nextId) / buffer.getMaxRatio() - 1;
    }

    /**
     * Double Q-learning: the live network selects the action and the target network evaluates it, to avoid maximisation
     * bias.
     */
    private double computeBootstrapValue(SparseVector nextObservation) {
        int outputCount = learner.getOutputCount();
        if (model.isLinear()) {
            return TdConfig.getMaxValue(learner.evaluate(nextObservation), outputCount);
        }
        if (stepsUntilTargetUpdate-- <= 0 || targetOutputs.length != outputCount) {
            stepsUntilTargetUpdate = TARGET_UPDATE_INTERVAL;
            targetOutputs = new double[outputCount];
            Collections.copy(targetLayers, learner.copyIterates());
        }
        model.forward(targetWeights, nextObservation, targetActivations, targetOutputs);
        return targetOutputs[outputCount == 1 ? 0 : TdConfig.argmax(learner.evaluate(nextObservation), outputCount)];
    }

    @Override
    public void restartValues() {
        super.restartValues();
        stepsUntilTargetUpdate = 0;
    }

    @Override
    public void grow(int featureCount) {
        for (int layer = 0; layer < model.getLayout().getLayerCount(); layer++) {
            targetLayers.get(layer).resize(model.getLayout().getRowCount(layer, featureCount));
        }
    }

    @Override
    public void rescale(int featureIndex, double factor, int indicatorIndex, double shift) {
        stepsUntilTargetUpdate = 0;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        super.serialize(serializer);
        targetLayers.forEach(layer -> layer.serialize(serializer));
        targetOutputs = serializer.readOrWrite(targetOutputs);
        stepsUntilTargetUpdate = serializer.readOrWrite(stepsUntilTargetUpdate);
    }
}

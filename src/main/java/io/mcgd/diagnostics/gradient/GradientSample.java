package io.mcgd.diagnostics.gradient;

import io.mcgd.math.SparseVector;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * A labelled sample or a transition on which any model's gradient can be evaluated. Instances are mutable and reused.
 */
public final class GradientSample {

    public String key = "";
    SparseVector row = new SparseVector();
    public double weight;

    /** The label, or the reward. */
    public double target;

    public boolean isTransition;
    public int action;

    /** The largest magnitude of a reward that is trained on. */
    public double rewardLimit;

    @Nullable
    SparseVector nextRow;

    ToDoubleFunction<double[]> tdTarget = outputs -> 0;

    public GradientSample setLabelled(String trajectoryKey, SparseVector features, double label, double sampleWeight) {
        key = trajectoryKey;
        row = features;
        target = label;
        weight = sampleWeight;
        isTransition = false;
        return this;
    }

    /**
     * Turns this sample into a transition: its label becomes the reward, and the target adds the discounted value of
     * the next observation.
     *
     * @param nextFeatures null if the episode has terminated
     * @param valueFunction maps a model's outputs at the next observation to their discounted value
     */
    public GradientSample setTransition(
            @Nullable SparseVector nextFeatures,
            int actionIndex,
            double maxReward,
            ToDoubleFunction<double[]> valueFunction) {
        isTransition = true;
        nextRow = nextFeatures;
        action = actionIndex;
        rewardLimit = maxReward;
        tdTarget = valueFunction;
        return this;
    }
}

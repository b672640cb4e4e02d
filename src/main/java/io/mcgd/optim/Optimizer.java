package io.mcgd.optim;

import io.mcgd.state.Checkpointed;
import java.util.List;

/**
 * Owns the weights of a model and updates them, one sample at a time. The caller runs a forward pass through {@link
 * #getLayers}, then calls {@link #update}.
 */
public interface Optimizer extends Checkpointed {
    /** Returns the hidden layers in order, then the output layer. The caller serializes them. */
    List<? extends TrainableLayer> getLayers();

    /** Takes one step that reduces {@code objective}. */
    void update(Objective objective);

    /** Returns the size of the next step. */
    double getStepSize();

    /** Restores feasibility after weights were added or, if {@code weightsChanged}, modified externally. */
    default void projectOntoFeasibleSet(boolean weightsChanged) {}

    /**
     * Treats the current weights as trained on {@code priorSampleCount} samples, each of which had the first {@code
     * denseFeatureCount} features.
     */
    default void initializeFromPrior(long priorSampleCount, int denseFeatureCount) {}

    /** Called when the distribution of the samples has changed, so that the optimizer can discount its history. */
    default void onDrift() {}
}

package io.mcgd.diagnostics.gradient;

import io.mcgd.math.WeightStore;
import java.util.List;

/** Read-only view of the learner that {@link Diagnostics} observes. */
public interface LearnerView {
    /** Returns a copy of each layer's weights as they would be published now. */
    List<WeightStore> copyServedWeights();

    /** Returns the live model's outputs for the current sample. */
    double[] getOutputs();

    double getStepSize();
}

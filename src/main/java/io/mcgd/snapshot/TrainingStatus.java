package io.mcgd.snapshot;

import io.mcgd.base.WireNamed;

/** The status of training, ordered from best to worst. */
public enum TrainingStatus implements WireNamed {
    /** The served model's gradient is small relative to the gradient noise, and the model is fit to use. */
    CONVERGED("converged"),
    CONVERGING("converging"),
    /** The stream has changed, and the model has not been measured since. */
    DRIFTING("drifting"),
    /** The model's loss is far above that of the all-zero model, so it is not published. */
    DIVERGED("diverged");

    private final String wireName;

    TrainingStatus(String wireName) {
        this.wireName = wireName;
    }

    @Override
    public String getWireName() {
        return wireName;
    }

    public TrainingStatus selectWorse(TrainingStatus other) {
        return compareTo(other) >= 0 ? this : other;
    }
}

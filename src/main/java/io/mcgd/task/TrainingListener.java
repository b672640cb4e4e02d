package io.mcgd.task;

import io.mcgd.data.Rejection;
import io.mcgd.data.Sample;
import io.mcgd.scoring.Prediction;

/** Receives an event for each sample. Arguments are valid only during the call. */
public interface TrainingListener {
    TrainingListener NONE = new TrainingListener() {};

    default void onRejected(Rejection rejection) {}

    /**
     * Called for each trained sample, with the predictions made before its label was used.
     *
     * @param sample has the position, key and label of the record that supplied the label
     */
    default void onPredicted(Sample sample, Prediction live, Prediction served) {}

    /**
     * Called for each label that a supervised task trains on.
     *
     * @param sample the label with the features that predict it, including lags
     * @param surprisal the live model's log loss for classification, and 0 for regression
     */
    default void onTrained(Sample sample, double surprisal) {}
}

package io.mcgd.evaluation;

/** A prequential score. Checkpoints store scores by ordinal, so the order of the constants must not change. */
public enum Score {
    /** Log loss or squared error of the live model at the time of the prediction. */
    LIVE_LOSS(0),
    /** The same loss for the model frozen at the last multiple of the horizon. */
    SERVED_LOSS(1),
    /** The same loss for the best constant, or for the class frequencies so far. */
    PRIOR_LOSS(2),
    /** The same loss for predicting the key's last label. */
    REPEAT_LOSS(3),
    /** Absolute error or misclassification rate; likewise for the next three constants. */
    LIVE_ERROR(4),
    SERVED_ERROR(5),
    PRIOR_ERROR(6),
    REPEAT_ERROR(7),
    /**
     * The training loss, recorded only if {@link ComparisonMetric#usesTrainingLoss}; likewise for the next three
     * constants.
     */
    LIVE_TRAINING_LOSS(8),
    SERVED_TRAINING_LOSS(9),
    PRIOR_TRAINING_LOSS(10),
    REPEAT_TRAINING_LOSS(11);

    private final int storedIndex;

    Score(int storedIndex) {
        this.storedIndex = storedIndex;
    }

    /** Returns the index of the score in the arrays of a checkpoint. It never changes; a new score takes the next one. */
    int getStoredIndex() {
        return storedIndex;
    }
}

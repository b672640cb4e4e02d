package io.mcgd.config;

import io.mcgd.objective.Link;

/** What the outputs of a model mean. */
public enum PredictionType {
    NUMBER(Link.IDENTITY, LossType.SQUARED),
    /** The probability of the positive class. */
    PROBABILITY(Link.SIGMOID, LossType.LOGISTIC),
    /** One probability for each class. */
    CLASS_PROBABILITIES(Link.SOFTMAX, LossType.SOFTMAX),
    /** One value for each action. The name of an output is the number of its action. */
    ACTION_VALUES(Link.IDENTITY, LossType.SQUARED);

    private final Link link;
    private final LossType defaultLoss;

    PredictionType(Link link, LossType defaultLoss) {
        this.link = link;
        this.defaultLoss = defaultLoss;
    }

    public Link getLink() {
        return link;
    }

    LossType getDefaultLoss() {
        return defaultLoss;
    }

    /** Returns whether the model has a growing list of named outputs, as opposed to exactly one output. */
    public boolean hasNamedOutputs() {
        return this == CLASS_PROBABILITIES || this == ACTION_VALUES;
    }

    public boolean isClassification() {
        return link != Link.IDENTITY;
    }
}

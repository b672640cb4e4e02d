package io.mcgd.data;

/** What a record holds for a task to learn from, which decides how the decoders parse its label field. */
public enum TargetType {
    NUMBER,
    /** One of two classes, decoded as 0 or 1. */
    BINARY,
    /** The name of a class. */
    CLASS,
    /** The reward of a transition, with the action probabilities that give its importance ratio. */
    POLICY_REWARD,
    /** The reward of a transition, with its action. */
    ACTION_REWARD;

    /** Returns whether records are transitions, whose features are those of the observation. */
    public boolean isTransition() {
        return this == POLICY_REWARD || this == ACTION_REWARD;
    }
}

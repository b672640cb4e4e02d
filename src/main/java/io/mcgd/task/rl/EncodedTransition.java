package io.mcgd.task.rl;

import io.mcgd.math.SparseVector;

/** One complete transition, with its observations as unscaled vectors. Instances are reused. */
public final class EncodedTransition {
    /** Sentinel for an absent transition id. */
    public static final long NO_ID = -1;

    public final SparseVector observation = new SparseVector();
    /** Undefined if the transition is terminal. */
    public final SparseVector nextObservation = new SparseVector();

    public boolean terminal;
    /** The output index of the action; 0 in policy evaluation. */
    public int output;

    public double reward;

    /** No reward of a larger magnitude is trained on, whether of this transition or of a stored one. */
    public double rewardLimit = Double.POSITIVE_INFINITY;
    /** The target policy's probability of the action, divided by the behaviour policy's. */
    public double importanceRatio;
    /** The id of the preceding transition of a contiguous trajectory, or {@link #NO_ID}. */
    public long previousId;
}

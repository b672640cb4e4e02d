package io.mcgd.task.rl;

/**
 * The hyperparameters of temporal-difference learning.
 *
 * @param isControl true to learn a value for each action; false to evaluate one policy
 * @param lambda 0 for one-step targets, 1 for full returns
 * @param replayCount the number of stored transitions that are replayed for each new one
 * @param bufferCapacity the maximum number of stored transitions
 */
public record TdConfig(
        boolean isControl, double discount, double lambda, int replayCount, int bufferCapacity, long seed) {
    /** The maximum number of transitions in a trace or return. */
    static final int MAX_TRACE_LENGTH = 200;

    /** Returns the value of a state, given the value of each action or the single value of a policy. */
    public static double getMaxValue(double[] values, int count) {
        return count == 0 ? 0 : values[argmax(values, count)];
    }

    static int argmax(double[] values, int count) {
        int best = 0;
        for (int output = 1; output < count; output++) {
            best = values[output] > values[best] ? output : best;
        }
        return best;
    }
}

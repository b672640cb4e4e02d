package io.mcgd.optim;

import org.jspecify.annotations.Nullable;

/**
 * The parameters of the MCGD iteration.
 *
 * @param l2 adds {@code l2 / 2} times the squared norm of the weights to each sample's loss
 * @param error the gradient error, or null for exact MCGD
 */
public record McgdRule(
        Schedule steps, ConvexSet set, double l2, @Nullable GradientError error) {
    public static McgdRule withSteps(double first, double decay) {
        return new McgdRule(new Schedule(first, decay), ConvexSet.Box.UNBOUNDED, 0, null);
    }

    public McgdRule within(ConvexSet newSet) {
        return new McgdRule(steps, newSet, l2, error);
    }

    public McgdRule withL2(double newL2) {
        return new McgdRule(steps, set, newL2, error);
    }

    public McgdRule withError(GradientError newError) {
        return new McgdRule(steps, set, l2, newError);
    }
}

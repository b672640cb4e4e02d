package io.mcgd.objective;

/** The number of steps over which discounted rewards add up. */
public final class EffectiveHorizon {
    /** Keeps bounds on values finite for a discount of 1. */
    public static final double MAX_STEPS = 1e4;

    private EffectiveHorizon() {}

    /** Returns {@code 1 / (1 - discount)}, or {@code maxSteps} if that is less. */
    public static double compute(double discount, double maxSteps) {
        return Math.min(maxSteps, 1 / (1 - discount));
    }
}

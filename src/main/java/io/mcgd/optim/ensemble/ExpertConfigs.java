package io.mcgd.optim.ensemble;

import java.util.stream.IntStream;

/**
 * The configurations of the experts that are trained in parallel in the output layer. The first four use {@link
 * DiagonalPreconditioner} and the last four use {@link NewtonPreconditioner}.
 */
final class ExpertConfigs {
    /**
     * The step sizes of one expert.
     *
     * @param rate for a constant-step expert, approximately the fraction of the error that one step removes
     * @param hasConstantStep whether the step size is constant, or decays as curvature accumulates
     * @param interceptRate an additional constant step size for the intercept, which absorbs low-frequency noise
     */
    record ExpertConfig(double rate, boolean hasConstantStep, double interceptRate) {}

    static final ExpertConfig[] ALL = {
        new ExpertConfig(0, false, 0),
        new ExpertConfig(1.5, false, 0),
        new ExpertConfig(5, false, 100),
        new ExpertConfig(100, true, 0),
        new ExpertConfig(1, false, 0),
        new ExpertConfig(0.01, true, 0),
        new ExpertConfig(10, true, 100),
        new ExpertConfig(0.1, true, 0.3),
    };

    static final int COUNT = ALL.length;

    /**
     * Takes no steps of its own: it stores the correction that is subtracted from {@link #DECAYING} to get its time
     * average.
     */
    static final int AVERAGE = 0;

    /** Its step size decays as the convergence theorem requires. Its gradients also train the hidden layers. */
    static final int DECAYING = 1;

    /** The first Newton expert, and the default expert of stacking before any sample is seen. */
    static final int NEWTON = 4;

    /** The experts that need a gradient, followed by the base model. */
    static final int[] TRAINED_INDICES = IntStream.rangeClosed(DECAYING, COUNT).toArray();

    /** The subset that is updated while the other experts are paused; see {@link ExpertUpdateScheduler}. */
    static final int[] ALWAYS_TRAINED_INDICES = {DECAYING, NEWTON, COUNT};

    private ExpertConfigs() {}
}

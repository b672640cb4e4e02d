package io.mcgd.objective;

/** The loss of one sample as a function of {@code count} model outputs, starting at {@code offset}. */
public interface Loss {
    double computeLoss(double[] outputs, int offset, int count, double target);

    /** Writes a subgradient with respect to the outputs to the same indices of {@code gradients}. */
    void computeGradients(double[] outputs, int offset, int count, double target, double[] gradients);

    /**
     * Returns the gradient magnitude divided by the distance at which the gradient is approximately zero. A step of
     * size s that is divided by {@code 1 + s * curvature} never overshoots, for any s.
     */
    double computeSecantCurvature(double[] outputs, int offset, int count, double target, double[] gradients);

    Link getLink();

    /** Decides which of the two convergence theorems applies. */
    boolean isConvex();
}

package io.mcgd.objective;

/** A loss of one output z and a target y. A lambda is sufficient: {@link #slope} then uses finite differences. */
@FunctionalInterface
public interface ScalarLoss extends Loss {
    /** Approximately the cube root of the machine epsilon, which minimizes the error of a central difference. */
    double RELATIVE_DIFFERENCE_STEP = 6e-6;

    double value(double z, double y);

    default double slope(double z, double y) {
        double differenceStep = RELATIVE_DIFFERENCE_STEP * Math.max(1, Math.abs(z));
        return (value(z + differenceStep, y) - value(z - differenceStep, y)) / (2 * differenceStep);
    }

    /** Returns how far {@code z} can move in the descent direction before the gradient is approximately zero. */
    default double computeDescentDistance(double z, double y) {
        return Math.abs(z - y);
    }

    @Override
    default double computeLoss(double[] outputs, int offset, int count, double target) {
        return value(outputs[offset], target);
    }

    @Override
    default void computeGradients(double[] outputs, int offset, int count, double target, double[] gradients) {
        gradients[offset] = slope(outputs[offset], target);
    }

    @Override
    default double computeSecantCurvature(double[] outputs, int offset, int count, double target, double[] gradients) {
        return Math.abs(gradients[offset]) / (computeDescentDistance(outputs[offset], target) + Double.MIN_NORMAL);
    }

    @Override
    default Link getLink() {
        return Link.IDENTITY;
    }

    @Override
    default boolean isConvex() {
        return true;
    }
}

package io.mcgd.objective;

/** Losses of a log-odds z, for a target y of 0 or 1. */
public enum BinaryLoss implements ScalarLoss {
    LOGISTIC,
    HINGE,
    /** Half the squared error of the probability: smooth and bounded, but not convex. */
    SIGMOID_SQUARED;

    /** The classification margin beyond which the gradient is close to zero. */
    static final double SATURATION_MARGIN = 3;

    @Override
    public double value(double z, double y) {
        double margin = computeMargin(z, y);
        return switch (this) {
            case LOGISTIC -> Math.max(0, -margin) + Math.log1p(Math.exp(-Math.abs(margin)));
            case HINGE -> Math.max(0, 1 - margin);
            case SIGMOID_SQUARED -> Math.pow(Link.sigmoid(z) - y, 2) / 2;
        };
    }

    @Override
    public double slope(double z, double y) {
        if (this == HINGE) {
            return computeMargin(z, y) < 1 ? 1 - 2 * y : 0;
        }
        double p = Link.sigmoid(z);
        return this == LOGISTIC ? p - y : (p - y) * p * (1 - p);
    }

    @Override
    public double computeDescentDistance(double z, double y) {
        return this == HINGE
                ? Math.abs(1 - computeMargin(z, y))
                : SATURATION_MARGIN + Math.max(0, -computeMargin(z, y));
    }

    private static double computeMargin(double z, double y) {
        return (2 * y - 1) * z;
    }

    @Override
    public Link getLink() {
        return Link.SIGMOID;
    }

    @Override
    public boolean isConvex() {
        return this != SIGMOID_SQUARED;
    }
}

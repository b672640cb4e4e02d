package io.mcgd.optim;

import io.mcgd.math.Kernels;

/** The closed convex feasible set X of the weights. */
public sealed interface ConvexSet {

    /** Replaces {@code x} by its Euclidean projection onto the set. */
    void project(double[] x);

    default boolean isBounded() {
        return true;
    }

    record Ball(double radius) implements ConvexSet {
        @Override
        public void project(double[] x) {
            double factor = computeShrinkFactor(Kernels.FASTEST.dot(x, x, x.length));
            for (int i = 0; i < x.length; i++) {
                x[i] *= factor;
            }
        }

        public double computeShrinkFactor(double squaredNorm) {
            return squaredNorm > radius * radius ? radius / Math.sqrt(squaredNorm) : 1;
        }
    }

    record Box(double low, double high) implements ConvexSet {
        public static final Box UNBOUNDED = new Box(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);
        public static final Box NON_NEGATIVE = new Box(0, Double.POSITIVE_INFINITY);

        @Override
        public void project(double[] x) {
            for (int i = 0; i < x.length; i++) {
                x[i] = clip(x[i]);
            }
        }

        public double clip(double value) {
            return Math.clamp(value, low, high);
        }

        @Override
        public boolean isBounded() {
            return Double.isFinite(high - low);
        }
    }

    /** Non-negative weights that sum to {@code total}. */
    record Simplex(double total) implements ConvexSet {
        @Override
        public void project(double[] x) {
            double threshold = findThreshold(x, total, false);
            for (int i = 0; i < x.length; i++) {
                x[i] = Math.max(0, x[i] - threshold);
            }
        }
    }

    record L1Ball(double radius) implements ConvexSet {
        @Override
        public void project(double[] x) {
            double threshold = Math.max(0, findThreshold(x, radius, true));
            for (int i = 0; i < x.length; i++) {
                x[i] = Math.copySign(Math.max(0, Math.abs(x[i]) - threshold), x[i]);
            }
        }
    }

    /**
     * Returns the threshold such that the excesses over it of the values, or of their magnitudes, sum to {@code total}.
     * Uses Michelot's algorithm, which needs no sorting.
     */
    private static double findThreshold(double[] x, double total, boolean usesMagnitudes) {
        double threshold = Double.NEGATIVE_INFINITY;
        for (int previousActiveCount = x.length + 1; ; ) {
            double sum = 0;
            int activeCount = 0;
            for (double value : x) {
                double candidate = usesMagnitudes ? Math.abs(value) : value;
                if (candidate > threshold) {
                    sum += candidate;
                    activeCount++;
                }
            }
            if (activeCount == 0 || activeCount >= previousActiveCount) {
                return threshold;
            }
            previousActiveCount = activeCount;
            threshold = (sum - total) / activeCount;
        }
    }
}

package io.mcgd.objective;

/** Loss functions for regression. */
public final class RegressionLosses {
    private RegressionLosses() {}

    /** Half the squared error. */
    public record Squared() implements ScalarLoss {
        @Override
        public double value(double z, double y) {
            return (z - y) * (z - y) / 2;
        }

        @Override
        public double slope(double z, double y) {
            return z - y;
        }
    }

    public record Absolute() implements ScalarLoss {
        @Override
        public double value(double z, double y) {
            return Math.abs(z - y);
        }

        @Override
        public double slope(double z, double y) {
            return Math.signum(z - y);
        }
    }

    /** Quadratic for errors up to {@code delta}, and linear beyond it. */
    public record Huber(double delta) implements ScalarLoss {
        @Override
        public double value(double z, double y) {
            double gradient = slope(z, y);
            return gradient * (z - y - gradient / 2);
        }

        @Override
        public double slope(double z, double y) {
            return Math.clamp(z - y, -delta, delta);
        }
    }

    /** Pinball loss: minimal where the fraction {@code level} of the targets is below the prediction. */
    public record Quantile(double level) implements ScalarLoss {
        @Override
        public double value(double z, double y) {
            return slope(z, y) * (z - y);
        }

        @Override
        public double slope(double z, double y) {
            return z == y ? 0 : z > y ? 1 - level : -level;
        }
    }
}

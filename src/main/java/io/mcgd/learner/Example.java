package io.mcgd.learner;

/** A sample for {@link LinearMcgd}. */
public interface Example {
    double[] features();

    double target();

    default double weight() {
        return 1;
    }

    static Example of(double[] features, double target) {
        return new Example() {
            @Override
            public double[] features() {
                return features;
            }

            @Override
            public double target() {
                return target;
            }
        };
    }
}

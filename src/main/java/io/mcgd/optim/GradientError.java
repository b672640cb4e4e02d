package io.mcgd.optim;

import io.mcgd.math.CounterBasedRandom;

/**
 * The error e_k that inexact MCGD adds to each gradient. With it, the cost of a step is linear in the number of
 * weights.
 */
@FunctionalInterface
public interface GradientError {
    /** Returns one coordinate of the error at step {@code k}. */
    double at(long k, int coordinate, int dimension);

    /** Seeded, with a random sign in each coordinate and exactly the norm that the schedule gives. */
    record Injected(Schedule norm, long seed) implements GradientError {
        @Override
        public double at(long k, int coordinate, int dimension) {
            return Math.copySign(
                    norm.at(k) / Math.sqrt(dimension), CounterBasedRandom.sampleUniform(seed, k, coordinate));
        }
    }
}

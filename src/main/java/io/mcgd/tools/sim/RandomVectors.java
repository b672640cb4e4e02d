package io.mcgd.tools.sim;

import java.util.Arrays;
import java.util.Random;

/** Seeded random generators and vectors that are identical on every JDK. */
final class RandomVectors {
    private RandomVectors() {}

    /**
     * Uses {@link Random} because it is the only JDK generator whose algorithms, including the Gaussian one, are
     * specified.
     */
    static Random createRandom(long seed) {
        // Mix the seed; otherwise consecutive seeds give nearly the same first value.
        long mixedSeed = seed * 0x9E3779B97F4A7C15L;
        return new Random(mixedSeed ^ (mixedSeed >>> 32));
    }

    static double[] sampleGaussians(int count, Random random) {
        double[] values = new double[count];
        Arrays.setAll(values, i -> random.nextGaussian());
        return values;
    }

    /** Returns a vector with Euclidean norm {@code norm} and a uniformly random direction. */
    static double[] sampleDirection(int dimension, double norm, Random random) {
        double[] values = sampleGaussians(dimension, random);
        double scale = norm / Math.sqrt(dot(values, values));
        Arrays.setAll(values, i -> values[i] * scale);
        return values;
    }

    /** Sums sequentially, because the rounding of the SIMD kernels depends on the processor. */
    static double dot(double[] weights, double[] features) {
        double sum = 0;
        for (int i = 0; i < weights.length; i++) {
            sum += weights[i] * features[i];
        }
        return sum;
    }
}

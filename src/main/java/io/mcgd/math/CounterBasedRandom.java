package io.mcgd.math;

/** Random numbers as a pure function of a seed and two counters, so that there is no state to checkpoint. */
public final class CounterBasedRandom {
    private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

    private CounterBasedRandom() {}

    /** Returns a value that is uniformly distributed on [-1, 1). */
    public static double sampleUniform(long seed, long firstCounter, long secondCounter) {
        return (mix(mix(mix(seed) + firstCounter) + secondCounter) >> 11) * 0x1p-52;
    }

    /** The output function of SplitMix64. */
    private static long mix(long value) {
        long z = (value + 1) * GOLDEN_RATIO;
        z = (z ^ (z >>> 30)) * 0xbf58476d1ce4e5b9L;
        z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
        return z ^ (z >>> 31);
    }
}

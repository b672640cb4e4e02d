package io.mcgd.diagnostics.gradient;

import io.mcgd.math.CounterBasedRandom;
import java.util.stream.IntStream;

/**
 * Fixed pseudo-random (Rademacher) signs, which let many coordinates share a sketch cell without biasing its square.
 */
public final class SignHash {
    private static final int TABLE_BITS = 12;
    private static final byte[] IS_NEGATIVE = new byte[1 << TABLE_BITS];

    static {
        IntStream.range(0, IS_NEGATIVE.length)
                .filter(i -> CounterBasedRandom.sampleUniform(0, i, 0) < 0)
                .forEach(i -> IS_NEGATIVE[i] = 1);
    }

    private SignHash() {}

    /** Returns -1 or 1. {@code seed} distinguishes independent uses of the same {@code index}. */
    public static double getSign(int index, int seed) {
        return getSign(index, seed, 0);
    }

    /**
     * As {@link #getSign(int, int)}, but returns 1 if {@code index < firstHashedIndex}. Branch-free, because sparse
     * indices defeat branch prediction.
     */
    static double getSign(int index, int seed, int firstHashedIndex) {
        int isNegative = IS_NEGATIVE[(index + 61 * (index >>> TABLE_BITS) + 397 * seed) & (IS_NEGATIVE.length - 1)];
        return 1 - 2 * (isNegative & ~(index - firstHashedIndex) >>> 31);
    }
}

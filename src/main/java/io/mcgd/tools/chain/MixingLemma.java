package io.mcgd.tools.chain;

import java.util.OptionalDouble;
import java.util.OptionalLong;

/**
 * The paper's mixing bound: for k &gt;= K_P, every entry of P^k is within C_P lambda(P)^k of the stationary
 * distribution. K_P and the lag J_k include the corrections given in docs/method.md.
 */
record MixingLemma(int stateCount, Spectrum spectrum) {
    static MixingLemma of(MarkovChain chain) {
        return new MixingLemma(chain.size(), Spectrum.of(chain));
    }

    /** Returns lambda(P), the midpoint between the second-largest eigenvalue modulus and 1. */
    double computeRate() {
        return (1 + spectrum.lambda2()) / 2;
    }

    /** Returns psi, the factor by which the chain slows the convergence rate of MCGD. */
    double computeSlowdownFactor() {
        return Math.max(1, 1 / Math.log(1 / computeRate()));
    }

    /** Returns C_P if P is diagonalisable, in which case K_P is 0; otherwise empty. */
    OptionalDouble computeConstant() {
        return spectrum.condition().stream()
                .map(condition -> Math.sqrt(stateCount - 1.0) * condition)
                .findAny();
    }

    /**
     * Returns the worst-case K_P, with all eigenvalues other than 1 in one Jordan block; not finite if they are all 0.
     */
    double computeMaxStartStep() {
        double blockSize = stateCount - 1.0;
        double modulus = spectrum.lambda2();
        double logGap = Math.log(computeRate() / modulus);
        double logTerm = Math.log(2 * blockSize / logGap) - 1 - Math.log(modulus);
        return Math.max(0, Math.ceil(2 * blockSize * (blockSize - 1) * logTerm / ((blockSize + 1) * logGap)));
    }

    /** Returns C_P lambda(P)^k for k = {@code steps}. */
    OptionalDouble computeBound(long steps) {
        return computeConstant().stream()
                .map(constant -> constant * Math.pow(computeRate(), (double) steps))
                .findAny();
    }

    /** Returns J_k, the lag that the proof uses at k = {@code step}, for losses that vary by at most 1. */
    OptionalLong computeLag(long step) {
        return computeConstant().stream()
                .map(constant -> Math.ceil(Math.log(2 * constant * (double) step) / Math.log(1 / computeRate())))
                .mapToLong(lag -> Math.min(step, Math.max(0, (long) lag)))
                .findAny();
    }
}

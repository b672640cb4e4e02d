package io.mcgd.tools.sim;

import java.util.Arrays;
import java.util.Random;

/** Independent AR(1) processes of variance 1, initialized from their stationary distribution. */
final class CorrelatedGaussians {
    private final double rho;
    private final Random random;
    private final double[] state;

    /** Creates {@code count} processes. {@code rho} is the lag-1 autocorrelation, strictly between -1 and 1. */
    CorrelatedGaussians(int count, double rho, Random random) {
        this.rho = rho;
        this.random = random;
        state = RandomVectors.sampleGaussians(count, random);
    }

    /** Advances one step and returns a new array of the values, rounded to the precision of a record. */
    double[] next() {
        double innovationScale = Math.sqrt(1 - rho * rho);
        Arrays.setAll(state, i -> rho * state[i] + innovationScale * random.nextGaussian());
        return ScenarioRecordFormat.round(state);
    }
}

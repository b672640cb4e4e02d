package io.mcgd.tools.sim;

import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * The autoregressive process of the MCGD paper's first experiment. Gaussian noise enters the first of 50 features; at
 * each step, every value shifts to the next index and is multiplied by a damping factor. The label is the side of a
 * random hyperplane, flipped with probability 0.2.
 */
public final class Autoregressive implements Scenario {
    public static final double FLIP_PROBABILITY = 0.2;

    private static final int DIMENSION = 50;
    private static final double MIN_DAMPING = 0.8;
    private static final double MAX_DAMPING = 0.99;
    private static final List<String> FIELDS = ScenarioRecordFormat.buildFieldNames(DIMENSION);

    private final Random random;
    private final double[] damping = new double[DIMENSION];
    private final double[] normal;
    private final double[] state = new double[DIMENSION];

    public Autoregressive(long seed) {
        random = RandomVectors.createRandom(seed);
        for (int i = 1; i < DIMENSION; i++) {
            damping[i] = MIN_DAMPING + (MAX_DAMPING - MIN_DAMPING) * random.nextDouble();
        }
        normal = RandomVectors.sampleDirection(DIMENSION, 1, random);
    }

    @Override
    public String getTask() {
        return "binary";
    }

    @Override
    public List<String> getFieldNames() {
        return FIELDS;
    }

    @Override
    public int getFeatureCount() {
        return DIMENSION;
    }

    @Override
    public double[] next() {
        for (int i = DIMENSION - 1; i > 0; i--) {
            state[i] = damping[i] * state[i - 1];
        }
        state[0] = random.nextGaussian();
        double[] record = new double[DIMENSION + 1];
        for (int i = 0; i < DIMENSION; i++) {
            record[i] = ScenarioRecordFormat.round(state[i]);
        }
        boolean positive = RandomVectors.dot(normal, record) > 0;
        boolean flipped = random.nextDouble() < FLIP_PROBABILITY;
        record[DIMENSION] = positive != flipped ? 1 : 0;
        return record;
    }

    /** Starts a new trajectory of the same process from the zero state, as the paper's SGD-T baseline does. */
    public void restart() {
        Arrays.fill(state, 0);
    }

    /** Returns the unit normal of the hyperplane that determines the label. */
    public double[] getNormal() {
        return normal.clone();
    }

    /** Returns the features' standard deviations under the stationary distribution, in which they are independent. */
    public double[] computeStandardDeviations() {
        double[] deviations = new double[DIMENSION];
        Arrays.setAll(deviations, i -> i == 0 ? 1 : deviations[i - 1] * damping[i]);
        return deviations;
    }
}

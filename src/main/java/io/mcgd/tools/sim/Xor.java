package io.mcgd.tools.sim;

import java.util.List;
import java.util.Random;

/**
 * An AR(1) point in the plane, labelled by whether its coordinates differ in sign. No fixed linear model has a log loss
 * below ln 2 = 0.693. Labels are flipped with probability 0.05, so a network can reach 0.199.
 */
public final class Xor implements Scenario {
    private static final double FLIP_PROBABILITY = 0.05;
    private static final int DIMENSION = 2;
    private static final List<String> FIELDS = ScenarioRecordFormat.buildFieldNames(DIMENSION);

    private final Random random;
    private final CorrelatedGaussians position;

    public Xor(double rho, long seed) {
        random = RandomVectors.createRandom(seed);
        position = new CorrelatedGaussians(DIMENSION, rho, random);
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
        double[] point = position.next();
        boolean signsDiffer = point[0] * point[1] < 0;
        boolean flipped = random.nextDouble() < FLIP_PROBABILITY;
        return new double[] {point[0], point[1], signsDiffer != flipped ? 1 : 0};
    }
}

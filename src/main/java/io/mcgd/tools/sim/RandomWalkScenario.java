package io.mcgd.tools.sim;

import static io.mcgd.base.InputException.require;

import io.mcgd.tools.chain.MarkovChain;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * A random walk over M nodes that each hold one sample of a linear regression. The objective is the mean loss over the
 * nodes. Each record has the importance weight 1 / (M pi_i), which corrects for a non-uniform stationary distribution
 * pi.
 */
public final class RandomWalkScenario implements Scenario {
    /** Removes rounding error, so that a uniform stationary distribution gives weights of exactly 1. */
    private static final MathContext WEIGHT_PRECISION = new MathContext(9);

    private final Random random;
    private final List<String> fields;
    private final int dimension;
    private final double[][] transitions;
    private final double[][] records;
    private int currentNode;

    /**
     * The node data depend on the seed and the sizes but not on the transition matrix, so walks can be compared on the
     * same problem.
     */
    public RandomWalkScenario(MarkovChain chain, int dimension, double noiseScale, long seed) {
        this.dimension = dimension;
        random = RandomVectors.createRandom(seed);
        fields = ScenarioRecordFormat.buildFieldNames(dimension, "node", "weight");
        transitions = chain.getTransitionMatrix();
        double[] stationary = chain.getStationaryDistribution();
        double[] trueWeights = RandomVectors.sampleGaussians(dimension, random);
        records = new double[chain.size()][];
        for (int i = 0; i < records.length; i++) {
            double[] record = Arrays.copyOf(
                    ScenarioRecordFormat.round(RandomVectors.sampleGaussians(dimension, random)), fields.size());
            record[dimension] = ScenarioRecordFormat.round(
                    RandomVectors.dot(trueWeights, record) + noiseScale * random.nextGaussian());
            record[dimension + 1] = i;
            double weight = 1 / (records.length * stationary[i]);
            require(
                    Double.isFinite(weight),
                    "the stationary probability of state %s is too small for a finite importance weight.",
                    chain.getStates().get(i));
            record[dimension + 2] = new BigDecimal(weight, WEIGHT_PRECISION).doubleValue();
            records[i] = record;
        }
    }

    @Override
    public String getTask() {
        return "regression";
    }

    @Override
    public List<String> getFieldNames() {
        return fields;
    }

    @Override
    public int getFeatureCount() {
        return dimension;
    }

    @Override
    public double[] next() {
        double[] row = transitions[currentNode];
        double remainingProbability = random.nextDouble();
        for (int j = 0; j < row.length && remainingProbability >= 0; j++) {
            if (row[j] > 0) {
                currentNode = j;
                remainingProbability -= row[j];
            }
        }
        return records[currentNode].clone();
    }

    /** Returns the mean over the nodes of half the squared error. */
    public double computeLoss(double[] weights) {
        double sum = 0;
        for (double[] record : records) {
            double error = RandomVectors.dot(weights, record) - record[dimension];
            sum += error * error / 2;
        }
        return sum / records.length;
    }

    /** Returns the minimum-norm weights that minimize {@link #computeLoss}. */
    @Override
    public Optional<double[]> getOptimalWeights() {
        DMatrixRMaj recordMatrix = new DMatrixRMaj(records);
        DMatrixRMaj pseudoInverse = new DMatrixRMaj(dimension, records.length);
        CommonOps_DDRM.pinv(CommonOps_DDRM.extract(recordMatrix, 0, records.length, 0, dimension), pseudoInverse);
        return Optional.of(
                CommonOps_DDRM.mult(pseudoInverse, CommonOps_DDRM.extractColumn(recordMatrix, dimension, null), null)
                        .getData());
    }
}

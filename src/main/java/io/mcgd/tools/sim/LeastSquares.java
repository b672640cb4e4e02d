package io.mcgd.tools.sim;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/**
 * A linear regression whose features and noise are AR(1) processes, with autocorrelations {@code rho} and {@code
 * noiseRho}.
 */
public final class LeastSquares implements Scenario {
    private static final double WEIGHT_NORM = 2;

    private final List<String> fields;
    private final double[] weights;
    private final double noiseScale;
    private final double rho;
    private final double noiseRho;
    private final CorrelatedGaussians features;
    private final CorrelatedGaussians noise;

    public LeastSquares(int dimension, double rho, double noiseScale, double noiseRho, long seed) {
        Random random = RandomVectors.createRandom(seed);
        this.noiseScale = noiseScale;
        this.rho = rho;
        this.noiseRho = noiseRho;
        fields = ScenarioRecordFormat.buildFieldNames(dimension);
        weights = RandomVectors.sampleDirection(dimension, WEIGHT_NORM, random);
        features = new CorrelatedGaussians(dimension, rho, random);
        noise = new CorrelatedGaussians(1, noiseRho, random);
    }

    /** Rotates the true weights so that they move by half their norm. In one dimension, negates the weight instead. */
    void applyDrift(Random random) {
        double[] orthogonal = RandomVectors.sampleGaussians(weights.length, random);
        double projectionCoefficient = RandomVectors.dot(weights, orthogonal) / (WEIGHT_NORM * WEIGHT_NORM);
        Arrays.setAll(orthogonal, i -> orthogonal[i] - projectionCoefficient * weights[i]);
        double angle = 2 * StrictMath.asin(0.25);
        double orthogonalScale =
                StrictMath.sin(angle) * WEIGHT_NORM / Math.sqrt(RandomVectors.dot(orthogonal, orthogonal));
        Arrays.setAll(
                weights,
                i -> weights.length == 1
                        ? -weights[i]
                        : StrictMath.cos(angle) * weights[i] + orthogonalScale * orthogonal[i]);
    }

    LeastSquares withSampleSeed(long seed) {
        LeastSquares other = new LeastSquares(weights.length, rho, noiseScale, noiseRho, seed);
        System.arraycopy(weights, 0, other.weights, 0, weights.length);
        return other;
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
        return weights.length;
    }

    @Override
    public double[] next() {
        double[] record = Arrays.copyOf(features.next(), weights.length + 1);
        record[weights.length] =
                ScenarioRecordFormat.round(RandomVectors.dot(weights, record) + noiseScale * noise.next()[0]);
        return record;
    }

    @Override
    public Optional<double[]> getOptimalWeights() {
        return Optional.of(weights.clone());
    }
}

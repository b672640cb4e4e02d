package io.mcgd.tools.sim;

import java.util.List;
import java.util.Optional;
import java.util.Random;

/**
 * A regression on autocorrelated features whose true weights change abruptly, by half their norm, every {@code period}
 * samples.
 */
public final class DriftScenario implements Scenario {
    public static final int DEFAULT_PERIOD = 30_000;

    private final LeastSquares stream;
    private final long period;
    private final Random driftRandom;
    private long sampleCount;

    public DriftScenario(long seed) {
        this(new LeastSquares(10, 0.5, 0.5, 0.5, seed), DEFAULT_PERIOD, seed);
    }

    /** @param period the number of samples between two weight changes */
    public DriftScenario(LeastSquares stream, long period, long seed) {
        this.stream = stream;
        this.period = period;
        driftRandom = RandomVectors.createRandom(~seed);
    }

    /**
     * Returns a scenario of independent samples with the true weights in effect after {@code trainedSampleCount}
     * samples. This instance is mutated and must not be used afterwards.
     */
    public Scenario createHeldOutScenario(long trainedSampleCount) {
        for (long driftIndex = 0; driftIndex < (trainedSampleCount - 1) / period; driftIndex++) {
            stream.applyDrift(driftRandom);
        }
        return stream.withSampleSeed(driftRandom.nextLong());
    }

    @Override
    public String getTask() {
        return stream.getTask();
    }

    @Override
    public List<String> getFieldNames() {
        return stream.getFieldNames();
    }

    @Override
    public int getFeatureCount() {
        return stream.getFeatureCount();
    }

    @Override
    public double[] next() {
        if (sampleCount > 0 && sampleCount % period == 0) {
            stream.applyDrift(driftRandom);
        }
        sampleCount++;
        return stream.next();
    }

    /** Returns the current true weights. */
    @Override
    public Optional<double[]> getOptimalWeights() {
        return stream.getOptimalWeights();
    }
}

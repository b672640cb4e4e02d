package io.mcgd.diagnostics;

import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Batch;
import io.mcgd.data.HashedName;
import io.mcgd.data.Sample;
import io.mcgd.task.TrainingListener;
import io.mcgd.train.Trainer;
import io.mcgd.train.TrainerHarness;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs a real trainer on a synthetic stream with known true weights: a linear model of norm 2, whose features and noise
 * are AR(1) with variance 1, in one or more interleaved trajectories.
 */
public final class Ar1TrainingHarness {
    private static final TrainingListener NO_OP_LISTENER = TrainingListener.NONE;
    private static final ByteBuffer EMPTY_BUFFER = ByteBuffer.allocate(0);
    private static final int BATCH_SIZE = 100;

    final TrainingConfig settings;
    public final double[] trueWeights;
    Trainer trainer;
    double noiseScale = 1;

    private final SplittableRandom random;
    private final double rho;
    private final double noiseRho;
    private final HashedName[] featureNames;
    private final String[] keys;

    /** The AR(1) state of each trajectory: its features, then its noise. */
    private final double[][] states;

    private final Batch batch = new Batch();
    private long sampleCount;

    /** @param options as for {@link TrainerHarness} */
    Ar1TrainingHarness(String options, int featureCount, double rho, double noiseRho, int trajectoryCount, long seed) {
        settings = new TrainerHarness(options).config;
        trainer = new Trainer(settings);
        random = new SplittableRandom(seed);
        this.rho = rho;
        this.noiseRho = noiseRho;
        trueWeights = sampleVectorWithNorm(featureCount, 2);
        featureNames = IntStream.range(0, featureCount)
                .mapToObj(i -> HashedName.of("x" + i))
                .toArray(HashedName[]::new);
        keys = IntStream.range(0, trajectoryCount).mapToObj(i -> "key" + i).toArray(String[]::new);
        states = Stream.generate(() -> sampleGaussians(featureCount + 1))
                .limit(trajectoryCount)
                .toArray(double[][]::new);
    }

    public Ar1TrainingHarness(String options, double rho, long seed) {
        this(options, 10, rho, rho, 1, seed);
    }

    private double[] sampleGaussians(int count) {
        return DoubleStream.generate(random::nextGaussian).limit(count).toArray();
    }

    private double[] sampleVectorWithNorm(int count, double targetNorm) {
        double[] values = sampleGaussians(count);
        double norm = Math.sqrt(DoubleStream.of(values).map(it -> it * it).sum());
        return DoubleStream.of(values).map(it -> it * targetNorm / norm).toArray();
    }

    /**
     * Returns the autocorrelation time of the squared-loss gradient at the true weights, whose components are the noise
     * times each feature and times the constant.
     */
    double computeTrueAutocorrelationTime() {
        double product = rho * noiseRho;
        return (trueWeights.length * (1 + product) / (1 - product) + (1 + noiseRho) / (1 - noiseRho))
                / (trueWeights.length + 1);
    }

    public Ar1TrainingHarness shiftWeights(double shiftNorm) {
        double[] change = sampleVectorWithNorm(trueWeights.length, shiftNorm);
        Arrays.setAll(trueWeights, i -> trueWeights[i] + change[i]);
        return this;
    }

    public Ar1TrainingHarness train(long count) {
        for (long remaining = count; remaining > 0; remaining -= BATCH_SIZE) {
            batch.truncate(0);
            for (int i = 0; i < Math.min(BATCH_SIZE, remaining); i++) {
                fillSample(batch.add(sampleCount, EMPTY_BUFFER));
            }
            trainer.train(batch, NO_OP_LISTENER);
        }
        return this;
    }

    private void fillSample(Sample sample) {
        int trajectory = (int) (sampleCount++ % keys.length);
        double[] state = states[trajectory];
        double innovationScale = Math.sqrt(1 - rho * rho);
        double signal = 0;
        for (int i = 0; i < trueWeights.length; i++) {
            state[i] = rho * state[i] + innovationScale * random.nextGaussian();
            signal += trueWeights[i] * state[i];
            sample.numbers.add(featureNames[i], state[i]);
        }
        int noiseIndex = trueWeights.length;
        state[noiseIndex] = noiseRho * state[noiseIndex] + Math.sqrt(1 - noiseRho * noiseRho) * random.nextGaussian();
        double value = signal + noiseScale * state[noiseIndex];
        switch (settings.getTask().getTargetType()) {
            case BINARY -> sample.label = value > 0 ? 1 : 0;
            case CLASS -> sample.className = value > 1 ? "high" : value > -1 ? "middle" : "low";
            default -> sample.label = value;
        }
        sample.key = keys[trajectory];
        sample.close();
    }

    public ConvergenceStatistics getConvergenceStatistics() {
        return trainer.getStatistics().convergence();
    }

    /**
     * Returns the number of samples from a weight shift to its detection; -1 unless exactly one drift event occurred,
     * after the shift.
     */
    long measureDetectionDelay(long samplesBefore, double shiftNorm, long samplesAfter) {
        ConvergenceStatistics statistics =
                train(samplesBefore).shiftWeights(shiftNorm).train(samplesAfter).getConvergenceStatistics();
        return statistics.driftEventCount() == 1 && statistics.lastDriftSampleCount() > samplesBefore
                ? statistics.lastDriftSampleCount() - samplesBefore
                : -1;
    }

    /** Returns, for each feature's confidence interval, 1 if it contains the true weight and otherwise 0. */
    IntStream getCoverageIndicators() {
        return trainer.getSummary().diagnostics().intervals().stream()
                .filter(it -> it.feature().startsWith("x"))
                .mapToInt(it -> {
                    double trueWeight =
                            trueWeights[Integer.parseInt(it.feature().substring(1))];
                    return it.lowerBound() <= trueWeight && trueWeight <= it.upperBound() ? 1 : 0;
                });
    }
}

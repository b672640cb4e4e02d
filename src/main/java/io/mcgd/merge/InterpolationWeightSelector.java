package io.mcgd.merge;

import io.mcgd.config.MemoryBudget;
import io.mcgd.config.PredictionType;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Sample;
import io.mcgd.features.ClassIndex;
import io.mcgd.math.Kernels;
import io.mcgd.objective.Link;
import io.mcgd.objective.Loss;
import io.mcgd.scoring.Predictor;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Selects the weight with which to interpolate an incumbent model towards a candidate, by a paired test on recent
 * losses. The weight is 0 unless the loss reduction is statistically significant.
 */
final class InterpolationWeightSelector implements Checkpointed {
    private static final double[] CANDIDATE_WEIGHTS = {0.4, 0.7, 1};
    private static final double Z_THRESHOLD = 2;

    /** Higher than {@code Z_THRESHOLD}, because many suffixes are tested. */
    private static final double SUFFIX_Z_THRESHOLD = 4;

    private static final int MAX_SUFFIX_LENGTH = 512;

    /** Length of the exponential window, as a fraction of {@code sampleCount}. */
    private static final double WINDOW_FRACTION = 0.2;

    private static final double MIN_WINDOW_SIZE = 200;
    private static final double MAX_WINDOW_SIZE = 20_000;

    private final MemoryBudget budget;
    private final Loss loss;
    private final PredictionType predictionType;
    private long sampleCount;

    /**
     * For each candidate weight, the exponentially decayed sum of per-sample loss reductions. {@code
     * squaredReductionSums} holds the sums of their squares.
     */
    private double[] reductionSums = new double[CANDIDATE_WEIGHTS.length];

    private double[] squaredReductionSums = new double[CANDIDATE_WEIGHTS.length];

    InterpolationWeightSelector(TrainingConfig config, MemoryBudget budget) {
        this.budget = budget;
        loss = config.getLoss();
        predictionType = config.getPredictionType();
    }

    void evaluateCandidate(ServedModel incumbent, ServedModel candidate, List<Sample> samples) {
        double decayFactor =
                Math.exp(-samples.size() / Math.clamp(WINDOW_FRACTION * sampleCount, MIN_WINDOW_SIZE, MAX_WINDOW_SIZE));
        sampleCount += samples.size();
        double[] incumbentLosses = computeLosses(incumbent, samples);
        for (int i = 0; i < CANDIDATE_WEIGHTS.length; i++) {
            double[] reductions = computeLossReductions(
                    incumbentLosses,
                    computeLosses(interpolateModels(incumbent, candidate, CANDIDATE_WEIGHTS[i]), samples));
            reductionSums[i] =
                    decayFactor * reductionSums[i] + Arrays.stream(reductions).sum();
            squaredReductionSums[i] = decayFactor * decayFactor * squaredReductionSums[i]
                    + Kernels.FASTEST.dot(reductions, reductions, reductions.length);
        }
    }

    /**
     * Returns true if {@code incumbent} has a significantly lower loss on some suffix of {@code samples}, as happens
     * after a drift.
     */
    boolean isIncumbentBetterOnRecentSamples(ServedModel incumbent, ServedModel candidate, List<Sample> samples) {
        List<Sample> latest = samples.reversed().subList(0, Math.min(samples.size(), MAX_SUFFIX_LENGTH));
        double sum = 0;
        double sumOfSquares = 0;
        for (double reduction :
                computeLossReductions(computeLosses(candidate, latest), computeLosses(incumbent, latest))) {
            sum += reduction;
            sumOfSquares += reduction * reduction;
            if (sum > SUFFIX_Z_THRESHOLD * Math.sqrt(sumOfSquares)) {
                return true;
            }
        }
        return false;
    }

    private double[] computeLossReductions(double[] lossesBefore, double[] lossesAfter) {
        // Regression loss is unbounded, so without normalization one outlier label would dominate all later rounds.
        double lossScale = loss.getLink() == Link.IDENTITY ? computeMean(lossesBefore) + computeMean(lossesAfter) : 1;
        return IntStream.range(0, lossesBefore.length)
                .mapToDouble(i -> (lossesBefore[i] - lossesAfter[i]) / lossScale)
                .filter(Double::isFinite)
                .toArray();
    }

    /** Returns the weighted loss of each sample; NaN for a sample whose class {@code model} does not have. */
    private double[] computeLosses(ServedModel model, List<Sample> samples) {
        Predictor predictor = new Predictor(model, predictionType);
        ClassIndex classIndex = new ClassIndex(model.classes());
        return samples.stream()
                .mapToDouble(sample -> {
                    String className = sample.className;
                    double target = className == null ? sample.label : classIndex.indexOf(className);
                    return className != null && target == ClassIndex.UNKNOWN
                            ? Double.NaN
                            : sample.weight
                                    * loss.computeLoss(
                                            predictor.computeOutputs(sample), 0, model.getOutputCount(), target);
                })
                .toArray();
    }

    private static double computeMean(double[] values) {
        return Arrays.stream(values).average().orElse(0);
    }

    double selectWeight() {
        return IntStream.range(0, CANDIDATE_WEIGHTS.length)
                .filter(i -> reductionSums[i] > Z_THRESHOLD * Math.sqrt(squaredReductionSums[i]))
                .boxed()
                .max(Comparator.comparingDouble(i -> reductionSums[i]))
                .map(i -> CANDIDATE_WEIGHTS[i])
                .orElse(0.0);
    }

    ServedModel interpolateModels(ServedModel incumbent, ServedModel candidate, double weight) {
        return new ParameterAverager(budget).merge(incumbent, candidate, weight);
    }

    void reset() {
        sampleCount = 0;
        Arrays.fill(reductionSums, 0);
        Arrays.fill(squaredReductionSums, 0);
    }

    @Override
    public void serialize(StateSerializer serializer) {
        sampleCount = serializer.readOrWrite(sampleCount);
        reductionSums = serializer.readOrWrite(reductionSums);
        squaredReductionSums = serializer.readOrWrite(squaredReductionSums);
    }
}

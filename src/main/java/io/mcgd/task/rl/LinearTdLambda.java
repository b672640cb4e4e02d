package io.mcgd.task.rl;

import io.mcgd.features.DeferredScalingEncoder;
import io.mcgd.math.Kernels;
import io.mcgd.math.SparseVector;
import io.mcgd.state.StateSerializer;

/**
 * TD(lambda) for a linear model, with accumulating traces. Off-policy TD can diverge and GTD(lambda) cannot: an
 * auxiliary model learns the expected TD error and corrects the step into a gradient step on the projected Bellman
 * error. Both have the same fixed point, but GTD needs about the square of TD's horizon to reach it, so the self-tuning
 * optimizer switches to GTD only when TD diverges.
 */
final class LinearTdLambda extends ReplayTdAlgorithm {
    /** A trace omits the transitions whose weight is below this value. */
    private static final double MIN_TRACE_WEIGHT = 1e-3;

    /** The correction is valid only if the auxiliary model learns faster than the value model. */
    private static final double AUXILIARY_RATE_FACTOR = 2;

    /** TD has diverged when the mean absolute value exceeds this multiple of the maximum possible return. */
    private static final double DIVERGENCE_RATIO = 1.5;

    private static final double VALUE_AVERAGING_WINDOW = 100;

    private final TdLearner auxiliaryLearner;
    private final SparseVector trace = new SparseVector();
    private final SparseVector earlierObservation = new SparseVector();
    private final SparseVector nextObservation = new SparseVector();
    /** For each sparse feature index, its position in {@code trace}. Entries may be stale and are validated on use. */
    private int[] tracePositions = new int[0];

    private double meanAbsoluteValue;
    private boolean diverged;

    LinearTdLambda(TdConfig config, TdLearner learner, DeferredScalingEncoder encoder) {
        super(config, learner, encoder);
        auxiliaryLearner = TdLearner.createLinear(config.seed());
    }

    @Override
    void update(long transitionId) {
        double nextValue = buffer.isTerminal(transitionId)
                ? 0
                : learner.evaluate(buffer.readNextObservation(transitionId, nextObservation))[0];
        double value = learner.evaluate(buffer.readObservation(transitionId, row))[0];
        double error = buffer.getRatio(transitionId)
                * (buffer.getReward(transitionId) + config.discount() * nextValue - value);
        computeTrace(transitionId);
        learner.applyGradient(trace, 0, -getStepScale(transitionId) * error);
        if (!buffer.isOffPolicy()) {
            return;
        }
        if (diverged || !isSelfTuning) {
            applyGradientCorrection(transitionId, error);
        }
        if (isSelfTuning) {
            checkDivergence(value);
        }
    }

    private void checkDivergence(double value) {
        if (diverged) {
            // Values from another partition or a warm start may be due to a reward that this learner has only now seen.
            diverged = meanAbsoluteValue > returnBounds.getMaxMagnitude();
            return;
        }
        meanAbsoluteValue += (Math.abs(value) - meanAbsoluteValue) / VALUE_AVERAGING_WINDOW;
        diverged = returnBounds.getMaxMagnitude() > 0
                && meanAbsoluteValue > DIVERGENCE_RATIO * returnBounds.getMaxMagnitude();
        if (diverged) {
            learner.getSelfTuningOptimizer().resetOutputLayer();
        }
    }

    private void applyGradientCorrection(long transitionId, double error) {
        double ratio = buffer.getRatio(transitionId);
        double expectedError = auxiliaryLearner.evaluate(trace)[0];
        if (!buffer.isTerminal(transitionId)) {
            learner.applyGradient(
                    nextObservation,
                    0,
                    getStepScale(transitionId)
                            * config.discount()
                            * (ratio - computeTraceDecay(ratio))
                            * expectedError);
        }
        // The second term is zero in expectation. It keeps the step a true gradient on a finite replay buffer, whose
        // ratios do not average exactly 1.
        double auxiliaryPrediction = auxiliaryLearner.evaluate(row)[0] + (ratio - 1) * expectedError;
        double auxiliaryRate = Math.min(1, AUXILIARY_RATE_FACTOR * computeDampingFactor(transitionId));
        auxiliaryLearner.applyGradient(trace, 0, -auxiliaryRate * error);
        auxiliaryLearner.applyGradient(row, 0, auxiliaryRate * auxiliaryPrediction);
    }

    /** Returns lambda times {@code ratio} truncated at 1, so that the trace stays bounded. */
    private double computeTraceDecay(double ratio) {
        return config.lambda() * Math.min(1, ratio);
    }

    /**
     * Recomputes the trace from the trajectory's observations on each call, so that it always uses the current feature
     * scaling.
     */
    private void computeTrace(long lastId) {
        trace.copyFrom(row);
        for (int k = trace.denseSize; k < trace.size; k++) {
            tracePositions[trace.indices[k]] = k;
        }
        double weight = 1;
        long transitionId = buffer.getPreviousId(lastId);
        for (int length = 1; length < TdConfig.MAX_TRACE_LENGTH && buffer.contains(transitionId); length++) {
            weight *= config.discount() * computeTraceDecay(buffer.getRatio(transitionId));
            if (weight < MIN_TRACE_WEIGHT) {
                return;
            }
            addToTrace(buffer.readObservation(transitionId, earlierObservation), weight);
            transitionId = buffer.getPreviousId(transitionId);
        }
    }

    private void addToTrace(SparseVector x, double weight) {
        Kernels.FASTEST.addScaled(trace.values, weight, x.values, 0, x.denseSize);
        for (int k = x.denseSize; k < x.size; k++) {
            int featureIndex = x.indices[k];
            if (tracePositions[featureIndex] < trace.size
                    && trace.indices[tracePositions[featureIndex]] == featureIndex) {
                trace.values[tracePositions[featureIndex]] += weight * x.values[k];
            } else {
                tracePositions[featureIndex] = trace.size;
                trace.add(featureIndex, weight * x.values[k]);
            }
        }
    }

    @Override
    public void restartValues() {
        super.restartValues();
        auxiliaryLearner.getSelfTuningOptimizer().resetValues();
        meanAbsoluteValue = 0;
        diverged = false;
    }

    @Override
    public void grow(int featureCount) {
        auxiliaryLearner.getLearner().grow(featureCount);
        if (featureCount > tracePositions.length) {
            tracePositions = new int[2 * featureCount];
        }
    }

    @Override
    public void rescale(int featureIndex, double factor, int indicatorIndex, double shift) {
        auxiliaryLearner.getLearner().rescale(featureIndex, factor, indicatorIndex, shift);
    }

    @Override
    public void serialize(StateSerializer serializer) {
        super.serialize(serializer);
        serializer.readOrWriteSection("auxiliary-learner", auxiliaryLearner.getLearner());
        meanAbsoluteValue = serializer.readOrWrite(meanAbsoluteValue);
        diverged = serializer.readOrWrite(diverged);
    }
}

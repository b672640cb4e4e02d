package io.mcgd.diagnostics;

import io.mcgd.diagnostics.gradient.GradientSample;
import io.mcgd.math.Winsorizer;
import io.mcgd.objective.EffectiveHorizon;
import io.mcgd.objective.Loss;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;

/**
 * Detects a model whose loss is far above that of the all-zero model. Scores are summed over windows of {@code
 * WINDOW_SIZE}, and may come from a subset of the samples.
 */
final class DivergenceDetector implements Checkpointed {
    private static final int WINDOW_SIZE = 256;
    private static final double MAX_LOSS_RATIO = 10;

    private final Loss loss;
    private final double horizon;
    private final boolean isZeroFeasible;
    private final Winsorizer zeroLosses = new Winsorizer();
    private double[] zeroOutputs = new double[0];
    private long scoreCount;
    private double maxAbsoluteReward;
    private double firstLoss;
    private double totalZeroLoss;
    private long zeroLossCount;
    // The model minimizes the weighted loss, so its unweighted loss may be as large as that.
    private double weightedZeroLoss;
    private double totalWeight;
    private double windowZeroLoss;
    private double windowLoss;
    private boolean diverged;
    private boolean hasNonFiniteOutput;

    /**
     * @param isZeroFeasible whether zero weights are in the feasible set. If not, even the optimal model may be far
     *     worse than the all-zero model, so only non-finite outputs count as divergence
     */
    DivergenceDetector(Loss loss, double discount, boolean isZeroFeasible) {
        this.loss = loss;
        this.isZeroFeasible = isZeroFeasible;
        horizon = EffectiveHorizon.compute(discount, EffectiveHorizon.MAX_STEPS);
    }

    /** Checks for non-finite outputs and tracks the maximum reward. Must be called for every sample. */
    void checkOutputs(GradientSample sample, double[] outputs) {
        for (double output : outputs) {
            hasNonFiniteOutput |= !Double.isFinite(output);
        }
        if (sample.isTransition) {
            maxAbsoluteReward = Math.max(maxAbsoluteReward, Math.abs(sample.target));
        }
    }

    /**
     * Returns the loss, or for a transition the squared value estimate, because a bootstrapped target grows with the
     * estimate.
     */
    double computeDivergenceScore(GradientSample sample, double[] outputs) {
        return sample.isTransition
                ? outputs[sample.action] * outputs[sample.action]
                : loss.computeLoss(outputs, 0, outputs.length, sample.target);
    }

    /** Adds {@code score} to the current window and returns whether that completed the window. */
    boolean recordScore(GradientSample sample, int outputCount, double score) {
        if (zeroOutputs.length != outputCount) {
            zeroOutputs = new double[outputCount];
        }
        double maxValue = Math.min(maxAbsoluteReward, sample.rewardLimit) * horizon;
        double zeroLoss = sample.isTransition ? maxValue * maxValue : computeDivergenceScore(sample, zeroOutputs);
        // A first loss that the all-zero model shares comes from the label, not from the initial weights.
        firstLoss = scoreCount++ == 0 && score > 2 * zeroLoss ? score : firstLoss;
        double boundedZeroLoss = zeroLosses.addAndWinsorize(zeroLoss);
        if (zeroLosses.hasIncidentEnded()) {
            totalZeroLoss = 0;
            zeroLossCount = 0;
            weightedZeroLoss = totalWeight = 0;
        }
        weightedZeroLoss += sample.weight * (sample.weight == 1 ? boundedZeroLoss : zeroLoss);
        totalWeight += sample.weight;
        totalZeroLoss += boundedZeroLoss;
        zeroLossCount++;
        windowZeroLoss += zeroLoss;
        windowLoss += score;
        double baselineLoss = Math.max(totalZeroLoss / (double) zeroLossCount, windowZeroLoss / WINDOW_SIZE);
        baselineLoss = totalWeight > 0 ? Math.max(baselineLoss, weightedZeroLoss / totalWeight) : baselineLoss;
        boolean exceedsThreshold = isZeroFeasible
                && baselineLoss > 0
                && !(windowLoss <= MAX_LOSS_RATIO * WINDOW_SIZE * Math.max(baselineLoss, firstLoss));
        // windowLoss cannot decrease, so divergence is flagged without waiting for the end of the window.
        diverged |= exceedsThreshold;
        if (scoreCount % WINDOW_SIZE != 0) {
            return false;
        }
        diverged = exceedsThreshold;
        windowLoss = windowZeroLoss = 0;
        return true;
    }

    boolean isDiverged() {
        return diverged || hasNonFiniteOutput;
    }

    /** Whether an output has ever been NaN or infinite, which is unrecoverable. */
    boolean hasNonFiniteOutput() {
        return hasNonFiniteOutput;
    }

    @Override
    public int getStateVersion() {
        return 2;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        scoreCount = serializer.readOrWrite(scoreCount);
        maxAbsoluteReward = serializer.readOrWrite(maxAbsoluteReward);
        firstLoss = serializer.readOrWrite(firstLoss);
        totalZeroLoss = serializer.readOrWrite(totalZeroLoss);
        windowZeroLoss = serializer.readOrWrite(windowZeroLoss);
        windowLoss = serializer.readOrWrite(windowLoss);
        diverged = serializer.readOrWrite(diverged);
        hasNonFiniteOutput = serializer.readOrWrite(hasNonFiniteOutput);
        if (serializer.getSectionVersion() >= 2) {
            serializer.readOrWriteSection("zero-losses", zeroLosses);
            zeroLossCount = serializer.readOrWrite(zeroLossCount);
            weightedZeroLoss = serializer.readOrWrite(weightedZeroLoss);
            totalWeight = serializer.readOrWrite(totalWeight);
        } else {
            zeroLossCount = scoreCount;
        }
    }
}

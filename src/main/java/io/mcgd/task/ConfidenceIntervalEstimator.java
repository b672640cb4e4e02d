package io.mcgd.task;

import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.diagnostics.ConvergenceStatistics;
import io.mcgd.diagnostics.convergence.AutocorrelationTime;
import io.mcgd.diagnostics.interval.RandomScalingEstimator;
import io.mcgd.diagnostics.interval.ResidualVarianceEstimator;
import io.mcgd.features.FeatureSpace;
import io.mcgd.features.OnlineFeatureScaler;
import io.mcgd.learner.Learner;
import io.mcgd.math.SparseVector;
import io.mcgd.objective.Loss;
import io.mcgd.optim.McgdRule;
import io.mcgd.snapshot.ConfidenceInterval;
import io.mcgd.snapshot.DiagnosticsSummary;
import io.mcgd.snapshot.TrainingStatus;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Computes confidence intervals for the weights of a linear model's dense numeric features, if the assumptions of the
 * intervals hold.
 */
final class ConfidenceIntervalEstimator implements Checkpointed {
    private static final int MAX_DENSE_FEATURES = 256;
    private static final int MIN_EFFECTIVE_SAMPLES = 500;
    private static final int MAX_LISTED_FEATURES = 5;

    /** As a fraction of the interval's half-width. A smaller bias has a negligible effect on coverage. */
    private static final double MAX_RELATIVE_BIAS = 0.3;

    /**
     * Burn-in after which a weight's initial value is negligible, for a feature of unit residual variance. Under {@code
     * auto} it is a sample count (the initial value counts as about one sample); under {@code mcgd} it is a sum of step
     * sizes, {@code BURN_IN_STEP_SUM}.
     */
    private static final double BURN_IN_SAMPLES = 100;

    private static final double BURN_IN_STEP_SUM = 3;

    private final Learner learner;
    private final OnlineFeatureScaler featureScaler;
    private final FeatureSpace featureSpace;
    private final RandomScalingEstimator randomScaling;
    private final ResidualVarianceEstimator residualVarianceEstimator;
    private final boolean isAuto;

    /** The reason why the configuration rules out intervals; empty if it does not. */
    private final String configViolation;

    private boolean isMerged;

    ConfidenceIntervalEstimator(TrainingConfig config, Loss loss, Learner learner, OnlineFeatureScaler featureScaler) {
        this.learner = learner;
        this.featureScaler = featureScaler;
        featureSpace = featureScaler.getFeatureSpace();
        isAuto = config.isAutoOptimizer();
        randomScaling = new RandomScalingEstimator(!isAuto);
        residualVarianceEstimator = new ResidualVarianceEstimator(featureSpace);
        configViolation = findConfigViolation(config, loss);
    }

    private static String findConfigViolation(TrainingConfig config, Loss loss) {
        if (config.getTask().learnsFromTransitions()
                || config.getPredictionType().hasNamedOutputs()) {
            return "the task is neither regression nor binary";
        }
        if (!config.getModel().isLinear() || !loss.isConvex()) {
            return "the loss is not convex in the weights";
        }
        if (config.isAutoOptimizer()) {
            return config.find(Options.L2).orElse(0.0) > 0 ? "the weights are penalised" : "";
        }
        McgdRule mcgdRule = McgdFactory.createRule(config);
        if (!DiagnosticsAdapter.isUnregularized(mcgdRule) || mcgdRule.error() != null) {
            return "the weights are constrained, penalised or disturbed by --noise";
        }
        double decay = config.get(Options.DECAY);
        return decay > 0.5 && decay < 1 ? "" : "--decay is not between 0.5 and 1";
    }

    private String findModelViolation() {
        if (!configViolation.isEmpty()) {
            return configViolation;
        }
        if (featureSpace.getDenseCount() == 0 || featureSpace.getDenseCount() > MAX_DENSE_FEATURES) {
            return "the model's dense numbers are none, or more than " + MAX_DENSE_FEATURES;
        }
        return isMerged ? "the model is merged from several partitions" : "";
    }

    void observeRow(SparseVector row) {
        if (residualVarianceEstimator.countSample() && findModelViolation().isEmpty()) {
            residualVarianceEstimator.add(row);
        }
    }

    void recordStep(double stepSum) {
        if (randomScaling.advance() && findModelViolation().isEmpty()) {
            randomScaling.add(stepSum, computeUnscaledWeights());
        }
    }

    void reset() {
        randomScaling.restart();
        residualVarianceEstimator.reset();
    }

    void onModelMerged() {
        isMerged = true;
        reset();
    }

    /** Returns the intercept and the dense features' weights in unscaled units, which are invariant under rescaling. */
    private double[] computeUnscaledWeights() {
        double[] weights =
                Arrays.copyOf(learner.getServedWeights().getFirst().toArray(), 1 + featureSpace.getDenseCount());
        for (int featureIndex = 1; featureIndex < weights.length; featureIndex++) {
            weights[featureIndex] *= featureSpace.getFactor(featureIndex);
            weights[0] -= weights[featureIndex] * featureSpace.getCenter(featureIndex);
        }
        return weights;
    }

    DiagnosticsSummary buildSummary(ConvergenceStatistics convergence, double stepSum) {
        String violation = findModelViolation();
        violation = violation.isEmpty() ? findConvergenceViolation(convergence) : violation;
        if (!violation.isEmpty()) {
            return convergence.summarize(List.of(), violation);
        }
        double[] weights = computeUnscaledWeights();
        List<String> names = featureSpace.getFeatureIndex().getNames();
        double[] residualVariances = residualVarianceEstimator.computeResidualVariances();
        double minVariance =
                isAuto ? BURN_IN_SAMPLES / (double) randomScaling.getSampleCount() : BURN_IN_STEP_SUM / stepSum;
        List<ConfidenceInterval> intervals = new ArrayList<>();
        List<String> collinearFeatures = new ArrayList<>();
        List<String> clippedFeatures = new ArrayList<>();
        for (int featureIndex = 1; featureIndex < weights.length; featureIndex++) {
            if (featureSpace.getFactor(featureIndex) > 0
                    && featureSpace.getOccurrenceCounter().isPublic(featureIndex)) {
                ConfidenceInterval interval =
                        randomScaling.computeInterval(names.get(featureIndex), featureIndex, weights);
                if (isBiased(interval, featureScaler.estimateClippingBias(featureIndex))) {
                    clippedFeatures.add(interval.feature());
                } else if (residualVariances[featureIndex] >= minVariance) {
                    intervals.add(interval);
                } else {
                    collinearFeatures.add(interval.feature());
                }
            }
        }
        if (!clippedFeatures.isEmpty()) {
            // The residual of a clipped feature also biases the weights of the features correlated with it.
            return convergence.summarize(
                    List.of(), "clipping biases the weight of " + formatFeatureNames(clippedFeatures));
        }
        if (!collinearFeatures.isEmpty()) {
            return convergence.summarize(
                    intervals,
                    "collinearity or too little variation hides the weight of "
                            + formatFeatureNames(collinearFeatures));
        }
        // With categories or flags, which may sum to a constant, the intercept is not identifiable.
        if (featureSpace.getConfig().intercept()
                && featureSpace.getFeatureIndex().getFeatureCount() == weights.length) {
            intervals.add(0, randomScaling.computeInterval(names.getFirst(), 0, weights));
        }
        return convergence.summarize(intervals, intervals.isEmpty() ? "no number has varied" : "");
    }

    private static boolean isBiased(ConfidenceInterval interval, double biasFraction) {
        return biasFraction * Math.abs(interval.weight())
                > MAX_RELATIVE_BIAS * (interval.upperBound() - interval.weight());
    }

    private static String formatFeatureNames(List<String> names) {
        int listedCount = Math.min(names.size(), MAX_LISTED_FEATURES);
        return String.join(", ", names.subList(0, listedCount))
                + (listedCount < names.size() ? " and " + (names.size() - listedCount) + " more" : "");
    }

    private String findConvergenceViolation(ConvergenceStatistics convergence) {
        if (convergence.status() != TrainingStatus.CONVERGED) {
            return "the verdict is " + convergence.describeStatus();
        }
        AutocorrelationTime autocorrelationTime = convergence.autocorrelationTime();
        if (autocorrelationTime.isLowerBound()) {
            return "the autocorrelation time is only a lower bound";
        }
        return randomScaling.hasEnoughPoints()
                        && (double) randomScaling.getSampleCount()
                                >= MIN_EFFECTIVE_SAMPLES * autocorrelationTime.samples()
                ? ""
                : "there are too few effective samples";
    }

    @Override
    public void serialize(StateSerializer serializer) {
        randomScaling.serialize(serializer);
        residualVarianceEstimator.serialize(serializer);
        isMerged = serializer.readOrWrite(isMerged);
    }
}

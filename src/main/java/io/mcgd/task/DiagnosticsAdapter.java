package io.mcgd.task;

import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.diagnostics.ConvergenceStatistics;
import io.mcgd.diagnostics.Diagnostics;
import io.mcgd.diagnostics.DiagnosticsListener;
import io.mcgd.diagnostics.convergence.GradientMapping;
import io.mcgd.diagnostics.gradient.GradientSample;
import io.mcgd.diagnostics.gradient.LearnerView;
import io.mcgd.features.OnlineFeatureScaler;
import io.mcgd.learner.Learner;
import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.objective.Loss;
import io.mcgd.optim.ConvexSet;
import io.mcgd.optim.McgdRule;
import io.mcgd.snapshot.DiagnosticsSummary;
import io.mcgd.snapshot.TrainingStatus;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Feeds the samples of a learner to the {@link Diagnostics} and the interval estimator, and emits their events. */
public final class DiagnosticsAdapter implements OnlineFeatureScaler.FeatureSpaceListener, Checkpointed {
    private final TrainingConfig config;
    private final DiagnosticsListener listener;
    private final Diagnostics diagnostics;
    private final ConfidenceIntervalEstimator intervalEstimator;
    private final GradientSample gradientSample = new GradientSample();

    DiagnosticsAdapter(
            TrainingConfig config, Learner learner, OnlineFeatureScaler featureScaler, DiagnosticsListener listener) {
        this.config = config;
        this.listener = listener;
        Loss loss = config.getLoss();
        diagnostics = new Diagnostics(
                new LearnerAdapter(learner),
                config.getModel(),
                loss,
                !config.getPredictionType().hasNamedOutputs(),
                config.find(Options.DISCOUNT).orElse(0.0),
                createGradientMapping());
        intervalEstimator = new ConfidenceIntervalEstimator(config, loss, learner, featureScaler);
    }

    private record LearnerAdapter(Learner learner) implements LearnerView {
        @Override
        public List<WeightStore> copyServedWeights() {
            return learner.getServedWeights();
        }

        @Override
        public double[] getOutputs() {
            return learner.getLiveOutputs();
        }

        @Override
        public double getStepSize() {
            return learner.getStepSize();
        }
    }

    /** Returns true if the weights have neither a constraint nor an L2 penalty. */
    static boolean isUnregularized(McgdRule mcgdRule) {
        return mcgdRule.l2() == 0 && mcgdRule.set().equals(ConvexSet.Box.UNBOUNDED);
    }

    private @Nullable GradientMapping createGradientMapping() {
        if (config.isAutoOptimizer()) {
            // It has no constraint, and does not penalize the intercept.
            double l2 = config.find(Options.L2).orElse(0.0);
            return l2 > 0 ? new GradientMapping(config.getModel().getLayout(), _ -> {}, l2, false) : null;
        }
        if (isUnregularized(McgdFactory.createRule(config))) {
            return null;
        }
        McgdRule mcgdRule = McgdFactory.createRule(config);
        return new GradientMapping(
                config.getModel().getLayout(),
                mcgdRule.set()::project,
                mcgdRule.l2(),
                config.getFeatureConfig().intercept());
    }

    @Override
    public void grow(int featureCount) {
        diagnostics.ensureFeatureCapacity(featureCount);
    }

    @Override
    public void rescale(int featureIndex, double factor, int indicatorIndex, double shift) {
        diagnostics.rescaleFeature(featureIndex, factor, indicatorIndex, shift);
    }

    /** Observes a labelled sample that the learner has just predicted. */
    public void observeLabelledSample(String key, SparseVector row, double target, double weight) {
        diagnostics.observe(gradientSample.setLabelled(key, row, target, weight));
        intervalEstimator.observeRow(row);
    }

    /**
     * Observes a transition from {@code row}, which the learner has just predicted. {@code nextRow} is null if the
     * episode terminated, and {@code tdTarget} maps the outputs at {@code nextRow} to the TD target. A reward whose magnitude exceeds {@code rewardLimit} is not trained on.
     */
    public void observeTransition(
            String key,
            SparseVector row,
            @Nullable SparseVector nextRow,
            int outputIndex,
            double reward,
            double rewardLimit,
            double weight,
            ToDoubleFunction<double[]> tdTarget) {
        diagnostics.observe(gradientSample
                .setLabelled(key, row, reward, Math.abs(reward) > rewardLimit ? 0 : weight)
                .setTransition(nextRow, outputIndex, rewardLimit, tdTarget));
    }

    /** Completes the sample after the learner's update, and notifies the listener if it revealed a drift. */
    public void finishStep() {
        boolean driftDetected = diagnostics.completeStep();
        if (driftDetected) {
            listener.onDrift();
        }
        if (driftDetected || hasDiverged()) {
            intervalEstimator.reset();
        } else {
            intervalEstimator.recordStep(diagnostics.getStepSizeSum());
        }
    }

    /** Called after a merge has changed the weights. */
    void onModelMerged() {
        intervalEstimator.onModelMerged();
    }

    public boolean hasDiverged() {
        return diagnostics.getStatus() == TrainingStatus.DIVERGED;
    }

    public ConvergenceStatistics getConvergenceStatistics() {
        return diagnostics.getConvergenceStatistics();
    }

    /** Summarizes {@code convergence}, with confidence intervals if its status and the model allow them. */
    public DiagnosticsSummary buildSummary(ConvergenceStatistics convergence) {
        return intervalEstimator.buildSummary(convergence, diagnostics.getStepSizeSum());
    }

    @Override
    public void serialize(StateSerializer serializer) {
        serializer.readOrWriteSection("status", diagnostics);
        serializer.readOrWriteSection("intervals", intervalEstimator);
    }
}

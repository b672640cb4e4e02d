package io.mcgd.diagnostics;

import io.mcgd.diagnostics.convergence.GradientMapping;
import io.mcgd.diagnostics.convergence.GradientNorm;
import io.mcgd.diagnostics.convergence.GradientNormMonitor;
import io.mcgd.diagnostics.drift.DriftDetector;
import io.mcgd.diagnostics.drift.RegimeRecurrenceDetector;
import io.mcgd.diagnostics.gradient.GradientSample;
import io.mcgd.diagnostics.gradient.LearnerView;
import io.mcgd.diagnostics.gradient.ReferenceModel;
import io.mcgd.math.CounterBasedRandom;
import io.mcgd.math.Winsorizer;
import io.mcgd.model.Model;
import io.mcgd.objective.Link;
import io.mcgd.objective.Loss;
import io.mcgd.snapshot.TrainingStatus;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Observes a learner and maintains its {@link TrainingStatus}. {@link GradientNormMonitor} tests whether the current
 * model has converged, {@link DriftDetector} whether the stream has changed, {@link RegimeRecurrenceDetector} whether
 * those changes are state transitions of a slowly mixing chain, and {@link DivergenceDetector} whether the model may be
 * published. The state depends only on the samples and their order.
 */
public final class Diagnostics implements Checkpointed {
    /**
     * Losses and step sizes are read on each of this many initial samples, then on one in {@link #LOSS_CHECK_STRIDE}.
     */
    private static final int INITIAL_SAMPLE_COUNT = 4096;

    private static final int LOSS_CHECK_STRIDE = 17;

    /** An MLP's gradient is expensive, so the drift detector evaluates it on one in this many samples. */
    private static final int MLP_THINNING_FACTOR = 5;

    /** After {@code MIN_STATIONARY_SAMPLES} samples without drift, any model's gradient is thinned by at least this. */
    private static final int STATIONARY_THINNING_FACTOR = 3;

    private static final int MIN_STATIONARY_SAMPLES = 1 << 17;

    /** In samples. A shorter window estimates the noise too poorly to calibrate the drift detector. */
    private static final int MIN_DRIFT_WINDOW_SIZE = 1024;

    /**
     * The drift detector switches to a reference model whose squared output gradient is smaller by this factor, which
     * increases its sensitivity.
     */
    private static final double REFERENCE_IMPROVEMENT_RATIO = 0.7;

    /** A window with this effective sample size is a sufficient baseline for the drift detector. */
    private static final double SUFFICIENT_EFFECTIVE_SAMPLES = 800;

    private final LearnerView learner;
    private final GradientNormMonitor gradientMonitor;
    private final DriftDetector driftDetector;
    private final ReferenceModel driftReference;
    private final RegimeRecurrenceDetector recurrenceDetector;
    private final DivergenceDetector divergenceDetector;
    private final int thinningFactor;
    private final Winsorizer influences = new Winsorizer();
    private final Loss loss;
    private final double[] liveGradient = new double[1];

    private TrainingStatus status = TrainingStatus.CONVERGING;
    private int featureCount;
    private long sampleCount;
    private long driftEventCount;
    private long lastDriftSampleCount;
    private double stepSizeSum;
    private double minGradientBound = Double.NaN;

    /** Mean squared norm of a sample's gradient at {@code driftReference}; NaN while that is unset. */
    private double driftNoise = Double.NaN;

    private double driftSquaredOutputGradient;
    private long driftReferenceAge;

    /** The thinning factor for which the drift detector is calibrated. */
    private int driftThinningFactor;

    /**
     * @param hasSingleOutput whether the model will always have exactly one output
     * @param discount the discount factor of a value or control task; otherwise 0
     * @param gradientMapping null unless the weights are constrained or penalised
     */
    public Diagnostics(
            LearnerView learner,
            Model model,
            Loss loss,
            boolean hasSingleOutput,
            double discount,
            @Nullable GradientMapping gradientMapping) {
        this.learner = learner;
        this.loss = loss;
        boolean isLinear = model.isLinear();
        gradientMonitor = new GradientNormMonitor(model, loss, isLinear && hasSingleOutput, gradientMapping);
        driftDetector = new DriftDetector(isLinear && hasSingleOutput);
        driftReference = new ReferenceModel(model, loss);
        recurrenceDetector = new RegimeRecurrenceDetector(model, loss, isLinear && hasSingleOutput);
        divergenceDetector =
                new DivergenceDetector(loss, discount, gradientMapping == null || gradientMapping.isZeroFeasible());
        thinningFactor = isLinear ? 1 : MLP_THINNING_FACTOR;
        driftThinningFactor = thinningFactor;
    }

    /** Grows the reference models to {@code newFeatureCount} features. */
    public void ensureFeatureCapacity(int newFeatureCount) {
        if (newFeatureCount > featureCount) {
            featureCount = newFeatureCount;
            gradientMonitor.reference.ensureFeatureCapacity(featureCount);
            driftReference.ensureFeatureCapacity(featureCount);
            if (recurrenceDetector.isActive()) {
                recurrenceDetector.reference.ensureFeatureCapacity(featureCount);
            }
        }
    }

    /** Adjusts the reference models for a feature rescaled as {@code old = factor * new + shift * constant}. */
    public void rescaleFeature(int featureIndex, double factor, int constantIndex, double shift) {
        gradientMonitor.reference.rescaleFeature(featureIndex, factor, constantIndex, shift);
        driftReference.rescaleFeature(featureIndex, factor, constantIndex, shift);
        if (recurrenceDetector.isActive()) {
            recurrenceDetector.reference.rescaleFeature(featureIndex, factor, constantIndex, shift);
        }
    }

    /** Observes a sample after the learner's prediction and before its update. */
    public void observe(GradientSample sample) {
        sampleCount++;
        boolean isInitialPhase = sampleCount <= INITIAL_SAMPLE_COUNT;
        boolean checkLoss =
                isInitialPhase || (sampleCount - INITIAL_SAMPLE_COUNT) % LOSS_CHECK_STRIDE == LOSS_CHECK_STRIDE / 2 + 1;
        boundInfluence(sample);
        divergenceDetector.checkOutputs(sample, learner.getOutputs());
        if (checkLoss) {
            stepSizeSum += (isInitialPhase ? 1 : LOSS_CHECK_STRIDE) * learner.getStepSize();
            assessLoss(sample);
        }
        if (divergenceDetector.isDiverged()) {
            status = TrainingStatus.DIVERGED;
        } else if (status == TrainingStatus.DIVERGED) {
            recurrenceDetector.stop();
            restart(TrainingStatus.CONVERGING);
        } else if (recurrenceDetector.isActive() && detectRecurrence(sample)) {
            restart(TrainingStatus.CONVERGING);
            gradientMonitor.registerCycle(recurrenceDetector.getCycleLength());
        } else if (!Double.isNaN(driftNoise) && detectDrift(sample)) {
            driftEventCount++;
            lastDriftSampleCount = sampleCount;
            recurrenceDetector.start(driftReference, driftDetector.getDriftEvent());
            restart(TrainingStatus.DRIFTING);
        } else if (gradientMonitor.observe(sample, learner, checkLoss)) {
            assessWindow();
        }
    }

    /**
     * Reduces the weight of an outlier, so that it neither triggers a drift event nor raises the tolerance. Only a regression
     * has unbounded output gradients; rewards are bounded by the task.
     */
    private void boundInfluence(GradientSample sample) {
        double influence = sample.weight;
        if (!sample.isTransition && loss.getLink() == Link.IDENTITY) {
            loss.computeGradients(learner.getOutputs(), 0, 1, sample.target, liveGradient);
            influence *= Math.abs(liveGradient[0]);
        }
        sample.weight *= influences.addAndComputeFactor(influence);
    }

    /** Must be called after the learner's update. Returns whether the current sample triggered a drift event. */
    public boolean completeStep() {
        if (status != TrainingStatus.DIVERGED) {
            gradientMonitor.completeStep(learner);
        }
        return lastDriftSampleCount == sampleCount;
    }

    /**
     * Updates the divergence test. The averaged model stays diverged long after the live model has recovered, so both
     * must pass before publishing resumes.
     */
    private void assessLoss(GradientSample sample) {
        if (divergenceDetector.hasNonFiniteOutput()) {
            return;
        }
        double[] outputs = learner.getOutputs();
        double score = divergenceDetector.computeDivergenceScore(sample, outputs);
        boolean wasDiverged = divergenceDetector.isDiverged();
        if (wasDiverged) {
            gradientMonitor.reference.evaluate(sample, outputs.length);
            score = Math.max(
                    score, divergenceDetector.computeDivergenceScore(sample, gradientMonitor.reference.getOutputs()));
        }
        boolean windowEnded = divergenceDetector.recordScore(sample, outputs.length, score);
        if (divergenceDetector.isDiverged() && (windowEnded || !wasDiverged)) {
            gradientMonitor.reference.setWeights(learner.copyServedWeights());
        }
    }

    private boolean detectDrift(GradientSample sample) {
        if (evaluateIfSampled(driftReference, sample, driftThinningFactor)) {
            driftDetector.add(driftReference);
        }
        return driftDetector.advance();
    }

    private boolean detectRecurrence(GradientSample sample) {
        if (evaluateIfSampled(recurrenceDetector.reference, sample, thinningFactor)) {
            recurrenceDetector.add();
        }
        return recurrenceDetector.advance();
    }

    /** Evaluates the gradient at {@code reference} and returns true, unless thinning by {@code factor} skips this sample. */
    private boolean evaluateIfSampled(ReferenceModel reference, GradientSample sample, int factor) {
        if (factor > 1 && Math.abs(CounterBasedRandom.sampleUniform(0, sampleCount, 0)) * factor >= 1) {
            return false;
        }
        double weight = sample.weight;
        sample.weight *= factor;
        reference.evaluate(sample, learner.getOutputs().length);
        sample.weight = weight;
        return true;
    }

    private void restart(TrainingStatus newStatus) {
        status = newStatus;
        gradientMonitor.restart();
        driftNoise = minGradientBound = Double.NaN;
    }

    private void assessWindow() {
        GradientNorm gradientNorm = gradientMonitor.getGradientNorm();
        if (gradientMonitor.isWindowReliable()) {
            minGradientBound =
                    minGradientBound < gradientNorm.getUpperBound() ? minGradientBound : gradientNorm.getUpperBound();
            boolean isFeatureUnused = gradientMonitor.isFeatureUnused();
            if ((gradientNorm.isWithinTolerance() && !isFeatureUnused) || gradientMonitor.isExactFit()) {
                status = TrainingStatus.CONVERGED;
            } else if (isFeatureUnused
                    || gradientNorm.getTolerance() == 0
                    || gradientNorm.isClearlyAboveTolerance()
                    || status == TrainingStatus.DRIFTING) {
                status = TrainingStatus.CONVERGING;
            }
        }
        if (gradientMonitor.getWindow().getSampleCount() >= MIN_DRIFT_WINDOW_SIZE) {
            calibrateDriftDetector(gradientNorm.meanSampleSquaredNorm());
        }
    }

    private void calibrateDriftDetector(double noise) {
        double squaredOutputGradient = gradientMonitor.getWindow().getSquaredOutputGradient();
        double autocorrelationTime = gradientMonitor.getAutocorrelationTime().samples();
        // The reference model's error times slowly varying features resembles drift, so replace a stale reference model
        // unless the new one is much worse.
        boolean isStale = gradientMonitor.getSampleCount() >= 2 * driftReferenceAge
                && gradientMonitor.getWindow().getSampleCount() >= SUFFICIENT_EFFECTIVE_SAMPLES * autocorrelationTime;
        boolean shouldReplace = squaredOutputGradient
                < (isStale
                        ? driftSquaredOutputGradient / REFERENCE_IMPROVEMENT_RATIO
                        : driftSquaredOutputGradient * REFERENCE_IMPROVEMENT_RATIO);
        if (Double.isNaN(driftNoise) || (shouldReplace && !driftDetector.isInWarningZone())) {
            driftReferenceAge = gradientMonitor.getSampleCount();
            driftReference.copyFrom(gradientMonitor.reference);
            driftDetector.restart(gradientMonitor.getWindow().getBlocks());
            driftNoise = noise;
            driftSquaredOutputGradient = squaredOutputGradient;
        }
        // Use min(driftNoise, noise), so that an outlier or the drift cannot raise the detection threshold.
        double minNoise = Math.min(driftNoise, noise);
        boolean isStationary = gradientMonitor.getSampleCount() >= MIN_STATIONARY_SAMPLES;
        driftThinningFactor = Math.max(thinningFactor, isStationary ? STATIONARY_THINNING_FACTOR : 1);
        driftDetector.calibrate(
                gradientMonitor.getBlockSize(),
                ((autocorrelationTime > 1 ? autocorrelationTime : 1) + driftThinningFactor - 1) * minNoise,
                minNoise / gradientMonitor.getWindow().getMeanEntryCount());
    }

    public TrainingStatus getStatus() {
        return status;
    }

    public double getStepSizeSum() {
        return stepSizeSum;
    }

    public ConvergenceStatistics getConvergenceStatistics() {
        return new ConvergenceStatistics(
                status,
                "",
                sampleCount,
                driftEventCount,
                lastDriftSampleCount,
                gradientMonitor.getAutocorrelationTime().clampToOneSample(),
                gradientMonitor.getGradientNorm(),
                minGradientBound,
                stepSizeSum);
    }

    @Override
    public int getStateVersion() {
        return 2;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        serializer.readOrWriteSection("gradient-norm", gradientMonitor);
        serializer.readOrWriteSection("drift", driftDetector);
        serializer.readOrWriteSection("drift-reference", driftReference);
        serializer.readOrWriteSection("recurrence", recurrenceDetector);
        serializer.readOrWriteSection("divergence", divergenceDetector);
        status = serializer.readOrWrite(status, List.of(TrainingStatus.values()));
        featureCount = serializer.readOrWrite(featureCount);
        sampleCount = serializer.readOrWrite(sampleCount);
        driftEventCount = serializer.readOrWrite(driftEventCount);
        lastDriftSampleCount = serializer.readOrWrite(lastDriftSampleCount);
        stepSizeSum = serializer.readOrWrite(stepSizeSum);
        minGradientBound = serializer.readOrWrite(minGradientBound);
        driftNoise = serializer.readOrWrite(driftNoise);
        driftSquaredOutputGradient = serializer.readOrWrite(driftSquaredOutputGradient);
        driftReferenceAge = serializer.readOrWrite(driftReferenceAge);
        if (serializer.getSectionVersion() >= 2) {
            serializer.readOrWriteSection("influences", influences);
            driftThinningFactor = serializer.readOrWrite(driftThinningFactor);
        }
    }
}

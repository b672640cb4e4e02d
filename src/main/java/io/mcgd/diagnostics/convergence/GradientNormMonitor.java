package io.mcgd.diagnostics.convergence;

import io.mcgd.diagnostics.gradient.GradientSample;
import io.mcgd.diagnostics.gradient.LearnerView;
import io.mcgd.diagnostics.gradient.ReferenceModel;
import io.mcgd.model.Model;
import io.mcgd.objective.Link;
import io.mcgd.objective.Loss;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Periodically measures the served model's gradient norm: freezes the model, evaluates gradients at it for one window,
 * then pauses. Windows double in length until their blocks are long enough for the stream's autocorrelation time.
 */
public final class GradientNormMonitor implements Checkpointed {
    private static final int INITIAL_DELAY_SAMPLES = 64;
    private static final int MIN_BLOCK_SIZE = 128;
    private static final int MAX_BLOCK_SIZE = 1 << 16;
    private static final int MIN_CONTINUOUS_MEASUREMENT_SAMPLES = 1 << 17;

    /**
     * After this many samples, measurement pauses between windows even if the autocorrelation time is still a lower
     * bound.
     */
    private static final int MAX_CONTINUOUS_MEASUREMENT_SAMPLES = 1 << 21;

    private static final int MAX_PAUSE_WINDOWS = 15;
    private static final int MIN_CYCLE_COUNT = 128;

    /**
     * If squared gradients shrink by this factor in one window, the earlier ones came from a poor initial model or an
     * outlier.
     */
    private static final double GRADIENT_DROP_RESET_RATIO = 30;

    /** The cycle has ended if a window's autocorrelation time is shorter than the stream's by this factor. */
    private static final double CYCLE_END_RATIO = 6;

    /**
     * A model whose loss is below this fraction of the constant predictor's has converged, even though its gradient is
     * large relative to the small noise.
     */
    private static final double EXACT_FIT_LOSS_RATIO = 1e-4;

    public final ReferenceModel reference;

    private final Loss loss;
    private final GradientWindow window;
    private final AutocorrelationTimeEstimator timeEstimator = new AutocorrelationTimeEstimator();
    private final ResidualCorrelation residualCorrelation = new ResidualCorrelation();
    private final boolean testsCorrelation;
    private double[] constantOutputs = new double[0];
    private long sampleCount;
    private long remainingPauseSamples = INITIAL_DELAY_SAMPLES;
    private int blockSize = MIN_BLOCK_SIZE;

    /** Approximate number of samples between returns to the same regime; 0 unless recurrence was detected. */
    private int cycleLength;

    private AutocorrelationTime lastTime = AutocorrelationTime.UNKNOWN;
    private GradientNorm gradientNorm = GradientNorm.UNKNOWN;
    private double meanTarget;
    private long targetCount;
    private double referenceLoss;
    private double constantLoss;

    public GradientNormMonitor(
            Model model, Loss loss, boolean isScalarLinear, @Nullable GradientMapping gradientMapping) {
        this.loss = loss;
        reference = new ReferenceModel(model, loss);
        window = new GradientWindow(isScalarLinear, gradientMapping);
        testsCorrelation = isScalarLinear && gradientMapping == null;
    }

    /** Restarts measurement after the stream has changed. The last estimates remain until new ones are available. */
    public void restart() {
        lastTime = getAutocorrelationTime();
        timeEstimator.clear();
        sampleCount = 0;
        remainingPauseSamples = INITIAL_DELAY_SAMPLES;
        blockSize = Math.max(MIN_BLOCK_SIZE, cycleLength);
    }

    /**
     * Raises the block size for a stream that returns to a regime about every {@code observedCycleLength} samples.
     * Shorter blocks would miss that correlation, as would the estimate that sets their size, because each reference
     * model fits the regime in which it was frozen.
     */
    public void registerCycle(long observedCycleLength) {
        cycleLength =
                (int) Math.min(MAX_BLOCK_SIZE, Math.max(2L * cycleLength, Long.highestOneBit(2 * observedCycleLength)));
        blockSize = Math.max(blockSize, cycleLength);
    }

    /**
     * Returns whether {@code sample} completed a window.
     *
     * @param checkLoss whether to compute the sample's loss as well
     */
    public boolean observe(GradientSample sample, LearnerView learner, boolean checkLoss) {
        sampleCount++;
        if (remainingPauseSamples > 0) {
            return false;
        }
        reference.evaluate(sample, learner.getOutputs().length);
        timeEstimator.add(sample.key, reference);
        if (testsCorrelation && !sample.isTransition) {
            residualCorrelation.add(
                    reference.getGradient().getInput(0), reference.getGradient().getOutputGradient(0)[0], checkLoss);
        }
        if (checkLoss) {
            accumulateLosses(sample);
        }
        if (!window.add(reference)) {
            return false;
        }
        endWindow();
        return true;
    }

    private void accumulateLosses(GradientSample sample) {
        referenceLoss += reference.computeLoss(sample);
        if (sample.isTransition) {
            constantLoss += sample.target * sample.target / 2;
            return;
        }

        if (constantOutputs.length != reference.getOutputs().length) {
            constantOutputs = new double[reference.getOutputs().length];
        }
        meanTarget += (sample.target - meanTarget) / (double) ++targetCount;
        constantOutputs[0] = loss.getLink() == Link.IDENTITY ? meanTarget : 0;
        constantLoss += loss.computeLoss(constantOutputs, 0, constantOutputs.length, sample.target);
    }

    private void endWindow() {
        double previousSquaredNorm = gradientNorm.meanSampleSquaredNorm();
        gradientNorm = window.computeGradientNorm(reference);
        lastTime = getAutocorrelationTime();
        boolean cycleEnded = cycleLength > 0
                && window.getBlockSize() >= cycleLength
                && window.estimateAutocorrelationTime() * CYCLE_END_RATIO < lastTime.samples();
        if (cycleEnded) {
            cycleLength = 0;
            timeEstimator.clear();
        }
        double requiredBlockSize =
                Math.min(MAX_BLOCK_SIZE / 2.0, Math.max(cycleLength / 2.0, timeEstimator.computeMinBlockSize()));
        blockSize = Math.max(MIN_BLOCK_SIZE, Integer.highestOneBit((int) (2 * requiredBlockSize)));
        boolean gradientDropped =
                gradientNorm.meanSampleSquaredNorm() * GRADIENT_DROP_RESET_RATIO < previousSquaredNorm;
        if (gradientDropped) {
            timeEstimator.clear();
        }
        boolean shouldPause = sampleCount
                >= (lastTime.isLowerBound() || gradientDropped
                        ? MAX_CONTINUOUS_MEASUREMENT_SAMPLES
                        : MIN_CONTINUOUS_MEASUREMENT_SAMPLES);
        long pauseLength =
                shouldPause ? Math.min(sampleCount / 4, (long) MAX_PAUSE_WINDOWS * window.getSampleCount()) : 0;
        // The cost of freezing a model is proportional to its weight count, unlike the cost of a sparse sample.
        remainingPauseSamples = 1
                + Math.max(
                        pauseLength, Math.min(sampleCount, reference.getWeightCount() / 4) - window.getSampleCount());
    }

    /**
     * Must be called after the learner's update, so that a new reference model is trained on the current sample and on
     * none that it is evaluated on.
     */
    public void completeStep(LearnerView learner) {
        if (remainingPauseSamples > 0 && --remainingPauseSamples == 0) {
            reference.setWeights(learner.copyServedWeights());
            window.begin((int) Math.min(blockSize, sampleCount / GradientWindow.BLOCK_COUNT));
            referenceLoss = constantLoss = meanTarget = 0;
            targetCount = 0;
            residualCorrelation.clear();
        }
    }

    /** Whether the blocks of the window just completed were long enough for a reliable estimate. */
    public boolean isWindowReliable() {
        return window.getBlockSize() >= Math.max(MIN_BLOCK_SIZE, blockSize / 2);
    }

    /** Returns false if all targets are 0, which the untrained model fits too. */
    public boolean isExactFit() {
        return referenceLoss < EXACT_FIT_LOSS_RATIO * constantLoss || (referenceLoss == 0 && meanTarget != 0);
    }

    /** Whether the window just completed shows that the model does not use a feature that explains its errors. */
    public boolean isFeatureUnused() {
        return residualCorrelation.isSignificant();
    }

    public GradientWindow getWindow() {
        return window;
    }

    /** Returns the number of samples since construction or the last {@link #restart}. */
    public long getSampleCount() {
        return sampleCount;
    }

    public int getBlockSize() {
        return blockSize;
    }

    public GradientNorm getGradientNorm() {
        return gradientNorm;
    }

    public AutocorrelationTime getAutocorrelationTime() {
        AutocorrelationTime time = timeEstimator.estimateTime().isKnown() ? timeEstimator.estimateTime() : lastTime;
        return sampleCount < (long) MIN_CYCLE_COUNT * cycleLength
                ? new AutocorrelationTime(time.samples(), true)
                : time;
    }

    @Override
    public int getStateVersion() {
        return 2;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        reference.serialize(serializer);
        window.serialize(serializer);
        timeEstimator.serialize(serializer);
        sampleCount = serializer.readOrWrite(sampleCount);
        remainingPauseSamples = serializer.readOrWrite(remainingPauseSamples);
        blockSize = serializer.readOrWrite(blockSize);
        cycleLength = serializer.readOrWrite(cycleLength);
        lastTime = lastTime.serialize(serializer);
        gradientNorm = gradientNorm.serialize(serializer);
        meanTarget = serializer.readOrWrite(meanTarget);
        targetCount = serializer.readOrWrite(targetCount);
        referenceLoss = serializer.readOrWrite(referenceLoss);
        constantLoss = serializer.readOrWrite(constantLoss);
        if (serializer.getSectionVersion() >= 2) {
            serializer.readOrWriteSection("residual-correlation", residualCorrelation);
        }
    }
}

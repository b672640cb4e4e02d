package io.mcgd.optim.ensemble;

import io.mcgd.math.DecayingMean;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;

/**
 * Decides which ensemble updates run on each sample. Long after the last drift, stacking is updated on a subsample
 * only. If the other experts then do not reduce the loss of the two converging ones, they are paused, and run in short
 * bursts that test whether that still holds.
 */
final class ExpertUpdateScheduler implements Checkpointed {
    /** The number of samples without drift after which the stream is treated as stationary. */
    private static final long MIN_STATIONARY_SAMPLES = 200_000;

    // Primes, to avoid aliasing with a daily cycle.
    private static final int SAMPLING_STRIDE = 11;
    private static final int BURST_INTERVAL = 701;

    private static final int BURST_LENGTH = 64;

    /** The relative loss reduction that the full ensemble must achieve for all experts to stay active. */
    private static final double MIN_LOSS_REDUCTION = 0.002;

    private final DecayingMean meanStackedLoss = new DecayingMean();
    private final DecayingMean meanAverageExpertLoss = new DecayingMean();
    private final DecayingMean meanNewtonExpertLoss = new DecayingMean();
    private boolean paused;

    /** Samples since the start or the last drift. */
    private long samplesSinceDrift;

    long getSamplesSinceDrift() {
        return samplesSinceDrift;
    }

    void advance() {
        if (++samplesSinceDrift % BURST_INTERVAL == BURST_LENGTH && samplesSinceDrift > MIN_STATIONARY_SAMPLES) {
            paused = meanStackedLoss.get()
                    >= (1 - MIN_LOSS_REDUCTION) * Math.min(meanAverageExpertLoss.get(), meanNewtonExpertLoss.get());
        }
    }

    /** Returns whether every expert is updated on the current sample. */
    boolean shouldUpdateAllExperts() {
        return !paused || samplesSinceDrift % BURST_INTERVAL < BURST_LENGTH;
    }

    /** Returns whether the stacking regressors are updated on the current sample. */
    boolean shouldUpdateStacking() {
        return samplesSinceDrift <= MIN_STATIONARY_SAMPLES || shouldRecordLosses();
    }

    /** Returns whether the current sample's losses should be passed to {@link #recordLosses}. */
    boolean shouldRecordLosses() {
        return paused ? shouldUpdateAllExperts() : samplesSinceDrift % SAMPLING_STRIDE == 0;
    }

    /** Records the loss of the live stacked prediction and the losses of the two converging experts. */
    void recordLosses(double stackedLoss, double averageExpertLoss, double newtonExpertLoss) {
        meanStackedLoss.add(stackedLoss);
        meanAverageExpertLoss.add(averageExpertLoss);
        meanNewtonExpertLoss.add(newtonExpertLoss);
    }

    void restart() {
        samplesSinceDrift = 0;
        paused = false;
        meanStackedLoss.clear();
        meanAverageExpertLoss.clear();
        meanNewtonExpertLoss.clear();
    }

    /** Counts the samples that a warm-start model was trained on. */
    void initializeFromPrior(long priorSampleCount) {
        samplesSinceDrift = priorSampleCount;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        meanStackedLoss.serialize(serializer);
        meanAverageExpertLoss.serialize(serializer);
        meanNewtonExpertLoss.serialize(serializer);
        paused = serializer.readOrWrite(paused);
        samplesSinceDrift = serializer.readOrWrite(samplesSinceDrift);
    }
}

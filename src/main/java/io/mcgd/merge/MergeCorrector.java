package io.mcgd.merge;

import io.mcgd.config.MemoryBudget;
import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Sample;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import io.mcgd.state.StoredState;
import io.mcgd.task.TrainingListener;
import io.mcgd.train.Trainer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Corrects the parameter average of several learners. Each learner fits its own partition, so when partitions differ,
 * their average is not the model of the pooled data. This class trains a central model, round by round, on the
 * interleaved output of their {@link PrioritySampler}s, and interpolates the average towards it with the weight that an
 * {@link InterpolationWeightSelector} selects.
 *
 * <p>Pending samples are trained on immediately, so that nothing stalls. If they extend the round, the state is
 * restored from {@code stateAtRoundStart} and the round is retrained, so that late partitions are not mistaken for a
 * drift.
 */
final class MergeCorrector implements Checkpointed {

    private final TrainingConfig config;
    private final MemoryBudget budget;
    private final Optional<Snapshot> initialSnapshot;

    /** Evaluates on samples that neither model has been trained on. It is unbiased, but lags by one round. */
    private final InterpolationWeightSelector heldOutSelector;

    /** Evaluates against the latest average, which has the advantage of having been trained on the samples. */
    private final InterpolationWeightSelector latestAverageSelector;

    private final MergeRoundTracker roundTracker;
    private @Nullable Trainer trainer;

    // Each has capacity for two sample sets per partition. They are not serialized, because the learners have already
    // trained on these samples.
    private final PrioritySampler pendingSamples = new PrioritySampler(-1, 2);
    private final PrioritySampler roundSamples = new PrioritySampler(-2, 2);

    private StoredState stateAtRoundStart = StoredState.of(List.of());
    private @Nullable ServedModel averageAtRoundStart;
    private @Nullable ServedModel previousAverage;

    MergeCorrector(
            TrainingConfig jobConfig, Optional<Snapshot> initialSnapshot, int partitionCount, MemoryBudget budget) {
        this.budget = budget;
        // Sampled records already contain their lag features and, for a forecast, the later label.
        config = jobConfig.withOverrides(Map.of(Options.LAGS, "0", Options.AHEAD, "0"));
        this.initialSnapshot = initialSnapshot;
        heldOutSelector = new InterpolationWeightSelector(config, budget);
        latestAverageSelector = new InterpolationWeightSelector(config, budget);
        roundTracker = new MergeRoundTracker(partitionCount);
    }

    /**
     * Adds the sampled records of {@code partition}. {@code average} is the parameter average before the model that
     * accompanies them is merged.
     */
    void addSamples(int partition, byte[] encodedSamples, @Nullable ServedModel average) {
        if (average != null && roundTracker.hasPendingSamples(partition)) {
            trainOnPendingSamples(average);
        }
        roundTracker.addPendingSamples(partition, pendingSamples.mergeEncoded(partition, encodedSamples));
    }

    /** Trains on all pending samples, which {@code average} already reflects. */
    void trainOnPendingSamples(ServedModel average) {
        if (pendingSamples.isEmpty()) {
            return;
        }
        if (roundTracker.assignPendingSamplesToRound()) {
            roundSamples.clear();
            stateAtRoundStart = StateSerializer.save(this::serializeTrainingState);
            averageAtRoundStart = previousAverage;
        } else {
            StateSerializer.load(stateAtRoundStart, this::serializeTrainingState);
        }
        pendingSamples.moveTo(roundSamples);
        previousAverage = average;
        List<Sample> samples = roundSamples.getInterleavedSamples();
        evaluateAndTrain(samples, average);
        if (getInterpolationWeight() > 0
                && latestAverageSelector.isIncumbentBetterOnRecentSamples(average, correctAverage(average), samples)) {
            reset();
        }
    }

    /** Discards the central model. The partition learners see far more samples, so they recover from a drift sooner. */
    private void reset() {
        trainer = null;
        heldOutSelector.reset();
        latestAverageSelector.reset();
        roundTracker.discardRound();
    }

    private Trainer createTrainer() {
        Trainer newTrainer = new Trainer(config);
        newTrainer.getModel().configureForTopic(budget, true);
        return newTrainer;
    }

    private void evaluateAndTrain(List<Sample> samples, ServedModel average) {
        if (trainer == null) {
            trainer = createTrainer();
            initialSnapshot.ifPresent(trainer::initializeFrom);
        }
        Trainer centralTrainer = trainer;
        double meanWeight = samples.stream().mapToDouble(it -> it.weight).sum() / samples.size();
        samples.forEach(sample -> sample.weight /= meanWeight);

        if (averageAtRoundStart != null) {
            evaluateOnHeldOutSamples(centralTrainer, averageAtRoundStart, samples);
        }
        List<Sample> secondHalf = samples.subList(samples.size() / 2, samples.size());
        samples.subList(0, samples.size() / 2)
                .forEach(sample -> centralTrainer.processSample(sample, TrainingListener.NONE));
        centralTrainer
                .buildServedModel()
                .ifPresent(model -> latestAverageSelector.evaluateCandidate(average, model, secondHalf));
        secondHalf.forEach(sample -> centralTrainer.processSample(sample, TrainingListener.NONE));
    }

    private void evaluateOnHeldOutSamples(Trainer centralTrainer, ServedModel average, List<Sample> samples) {
        centralTrainer.buildServedModel().ifPresent(model -> {
            heldOutSelector.evaluateCandidate(average, model, samples);
            // If an interpolation outperforms both models, the average has information that the sampled records lack,
            // such as rare tokens.
            if (getInterpolationWeight() > 0 && getInterpolationWeight() < 1) {
                MergedModelApplier.apply(
                        centralTrainer,
                        model,
                        heldOutSelector.interpolateModels(average, model, getInterpolationWeight()));
            }
        });
    }

    private double getInterpolationWeight() {
        return Math.max(heldOutSelector.selectWeight(), latestAverageSelector.selectWeight());
    }

    ServedModel correctAverage(ServedModel average) {
        double weight = getInterpolationWeight();
        return trainer == null || weight == 0
                ? average
                : trainer.buildServedModel()
                        .map(centralModel -> heldOutSelector.interpolateModels(average, centralModel, weight))
                        .orElse(average);
    }

    @Override
    public void serialize(StateSerializer serializer) {
        serializer.readOrWriteSection("rounds", roundTracker);
        serializeTrainingState(serializer);
    }

    private void serializeTrainingState(StateSerializer serializer) {
        serializer.readOrWriteSection("held-out-selector", heldOutSelector);
        serializer.readOrWriteSection("latest-average-selector", latestAverageSelector);
        boolean hasTrainer = serializer.readOrWrite(trainer != null);
        if (serializer.isLoading()) {
            trainer = hasTrainer ? createTrainer() : null;
        }
        if (trainer != null) {
            serializer.readOrWriteSection("correction-trainer", trainer);
        }
    }
}

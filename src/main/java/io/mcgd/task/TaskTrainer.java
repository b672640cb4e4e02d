package io.mcgd.task;

import io.mcgd.data.Rejection;
import io.mcgd.data.Sample;
import io.mcgd.evaluation.EpisodeStatistics;
import io.mcgd.state.Checkpointed;
import org.jspecify.annotations.Nullable;

/** The task-specific strategy that validates a sample, scores it and updates a {@link TrainableModel}. */
public interface TaskTrainer extends Checkpointed {
    TrainableModel getModel();

    /** Returns the reason why a successfully decoded sample cannot be used, or null if it is valid. */
    default @Nullable Rejection validateSample(Sample sample) {
        return null;
    }

    /** Processes {@code sample}, and counts it in the {@link PrequentialEvaluator} as trained or unlabelled. */
    void trainOnSample(Sample sample, TrainingListener listener);

    /** Called for each rejected sample. Only the key of {@code rejectedSample} is meaningful. */
    default void onSampleRejected(Sample rejectedSample) {}

    /** Called when the distribution of the samples has changed, after the optimizer has been notified. */
    default void onDrift() {}

    /** Returns the number of times that a key's state was evicted to admit another key. */
    default long getEvictionCount() {
        return 0;
    }

    default EpisodeStatistics getEpisodeStatistics() {
        return EpisodeStatistics.NONE;
    }
}

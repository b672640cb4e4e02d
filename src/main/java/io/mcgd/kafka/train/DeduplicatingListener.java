package io.mcgd.kafka.train;

import io.mcgd.data.Rejection;
import io.mcgd.data.Sample;
import io.mcgd.evaluation.TrainingStatistics;
import io.mcgd.scoring.Prediction;
import io.mcgd.task.TrainingListener;

/**
 * Notifies a listener once for each sample of one partition, although a learner reprocesses samples after a rollback.
 */
final class DeduplicatingListener implements TrainingListener {
    private final TrainingListener delegate;

    /** Counts over the partition's lifetime: the learner's current counts, and their high watermarks. */
    private long trainedCount;

    private long rejectedCount;
    private long maxTrainedCount;
    private long maxRejectedCount;

    DeduplicatingListener(TrainingListener delegate) {
        this.delegate = delegate;
    }

    /** Sets the current counts from {@code statistics}; the next samples follow those that it counts. */
    DeduplicatingListener resumeFrom(TrainingStatistics statistics) {
        trainedCount = statistics.trainedCount();
        rejectedCount = statistics.getRejectedCount();
        return this;
    }

    @Override
    public void onPredicted(Sample sample, Prediction live, Prediction served) {
        if (++trainedCount > maxTrainedCount) {
            maxTrainedCount = trainedCount;
            delegate.onPredicted(sample, live, served);
        }
    }

    @Override
    public void onRejected(Rejection rejection) {
        if (++rejectedCount > maxRejectedCount) {
            maxRejectedCount = rejectedCount;
            delegate.onRejected(rejection);
        }
    }
}

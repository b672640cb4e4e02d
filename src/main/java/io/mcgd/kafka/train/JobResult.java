package io.mcgd.kafka.train;

import io.mcgd.evaluation.TrainingStatistics;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.train.Trainer;
import java.util.List;
import java.util.Optional;

/**
 * The committed state of a job at the end of a run.
 *
 * @param partitionResults one result for each input partition
 * @param snapshot the latest snapshot, if the job has published any
 */
public record JobResult(List<PartitionResult> partitionResults, Optional<Snapshot> snapshot) {
    /**
     * The result of one partition. It omits the trainer, because the trainers of all instances may not fit in one heap.
     */
    public record PartitionResult(TrainingStatistics statistics, boolean diverged, Optional<String> untrainedReason) {
        static PartitionResult of(Trainer trainer) {
            TrainingStatistics statistics = trainer.getStatistics();
            return new PartitionResult(
                    statistics,
                    statistics.trainedCount() > 0 && trainer.buildServedModel().isEmpty(),
                    trainer.getNoTrainingReason());
        }
    }

    public TrainingStatistics getStatistics() {
        return partitionResults.stream()
                .map(PartitionResult::statistics)
                .reduce(TrainingStatistics.EMPTY, TrainingStatistics::plus);
    }

    public boolean hasDiverged() {
        return partitionResults.stream().anyMatch(PartitionResult::diverged);
    }

    public Optional<String> getUntrainedReason() {
        return partitionResults.stream()
                .flatMap(it -> it.untrainedReason().stream())
                .findFirst();
    }
}

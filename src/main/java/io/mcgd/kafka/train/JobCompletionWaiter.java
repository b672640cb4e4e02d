package io.mcgd.kafka.train;

import io.mcgd.kafka.KafkaErrors;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * Waits until all instances of the job have committed the required offsets, and reads the result back from Kafka. It
 * runs concurrently with the training thread, which may have to take over the partitions of a failed instance in the
 * meantime.
 *
 * @param endOffsets the offset that each input partition must reach; a partition without an entry is read in its
 *     current state
 * @param waitForMerger whether the merger must also have consumed all updates
 */
record JobCompletionWaiter(JobStore store, Map<TopicPartition, Long> endOffsets, boolean waitForMerger)
        implements Callable<JobResult> {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);
    private static final Duration RETRY_BACKOFF = Duration.ofSeconds(1);

    @Override
    public JobResult call() {
        while (true) {
            try {
                return awaitResult();
            } catch (KafkaException e) {
                KafkaErrors.throwIfPermanent(e);
                // Throws InterruptException once this task has been cancelled.
                KafkaErrors.sleep(RETRY_BACKOFF);
            }
        }
    }

    private JobResult awaitResult() {
        JobTopics topics = store.topics();
        List<JobResult.PartitionResult> partitionResults = new ArrayList<>();
        for (TopicPartition input : topics.getInputPartitions()) {
            partitionResults.add(
                    JobResult.PartitionResult.of(awaitLearner(input).getTrainer()));
        }
        if (waitForMerger) {
            long endOffset = store.admin().fetchEndOffset(topics.getUpdatePartition());
            awaitCheckpoint(
                    topics.getUpdatePartition(),
                    checkpoint -> Optional.of(getNextOffset(checkpoint, topics.getUpdatePartition()))
                            .filter(next -> next >= endOffset && !isRepublishPending(checkpoint)));
        }
        return new JobResult(partitionResults, store.readLatestSnapshot().filter(store.job()::ownsSnapshot));
    }

    /**
     * Returns whether the merger has published a model that the snapshot topic no longer has, and will therefore
     * republish it.
     */
    private boolean isRepublishPending(Optional<Checkpoint> mergerCheckpoint) {
        return mergerCheckpoint.filter(it -> it.ownership().version() > 0).isPresent()
                && store.readLatestSnapshot().isEmpty();
    }

    private PartitionLearner awaitLearner(TopicPartition input) {
        Long endOffset = endOffsets.get(input);
        return awaitCheckpoint(
                input,
                checkpoint -> Optional.of(checkpoint)
                        .filter(it -> endOffset == null || (it.isPresent() && getNextOffset(it, input) >= endOffset))
                        .map(it -> store.createLearner(
                                input, it.map(Checkpoint::state).orElse(null)))
                        .filter(learner ->
                                endOffset == null || !learner.hasModelFor(PartitionProcessor.CommitTrigger.LAST)));
    }

    /** Applies {@code extractor} to each new checkpoint of {@code source} until it returns a value. */
    private <T> T awaitCheckpoint(TopicPartition source, Function<Optional<Checkpoint>, Optional<T>> extractor) {
        TopicPartition checkpointPartition = store.topics().getCheckpointPartition(source);
        while (true) {
            // The end offset may be between the parts of a checkpoint that is being written.
            long stableOffset = fetchStableOffset(checkpointPartition);
            Optional<T> result = extractor.apply(store.readCheckpoint(source, stableOffset));
            if (result.isPresent()) {
                return result.get();
            }
            do {
                KafkaErrors.sleep(POLL_INTERVAL);
            } while (fetchStableOffset(checkpointPartition) == stableOffset);
        }
    }

    private long fetchStableOffset(TopicPartition partition) {
        return store.admin().fetchLastStableOffsets(List.of(partition)).getOrDefault(partition, 0L);
    }

    private static long getNextOffset(Optional<Checkpoint> checkpoint, TopicPartition source) {
        return checkpoint.map(it -> it.getNextOffset(source).offset()).orElse(0L);
    }
}

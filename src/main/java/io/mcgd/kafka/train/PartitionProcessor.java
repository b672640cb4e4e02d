package io.mcgd.kafka.train;

import io.mcgd.snapshot.Snapshot;
import io.mcgd.state.StoredState;
import io.mcgd.train.Trainer;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/** The in-memory state that consumes the records of one source between commits. Confined to the training thread. */
sealed interface PartitionProcessor permits PartitionLearner, Merger {
    /** The reason for a commit. */
    enum CommitTrigger {
        /** The interval has passed. */
        INTERVAL,
        /** A backlog is being consumed in rounds, and other partitions are waiting for this commit. */
        ROUND,
        /** The buffered output has reached its size limit. */
        OVERFLOW,
        /** The run is ending, so all pending output must be committed. */
        LAST
    }

    /**
     * The contents of one transaction. It is never modified, so another thread may write it.
     *
     * @param sampledRecords the priority sample for the merger; empty if there is none
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
    record CommitPayload(
            StoredState state, Optional<Snapshot> model, byte[] sampledRecords, List<byte[]> deadLetters) {}

    /** The two ways in which a processor can complete a range of records. It uses one of them for each range. */
    interface Pipeline {
        /** Reports that the records before {@code nextOffset} are part of the processor's state. */
        void markApplied(OffsetAndMetadata nextOffset);

        /** Decodes {@code range} on other threads. Later, on this one, trains {@code learner} and marks it applied. */
        void submitForTraining(RecordRange range, PartitionLearner learner) throws InterruptedException;
    }

    /** Consumes the next records of the source, either immediately or through the decoder threads. */
    void processRecords(RecordRange range, Pipeline pipeline) throws InterruptedException;

    /** Reports that the records from {@code fromOffset} (inclusive) to {@code toOffset} (exclusive) were deleted unread. */
    default void recordGap(long fromOffset, long toOffset) {}

    /** Offers the latest snapshot that the job's merger has published. */
    default void offerMergedSnapshot(Snapshot snapshot) {}

    /** Returns whether the merger has yet to publish a snapshot that includes this processor's last model. */
    default boolean isAwaitingMerge() {
        return false;
    }

    /**
     * Returns whether the model or loss has become non-finite. The processor then stops committing; one that has diverged
     * with finite values may recover.
     */
    default boolean hasOverflowed() {
        return false;
    }

    /** Returns why the processor has no model to publish although it has received records. */
    default Optional<String> getNotReadyReason() {
        return Optional.empty();
    }

    /** Returns the trainer, if this processor trains on input records. */
    default Optional<Trainer> findTrainer() {
        return Optional.empty();
    }

    /**
     * Gives the publishing processor the latest snapshot on the topic. Unless that belongs to this job, the processor
     * immediately publishes the model that it has: the job's initial model, or one that the topic has lost.
     */
    void initializePublisher(Optional<Snapshot> latestSnapshot);

    /** Returns whether a commit with this {@code trigger} would include a new model. */
    boolean hasModelFor(CommitTrigger trigger);

    /** Returns whether the processor must receive no more records until {@link #prepareCommit} has been called. */
    boolean isFull();

    /**
     * Drains the uncommitted output into a payload; returns empty if the model is not finite. If the commit then fails,
     * the processor must be discarded.
     */
    Optional<CommitPayload> prepareCommit(CommitTrigger trigger, long nextOffset);
}

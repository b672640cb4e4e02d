package io.mcgd.kafka.train;

import io.mcgd.snapshot.Snapshot;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A processor with its offsets and its producer, from its restore to its first failure. Confined to the training thread.
 */
final class PartitionSession implements AutoCloseable {
    /** The result of a successful commit. */
    record CommitResult(long startNanos, Duration duration, long byteCount, Optional<Snapshot> model) {}

    private final TopicPartition source;
    private final PartitionProcessor processor;
    private final TransactionalCommitter committer;
    private final CommitRateLimiter rateLimiter;
    private final long firstOffset;

    /** Records that have been polled but not yet dispatched to the processor. */
    private @Nullable RecordRange buffered;

    /**
     * The offset after the records dispatched to the processor. {@code appliedOffset} follows those that it has
     * processed, and {@code submittedOffset} those last submitted for commit.
     */
    private OffsetAndMetadata dispatchedOffset;

    private OffsetAndMetadata appliedOffset;
    private long submittedOffset;
    private int rewindCount;
    private @Nullable Snapshot lastModel;

    PartitionSession(
            TopicPartition source,
            PartitionProcessor processor,
            TransactionalCommitter committer,
            TransactionalCommitter.RestoredState restoredState,
            CommitRateLimiter rateLimiter) {
        this.source = source;
        this.processor = processor;
        this.committer = committer;
        this.rateLimiter = rateLimiter;
        firstOffset = restoredState.nextOffset().offset();
        dispatchedOffset = restoredState.nextOffset();
        appliedOffset = restoredState.nextOffset();
        submittedOffset = restoredState.isCommitted() ? firstOffset : -1;
    }

    PartitionProcessor getProcessor() {
        return processor;
    }

    CommitRateLimiter getRateLimiter() {
        return rateLimiter;
    }

    long getFirstOffset() {
        return firstOffset;
    }

    long getPolledOffset() {
        return (buffered == null ? dispatchedOffset : buffered.nextOffset()).offset();
    }

    OffsetAndMetadata getDispatchedOffset() {
        return dispatchedOffset;
    }

    long getAppliedOffset() {
        return appliedOffset.offset();
    }

    /** The partition is paused while records are buffered, so this never overwrites any. */
    void bufferRecords(List<ConsumerRecord<byte[], ByteBuffer>> records, OffsetAndMetadata nextOffset) {
        buffered = new RecordRange(records, nextOffset);
    }

    /** Discards the buffered records if they exceed {@code maxBytes}, and returns whether it did. */
    boolean discardBufferOver(long maxBytes) {
        if (buffered == null || buffered.countBytes() <= maxBytes) {
            return false;
        }
        buffered = null;
        return true;
    }

    /** Discards the records that were polled but not applied. */
    void rewind() {
        buffered = null;
        dispatchedOffset = appliedOffset;
        rewindCount++;
    }

    /** Records that were dispatched before this count last changed must not be applied. */
    int getRewindCount() {
        return rewindCount;
    }

    boolean hasBufferedRecords() {
        return buffered != null;
    }

    /**
     * Removes and returns the buffered records before {@code offsetLimit}; returns null if the dispatched offset cannot
     * advance.
     */
    @Nullable
    RecordRange takeRecordsBefore(long offsetLimit) {
        RecordRange range = buffered;
        if (range == null || offsetLimit <= dispatchedOffset.offset()) {
            return null;
        }
        if (range.nextOffset().offset() <= offsetLimit) {
            buffered = null;
            dispatchedOffset = range.nextOffset();
            return range;
        }
        List<ConsumerRecord<byte[], ByteBuffer>> records = range.records();
        int recordCount = (int) records.stream()
                .takeWhile(record -> record.offset() < offsetLimit)
                .count();
        buffered = new RecordRange(records.subList(recordCount, records.size()), range.nextOffset());
        dispatchedOffset = new OffsetAndMetadata(
                offsetLimit,
                recordCount == 0
                        ? Optional.empty()
                        : records.get(recordCount - 1).leaderEpoch(),
                "");
        return new RecordRange(records.subList(0, recordCount), dispatchedOffset);
    }

    void setAppliedOffset(OffsetAndMetadata nextOffset) {
        appliedOffset = nextOffset;
    }

    boolean isDrained() {
        return appliedOffset.offset() == dispatchedOffset.offset();
    }

    /**
     * Returns whether the start offset is committed or being committed. It must be committed immediately: otherwise a
     * crash would move it, and hide records deleted by retention.
     */
    boolean isStartSubmitted() {
        return submittedOffset >= 0;
    }

    boolean hasUncommittedWork(PartitionProcessor.CommitTrigger trigger) {
        return appliedOffset.offset() != submittedOffset || processor.hasModelFor(trigger);
    }

    /** Returns the last model committed in this session. */
    Optional<Snapshot> getLastModel() {
        return Optional.ofNullable(lastModel);
    }

    /**
     * Captures the processor's state and returns the transaction that commits it, which another thread may run. Returns
     * empty if the model is not finite.
     */
    Optional<Callable<CommitResult>> prepareCommit(
            PartitionProcessor.CommitTrigger trigger, ConsumerGroupMetadata groupMetadata, long startNanos) {
        OffsetAndMetadata nextOffset = appliedOffset;
        PartitionProcessor.CommitPayload payload =
                processor.prepareCommit(trigger, nextOffset.offset()).orElse(null);
        if (payload == null) {
            return Optional.empty();
        }
        submittedOffset = nextOffset.offset();
        return Optional.of(() -> {
            long byteCount = committer.commit(payload, Map.of(source, nextOffset), groupMetadata);
            return new CommitResult(
                    startNanos, Duration.ofNanos(System.nanoTime() - startNanos), byteCount, payload.model());
        });
    }

    void recordCommit(CommitResult result) {
        rateLimiter.recordCommit(result.startNanos(), result.byteCount());
        lastModel = result.model().orElse(lastModel);
    }

    @Override
    public void close() {
        committer.close();
    }
}

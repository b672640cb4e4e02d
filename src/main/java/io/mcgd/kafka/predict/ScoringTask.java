package io.mcgd.kafka.predict;

import io.mcgd.data.Batch;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;

/**
 * The progress of one assigned input partition, from its restore until it is revoked or a commit fails. Large lags are
 * saved less often than the offset, so a restore replays the records in between without answering them again.
 */
final class ScoringTask {
    /** Limits the writes of lags to 1 MB/s. */
    private static final long NANOS_PER_LAG_BYTE = 1000;

    private final TopicPartition partition;
    private final PartitionPredictor predictor;
    private final ScoringCheckpointStore store;

    /** The first offset that has no answer. */
    private OffsetAndMetadata nextOffset;

    /** The first offset that the lags do not include. Less than {@code nextOffset} during a replay. */
    private long position;

    /** Initially true, so that a group that has offsets but no checkpoint gets one at once. */
    private boolean isOffsetDirty = true;

    private long savedLagsOffset;
    private long lagsDueNanos = System.nanoTime();

    ScoringTask(TopicPartition partition, PartitionPredictor predictor, ScoringCheckpointStore store, long nextOffset) {
        this.partition = partition;
        this.predictor = predictor;
        this.store = store;
        this.nextOffset = new OffsetAndMetadata(nextOffset);
        position = nextOffset;
    }

    /** Loads the saved lags, and returns the offset to read from. */
    long restoreLags(LongSupplier startOffsetSupplier) {
        if (predictor.getPredictor().hasLags()) {
            // Saved lags are ahead of the offset if an operator has reset the group.
            Optional<ScoringCheckpointStore.Lags> lags =
                    store.readLags(partition).filter(it -> it.nextOffset() <= nextOffset.offset());
            lags.ifPresent(it -> predictor.getPredictor().loadHistories(it.histories()));
            position = lags.map(ScoringCheckpointStore.Lags::nextOffset)
                    .orElseGet(() -> Math.min(nextOffset.offset(), startOffsetSupplier.getAsLong()));
        }
        savedLagsOffset = position;
        return position;
    }

    /**
     * Continues from the partition's {@code startOffset}, and returns whether that changes the next offset to answer.
     *
     * @param isTruncated whether the partition now ends before the position, so that its offsets refer to other records
     */
    boolean restartAt(long startOffset, boolean isTruncated) {
        position = startOffset;
        if (!isTruncated && startOffset <= nextOffset.offset()) {
            return false;
        }
        nextOffset = new OffsetAndMetadata(startOffset);
        isOffsetDirty = true;
        return true;
    }

    /** Passes the answers to {@code sink}, unless {@code record} is being replayed. */
    void predictRecord(ConsumerRecord<byte[], ByteBuffer> record, Batch batch, PartitionPredictor.Sink sink) {
        predictor.predictRecord(record, batch, record.offset() < nextOffset.offset() ? (_, _) -> {} : sink);
    }

    /** Reports that all records before {@code polledOffset} have been passed to {@link #predictRecord}. */
    void advanceTo(OffsetAndMetadata polledOffset) {
        position = polledOffset.offset();
        if (position > nextOffset.offset()) {
            nextOffset = polledOffset;
            isOffsetDirty = true;
        }
    }

    boolean needsCommit(boolean isLast) {
        return isOffsetDirty || areLagsDue(isLast);
    }

    private boolean areLagsDue(boolean isLast) {
        return predictor.getPredictor().hasLags()
                && position != savedLagsOffset
                && (isLast || System.nanoTime() - lagsDueNanos >= 0);
    }

    /** Writes the checkpoint in the open transaction of {@code producer}, and returns the group offset to commit. */
    OffsetAndMetadata writeCheckpoint(Producer<byte[], byte[]> producer, boolean isLast) {
        if (areLagsDue(isLast)) {
            byte[] histories = predictor.getPredictor().saveHistories();
            store.writeLags(producer, partition, new ScoringCheckpointStore.Lags(position, histories));
            savedLagsOffset = position;
            lagsDueNanos = System.nanoTime() + NANOS_PER_LAG_BYTE * histories.length;
        }
        store.writeNextOffset(producer, partition, nextOffset.offset());
        isOffsetDirty = false;
        return nextOffset;
    }
}

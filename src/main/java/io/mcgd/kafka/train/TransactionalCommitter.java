package io.mcgd.kafka.train;

import static io.mcgd.base.InputException.require;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.mcgd.config.SnapshotSizeEstimator;
import io.mcgd.kafka.KafkaClientFactory;
import io.mcgd.kafka.KafkaErrors;
import io.mcgd.scoring.SnapshotEncoder;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.state.StoredState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The single transactional producer of a source's results, which fences all earlier producers. After any failure it is
 * closed and replaced: a commit that timed out may have succeeded, and only the stored checkpoint shows whether it did.
 */
final class TransactionalCommitter implements AutoCloseable {
    /**
     * The state and offset from which a processor starts.
     *
     * @param gapStartOffset less than {@code nextOffset} if the records between the two were deleted unread
     * @param state null if the source has no checkpoint
     * @param latestSnapshot the last snapshot on the topic, if this source is the publisher
     * @param isCommitted whether the checkpoint and the group offset both equal {@code nextOffset}, and no snapshot is
     *     pending
     */
    record RestoredState(
            OffsetAndMetadata nextOffset,
            long gapStartOffset,
            @Nullable StoredState state,
            Optional<Snapshot> latestSnapshot,
            boolean isCommitted) {}

    /** Leaves room for a record's framing. */
    private static final int MAX_MODEL_BYTES = KafkaClientFactory.MAX_RECORD_BYTES - 4096;

    private final JobStore store;
    private final JobConfig job;
    private final JobTopics topics;
    private final TopicPartition source;
    private final Producer<byte[], byte[]> producer;
    private long sequence;
    private PublisherOwnership ownership = PublisherOwnership.UNKNOWN;

    TransactionalCommitter(JobStore store, TopicPartition source, Duration timeout) {
        this.store = store;
        this.job = store.job();
        this.topics = store.topics();
        this.source = source;
        producer = store.admin()
                .getClientFactory()
                .createTransactionalProducer(topics.getTransactionalId(source), timeout);
    }

    RestoredState fenceAndRestore() {
        topics.verifyTopics();
        // Must precede all reads: it completes or aborts the previous owner's open transaction, and fences that owner.
        producer.initTransactions();
        Long groupOffset = store.admin().fetchGroupOffsets(job.name()).get(source);
        Checkpoint checkpoint = store.readCheckpoint(source).orElse(null);
        Optional<Snapshot> latestSnapshot = topics.isPublisher(source) ? store.readLatestSnapshot() : Optional.empty();
        if (checkpoint == null) {
            return createInitialState(groupOffset != null, latestSnapshot);
        }
        sequence = checkpoint.sequence();
        ownership = checkpoint.ownership();
        latestSnapshot.ifPresent(snapshot -> store.requireNotReplaced(checkpoint, snapshot));
        long nextOffset = checkpoint.getNextOffset(source).offset();
        long logStartOffset = store.admin().fetchStartOffset(source);
        validateOffsetRange(nextOffset, logStartOffset);
        boolean isCommitted = Objects.equals(groupOffset, nextOffset)
                && (!topics.isPublisher(source)
                        || latestSnapshot.filter(job::ownsSnapshot).isPresent());
        return nextOffset < logStartOffset
                ? new RestoredState(
                        new OffsetAndMetadata(logStartOffset), nextOffset, checkpoint.state(), latestSnapshot, false)
                : new RestoredState(
                        checkpoint.getNextOffset(source), nextOffset, checkpoint.state(), latestSnapshot, isCommitted);
    }

    private RestoredState createInitialState(boolean hasGroupOffset, Optional<Snapshot> latestSnapshot) {
        boolean isReplacement = !job.publishAs().equals(job.name())
                && latestSnapshot.filter(job::ownsSnapshot).isEmpty();
        if (hasGroupOffset || (latestSnapshot.isPresent() && !isReplacement)) {
            throw job.createResumeError(
                    "its name has " + (hasGroupOffset ? "consumer group offsets" : "snapshots")
                            + " but no checkpoint in " + topics.getCheckpointPartition(source),
                    RecoveryHint.REPLACE_FROM_SNAPSHOT_OFFSETS);
        }
        ownership = new PublisherOwnership(
                job.publishAs(), latestSnapshot.map(Snapshot::job).orElse(job.publishAs()), 0);
        long startOffset = (topics.isInput(source) ? job.startOffsetSpec() : StartOffsetSpec.EARLIEST)
                .resolveOffset(store.admin(), source);
        return new RestoredState(new OffsetAndMetadata(startOffset), startOffset, null, latestSnapshot, false);
    }

    private void validateOffsetRange(long nextOffset, long logStartOffset) {
        if (nextOffset < logStartOffset && topics.isInput(source) && !job.acceptsGaps()) {
            throw job.createResumeError(
                    "offsets " + nextOffset + " to " + (logStartOffset - 1) + " of " + source
                            + " were deleted before it read them",
                    RecoveryHint.ACCEPT_GAPS);
        }
        long logEndOffset = store.admin().fetchEndOffset(source);
        if (nextOffset > logEndOffset) {
            throw job.createResumeError(
                    "it has read " + source + " up to offset " + nextOffset + ", and that partition now ends at "
                            + logEndOffset,
                    topics.isInput(source)
                            ? RecoveryHint.REPLACE_FROM_TIMESTAMP
                            : RecoveryHint.REPLACE_FROM_SNAPSHOT_OFFSETS);
        }
    }

    /**
     * Atomically writes the checkpoint, the model, the dead letters and the group offsets.
     *
     * @param nextOffsets for each partition that the processor reads, the offset up to which {@code payload} covers it
     * @return the number of bytes written, excluding dead letters
     */
    long commit(
            PartitionProcessor.CommitPayload payload,
            Map<TopicPartition, OffsetAndMetadata> nextOffsets,
            ConsumerGroupMetadata groupMetadata) {
        ownership = payload.model().map(ownership::withVersionOf).orElse(ownership);
        Map<TopicPartition, SourcePosition> positions = new HashMap<>();
        nextOffsets.forEach((partition, nextOffset) ->
                positions.put(partition, new SourcePosition(topics.getTopicIdentity(partition), nextOffset)));
        StoredState checkpoint = new Checkpoint(++sequence, positions, ownership, payload.state()).encode();
        byte[] model = payload.model().map(SnapshotEncoder::encode).orElse(new byte[0]);
        require(
                model.length <= MAX_MODEL_BYTES,
                "the model has grown to %d MiB, and a snapshot may have %d; start a job with another --name and without --init, and %s.",
                model.length >> 20,
                KafkaClientFactory.MAX_RECORD_BYTES >> 20,
                SnapshotSizeEstimator.getSizeReductionHint(job.config()));
        topics.verifyTopics();
        try {
            producer.beginTransaction();
            sendRecord(
                    topics.getCheckpointPartition(source),
                    checkpoint.size() > CheckpointManifest.MAX_PART_BYTES
                            ? sendParts(checkpoint)
                            : checkpoint.toByteArray());
            // The first commit precedes any record, so nextOffsets has the start offsets.
            if (sequence == 1 && !topics.isPublisher(source)) {
                sendRecord(
                        topics.getUpdatePartition(),
                        new StartOffsetMessage(
                                        source.partition(),
                                        requireNonNull(nextOffsets.get(source)).offset())
                                .encode());
            }
            if (payload.sampledRecords().length > 0) {
                sendRecord(topics.getUpdatePartition(), Merger.SAMPLE_KEY_SUFFIX, payload.sampledRecords());
            }
            if (payload.model().isPresent()) {
                sendRecord(
                        topics.isPublisher(source) ? topics.getSnapshotPartition() : topics.getUpdatePartition(),
                        model);
            }
            payload.deadLetters()
                    .forEach(deadLetter -> sendRecord(new TopicPartition(topics.getDeadLetterTopic(), 0), deadLetter));
            producer.sendOffsetsToTransaction(nextOffsets, groupMetadata);
            producer.commitTransaction();
        } catch (IllegalStateException e) {
            // The producer throws this if its transaction has failed on another thread.
            throw new KafkaException(e);
        }
        return (long) checkpoint.size() + model.length + payload.sampledRecords().length;
    }

    /** Sends {@code checkpoint} in parts, and returns the encoded manifest. */
    private byte[] sendParts(StoredState checkpoint) {
        List<Future<RecordMetadata>> sendFutures = new ArrayList<>();
        for (int fromIndex = 0; fromIndex < checkpoint.size(); fromIndex += CheckpointManifest.MAX_PART_BYTES) {
            byte[] part = checkpoint.copyRange(
                    fromIndex, Math.min(checkpoint.size(), fromIndex + CheckpointManifest.MAX_PART_BYTES));
            sendFutures.add(
                    producer.send(createRecord(topics.getCheckpointPartition(source), "/" + sendFutures.size(), part)));
            // Wait for each part, so that the producer does not buffer a second copy of the whole checkpoint.
            KafkaErrors.awaitResult(sendFutures.getLast());
        }
        return new CheckpointManifest(
                        KafkaErrors.awaitResult(sendFutures.getFirst()).offset(), checkpoint.size())
                .encode();
    }

    private void sendRecord(TopicPartition destination, byte[] value) {
        sendRecord(destination, "", value);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A send that fails makes the commit fail.
    private void sendRecord(TopicPartition destination, String keySuffix, byte[] value) {
        producer.send(createRecord(destination, keySuffix, value));
    }

    private ProducerRecord<byte[], byte[]> createRecord(TopicPartition destination, String keySuffix, byte[] value) {
        byte[] key = (topics.getTransactionalId(source) + keySuffix).getBytes(UTF_8);
        return new ProducerRecord<>(destination.topic(), destination.partition(), key, value);
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }
}

package io.mcgd.kafka.train;

import static java.util.Objects.requireNonNull;

import io.mcgd.client.NewestSnapshotFinder;
import io.mcgd.client.SnapshotDecodePolicy;
import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.state.StoredState;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads a job's committed checkpoints and snapshots from Kafka. Thread-safe. */
record JobStore(KafkaAdmin admin, JobConfig job, JobTopics topics) {
    /** Reads the latest checkpoint of {@code source}. Waits for any open transaction that could hide it. */
    Optional<Checkpoint> readCheckpoint(TopicPartition source) {
        return readCheckpoint(source, admin.fetchEndOffset(topics.getCheckpointPartition(source)));
    }

    /** Reads the latest checkpoint before {@code endOffset}, which must not be within a transaction that commits. */
    Optional<Checkpoint> readCheckpoint(TopicPartition source, long endOffset) {
        Optional<Checkpoint> checkpoint = new CheckpointReader(admin, job.getNames())
                .readLatest(topics.getCheckpointPartition(source), endOffset, source.partition());
        checkpoint.ifPresent(it -> validateCheckpoint(source, it));
        return checkpoint;
    }

    /** Runs the checks of a restore, but without fencing a producer or waiting for an open transaction. */
    void validateBeforeJoining() {
        // Check the checkpoint of any partition, because this instance may be assigned only partitions that have none.
        Map<TopicPartition, Long> stableOffsets = admin.fetchLastStableOffsets(topics.getStatePartitions());
        Optional<PartitionLearner> resumedLearner = topics.getInputPartitions().stream()
                .flatMap(input ->
                        readStableCheckpoint(input, stableOffsets).map(it -> createLearner(input, it.state())).stream())
                .findFirst();
        topics.validatePartitionCount();
        job.startOffsetSpec().validateTopic(topics.getInputIdentity());
        if (resumedLearner.isEmpty()) {
            // Validate all start offsets now, so that no partition commits its start before another's is found invalid.
            topics.getInputPartitions().forEach(input -> job.startOffsetSpec().validateOffset(admin, input));
        }
        readLatestSnapshot(requireNonNull(stableOffsets.get(topics.getSnapshotPartition())))
                .filter(latestSnapshot -> !job.ownsSnapshot(latestSnapshot))
                .ifPresent(foreignSnapshot -> readStableCheckpoint(topics.getPublisherSource(), stableOffsets)
                        .ifPresent(it -> requireNotReplaced(it, foreignSnapshot)));
    }

    private Optional<Checkpoint> readStableCheckpoint(TopicPartition source, Map<TopicPartition, Long> stableOffsets) {
        return readCheckpoint(source, stableOffsets.getOrDefault(topics.getCheckpointPartition(source), 0L));
    }

    /**
     * Throws if another job has taken over the snapshot topic.
     *
     * @param publisherCheckpoint the checkpoint of the processor that writes the snapshots
     */
    void requireNotReplaced(Checkpoint publisherCheckpoint, Snapshot latestSnapshot) {
        if (!job.ownsSnapshot(latestSnapshot) && publisherCheckpoint.ownership().isSupersededBy(latestSnapshot)) {
            throw job.createResumeError(
                    "job " + latestSnapshot.job() + " has taken over "
                            + topics.getSnapshotPartition().topic(),
                    RecoveryHint.DO_NOT_RESUME);
        }
    }

    PartitionLearner createLearner(TopicPartition input, @Nullable StoredState state) {
        return new PartitionLearner(job, topics.getInputIdentity(), input.partition(), state);
    }

    /** Reads the latest intact snapshot, which may belong to this job's predecessor or successor. */
    Optional<Snapshot> readLatestSnapshot() {
        return readLatestSnapshot(admin.fetchEndOffset(topics.getSnapshotPartition()));
    }

    private Optional<Snapshot> readLatestSnapshot(long endOffset) {
        TopicPartition partition = topics.getSnapshotPartition();
        SnapshotDecodePolicy decodePolicy = SnapshotDecodePolicy.failOnNewerFormat(() ->
                job.createResumeError(partition.topic() + " has a snapshot of a newer format", RecoveryHint.UPGRADE));
        return admin.getClientFactory()
                .readPartition(
                        partition,
                        endOffset,
                        consumer -> NewestSnapshotFinder.find(consumer, partition, endOffset, decodePolicy));
    }

    private void validateCheckpoint(TopicPartition source, Checkpoint checkpoint) {
        Map<TopicPartition, SourcePosition> positions = checkpoint.positions();
        if (positions.size() == 1) {
            topics.requireUnchanged(
                    positions.values().iterator().next().topicIdentity(), topics.getTopicIdentity(source));
        }
        if (!positions.keySet().equals(Set.of(source))) {
            throw job.createResumeError(
                    "its checkpoint in " + topics.getCheckpointPartition(source) + " covers "
                            + positions.keySet().stream()
                                    .map(TopicPartition::toString)
                                    .sorted()
                                    .toList()
                            + ", and this release expects only " + source,
                    RecoveryHint.UPGRADE);
        }
        String publishAs = checkpoint.ownership().publishAs();
        if (!publishAs.equals(job.publishAs())) {
            throw job.getNames()
                    .createResumeError(
                            "it publishes as " + publishAs + ", not as " + job.publishAs(),
                            "give --publish-as " + publishAs + ", or another --name");
        }
    }
}

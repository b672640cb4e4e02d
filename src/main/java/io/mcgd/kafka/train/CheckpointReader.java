package io.mcgd.kafka.train;

import io.mcgd.base.InputException;
import io.mcgd.client.ReversePartitionReader;
import io.mcgd.kafka.KafkaAdmin;
import java.util.Optional;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Reads and decodes committed checkpoints, without comparing them with a job's configuration. Thread-safe. */
record CheckpointReader(KafkaAdmin admin, JobNames names) {
    /**
     * Reads the latest checkpoint before {@code endOffset}.
     *
     * @param partition a partition of the job's checkpoint topic
     * @param sourcePartition the number of the partition whose processor writes to {@code partition}
     */
    Optional<Checkpoint> readLatest(TopicPartition partition, long endOffset, int sourcePartition) {
        return admin.getClientFactory()
                .readPartition(
                        partition,
                        endOffset,
                        consumer -> ReversePartitionReader.findLatest(consumer, partition, endOffset, Optional::of)
                                .map(record -> joinParts(record, consumer, partition, endOffset)))
                .map(bytes -> decodeCheckpoint(bytes, partition, sourcePartition));
    }

    /** Returns {@code record} itself unless it is a manifest. */
    private byte[] joinParts(
            byte[] record, Consumer<byte[], byte[]> consumer, TopicPartition partition, long endOffset) {
        CheckpointManifest manifest =
                CheckpointManifest.decode(record, endOffset).orElse(null);
        if (manifest == null) {
            return record;
        }
        return manifest.readCheckpoint(consumer, partition)
                .orElseThrow(() -> admin.fetchEndOffset(partition) > endOffset
                        ? new KafkaException("a newer checkpoint replaced the one that was being read")
                        : names.createResumeError(
                                "its checkpoint in " + partition + " is missing a part",
                                RecoveryHint.REPLACE_FROM_SNAPSHOT_OFFSETS));
    }

    private Checkpoint decodeCheckpoint(byte[] bytes, TopicPartition partition, int sourcePartition) {
        try {
            return Checkpoint.decode(bytes, sourcePartition);
        } catch (InputException e) {
            throw names.createResumeError(
                    "its checkpoint in " + partition + " " + e.getMessage(),
                    Checkpoint.hasNewerFormat(bytes)
                            ? RecoveryHint.UPGRADE
                            : RecoveryHint.REPLACE_FROM_SNAPSHOT_OFFSETS);
        }
    }
}

package io.mcgd.client;

import static java.util.Objects.requireNonNull;

import io.mcgd.snapshot.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;

/** A Kafka consumer of a job's snapshot topic, used by {@link SnapshotHistory} and {@link SnapshotFollower}. */
final class SnapshotConsumer {
    private static final Duration FETCH_WAIT = Duration.ofMillis(100);

    final TopicPartition partition;
    final Consumer<byte[], byte[]> consumer;
    private final SnapshotDecodePolicy decodePolicy;

    SnapshotConsumer(Map<String, ?> properties, String job) {
        consumer = StandaloneConsumerFactory.createConsumer(properties, FETCH_WAIT);
        partition = new TopicPartition(SnapshotFollower.getTopicName(job), 0);
        decodePolicy = SnapshotDecodePolicy.skipNewerFormat(partition.topic());
    }

    /** Assigns the partition to the consumer and returns its end offset; empty if the topic does not exist. */
    OptionalLong open() {
        if (consumer.partitionsFor(partition.topic()).isEmpty()) {
            return OptionalLong.empty();
        }
        consumer.assign(List.of(partition));
        return OptionalLong.of(
                requireNonNull(consumer.endOffsets(List.of(partition)).get(partition)));
    }

    Optional<Snapshot> findNewest(long endOffset) {
        return NewestSnapshotFinder.find(consumer, partition, endOffset, decodePolicy);
    }

    /** Returns the snapshot with the highest version among the records of one poll. */
    Optional<Snapshot> pollNewest(Duration timeout) {
        NewestSnapshotFinder finder = new NewestSnapshotFinder(decodePolicy);
        finder.addRecords(consumer.poll(timeout).records(partition));
        return finder.getNewest();
    }

    Optional<Snapshot> decode(byte[] bytes) {
        return decodePolicy.decode(bytes);
    }

    void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}

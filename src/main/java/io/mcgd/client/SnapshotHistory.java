package io.mcgd.client;

import io.mcgd.base.InputException;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotCodec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Reads the snapshots retained in a job's topic. Not thread-safe. Each method throws {@link InputException} if the
 * requested snapshot does not exist, and Kafka's own exceptions if the brokers fail.
 */
public final class SnapshotHistory implements AutoCloseable {
    private final String job;
    private final SnapshotConsumer snapshotConsumer;

    /** @param properties Kafka consumer properties, including at least {@code bootstrap.servers} */
    public SnapshotHistory(Map<String, ?> properties, String job) {
        this.job = job;
        snapshotConsumer = new SnapshotConsumer(properties, job);
    }

    /** Returns the snapshot with the highest version. */
    public Snapshot readLatest() {
        return snapshotConsumer.findNewest(getEndOffset()).orElseThrow(this::createNoSnapshotException);
    }

    public Snapshot readVersion(long version) {
        return ReversePartitionReader.findLatest(
                        snapshotConsumer.consumer,
                        snapshotConsumer.partition,
                        getEndOffset(),
                        bytes -> SnapshotCodec.peekVersion(bytes) == version
                                ? snapshotConsumer.decode(bytes)
                                : Optional.empty())
                .orElseThrow(() -> new InputException(snapshotConsumer.partition.topic() + " holds no version "
                        + version + "; its newest is " + readLatest().version() + "."));
    }

    /**
     * Returns the result of {@code summarizer} for each of the last {@code count} versions, oldest first. The snapshots
     * are not retained, because they might not fit in memory.
     */
    public <T> List<T> readRecent(int count, Function<Snapshot, T> summarizer) {
        long newestVersion = readLatest().version();
        TreeMap<Long, T> summariesByVersion = new TreeMap<>();
        ReversePartitionReader.readBackwards(
                snapshotConsumer.consumer,
                snapshotConsumer.partition,
                0,
                getEndOffset(),
                windowSize ->
                        summariesByVersion.tailMap(newestVersion - count, false).size() >= count ? 0 : 2 * windowSize,
                records -> {
                    for (ConsumerRecord<byte[], byte[]> record : records) {
                        snapshotConsumer
                                .decode(ReversePartitionReader.getValue(record))
                                .ifPresent(snapshot ->
                                        summariesByVersion.put(snapshot.version(), summarizer.apply(snapshot)));
                        if (summariesByVersion.size() > count) {
                            summariesByVersion.pollFirstEntry();
                        }
                    }
                });

        return List.copyOf(summariesByVersion.values());
    }

    private long getEndOffset() {
        return snapshotConsumer
                .open()
                .orElseThrow(() -> new InputException("there is no job " + job + ", as topic "
                        + snapshotConsumer.partition.topic() + " does not exist."));
    }

    private InputException createNoSnapshotException() {
        return new InputException("job " + job + " has published no model yet.");
    }

    @Override
    public void close() {
        snapshotConsumer.close();
    }
}

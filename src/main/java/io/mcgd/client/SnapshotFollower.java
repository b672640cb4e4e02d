package io.mcgd.client;

import io.mcgd.snapshot.Snapshot;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Consumes a job's snapshots on a background thread and holds the latest. It starts from the latest snapshot, never
 * reverts to an older version, and keeps the last valid snapshot after a corrupt one or during an outage. If the topic is
 * deleted and created again, it follows the new job from any version. Thread-safe.
 */
public final class SnapshotFollower implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotFollower.class);
    private static final Duration POLL_TIMEOUT = Duration.ofSeconds(1);
    private static final Duration TOPIC_CHECK_INTERVAL = Duration.ofMillis(200);
    private static final Duration TOPIC_ID_CHECK_INTERVAL = Duration.ofSeconds(2);
    private static final long NO_VERSION = -1;
    private static final Duration RETRY_BACKOFF = Duration.ofSeconds(2);

    /**
     * In offsets. At this consumer lag, as after an outage, searching backwards for the latest snapshot is faster than
     * reading forwards.
     */
    private static final long MAX_LAG = 16;

    private final SnapshotConsumer snapshotConsumer;
    private final Consumer<Snapshot> listener;
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread thread = new Thread(this::followUntilClosed, "snapshot-follower");
    private final TopicIdFetcher topicIdFetcher;
    private volatile @Nullable Snapshot latestSnapshot;

    /** The topic being followed, and the highest version loaded from it. Confined to {@code thread}. */
    private Optional<Uuid> topicId = Optional.empty();

    private long version = NO_VERSION;

    private SnapshotFollower(Map<String, ?> properties, String job, Consumer<Snapshot> listener) {
        this.snapshotConsumer = new SnapshotConsumer(properties, job);
        this.topicIdFetcher = new TopicIdFetcher(properties, getTopicName(job));
        this.listener = listener;
    }

    /** Returns the name of the topic to which {@code job} publishes its snapshots. */
    public static String getTopicName(String job) {
        return job + ".snapshots";
    }

    /**
     * Returns immediately; the job need not exist yet.
     *
     * @param properties Kafka consumer properties, including at least {@code bootstrap.servers}
     */
    public static SnapshotFollower start(Map<String, ?> properties, String job) {
        return start(properties, job, snapshot -> {});
    }

    /** Calls {@code listener} on the follower's thread for each snapshot that is loaded. Versions may be skipped. */
    public static SnapshotFollower start(Map<String, ?> properties, String job, Consumer<Snapshot> listener) {
        SnapshotFollower follower = new SnapshotFollower(properties, job, listener);
        follower.thread.setDaemon(true);
        follower.thread.start();
        return follower;
    }

    /** Returns the latest snapshot; empty until the job has published one. */
    public Optional<Snapshot> getLatest() {
        return Optional.ofNullable(latestSnapshot);
    }

    private void followUntilClosed() {
        try {
            Duration delay = Duration.ZERO;
            while (!closed.await(delay.toMillis(), TimeUnit.MILLISECONDS)) {
                try {
                    followIfTopicExists();
                    delay = TOPIC_CHECK_INTERVAL;
                } catch (WakeupException closing) {
                    return;
                } catch (KafkaException e) {
                    if (closed.getCount() == 0) {
                        return;
                    }
                    LOG.warn(
                            "Cannot read {}, and will try again: {}",
                            snapshotConsumer.partition.topic(),
                            e.getMessage());
                    delay = RETRY_BACKOFF;
                }
            }
        } catch (InterruptedException e) {
            LOG.warn("No longer following {}, as the thread was interrupted.", snapshotConsumer.partition.topic());
        } finally {
            snapshotConsumer.close();
        }
    }

    private void followIfTopicExists() throws InterruptedException {
        // The id is fetched before the records, so that they never belong to an earlier topic than the id.
        Optional<Uuid> currentTopicId = topicIdFetcher.fetchTopicId();
        OptionalLong endOffset = currentTopicId.isPresent() ? snapshotConsumer.open() : OptionalLong.empty();
        if (endOffset.isEmpty()) {
            return;
        }
        if (!currentTopicId.equals(topicId)) {
            if (topicId.isPresent()) {
                LOG.warn(
                        "Topic {} was deleted and created again; following its new job.",
                        snapshotConsumer.partition.topic());
            }
            topicId = currentTopicId;
            version = NO_VERSION;
        }
        snapshotConsumer.findNewest(endOffset.getAsLong()).filter(this::isNewer).ifPresent(this::applySnapshot);
        snapshotConsumer.consumer.seek(snapshotConsumer.partition, endOffset.getAsLong());
        long lastCheckNanos = System.nanoTime();
        do {
            snapshotConsumer.pollNewest(POLL_TIMEOUT).filter(this::isNewer).ifPresent(this::applySnapshot);
            if (System.nanoTime() - lastCheckNanos > TOPIC_ID_CHECK_INTERVAL.toNanos()) {
                if (!topicIdFetcher.fetchTopicId().equals(topicId)) {
                    return;
                }
                lastCheckNanos = System.nanoTime();
            }
        } while (closed.getCount() > 0
                && snapshotConsumer
                                .consumer
                                .currentLag(snapshotConsumer.partition)
                                .orElse(0)
                        < MAX_LAG);
    }

    private boolean isNewer(Snapshot candidate) {
        if (candidate.version() < version) {
            LOG.warn(
                    "Ignoring version {} of {}, as version {} is in use.",
                    candidate.version(),
                    snapshotConsumer.partition.topic(),
                    version);
        }
        return candidate.version() > version;
    }

    private void applySnapshot(Snapshot snapshot) {
        latestSnapshot = snapshot;
        version = snapshot.version();
        try {
            listener.accept(snapshot);
        } catch (RuntimeException e) {
            LOG.error(
                    "The listener failed on version {} of {}.",
                    snapshot.version(),
                    snapshotConsumer.partition.topic(),
                    e);
        }
    }

    /** Stops the background thread. The latest snapshot remains available. */
    @Override
    public void close() {
        closed.countDown();
        snapshotConsumer.consumer.wakeup();
        topicIdFetcher.close();
        try {
            thread.join(POLL_TIMEOUT.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

package io.mcgd.kafka.train;

import static java.util.Objects.requireNonNull;

import io.mcgd.kafka.KafkaErrors;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps partitions in step while they consume the backlog, the records that existed when this process started.
 * Partitions advance in rounds with a merge after each, because the merged model would otherwise be biased towards the
 * partition that was read last.
 */
final class CatchUpCoordinator {
    private static final Logger LOG = LoggerFactory.getLogger(CatchUpCoordinator.class);
    private static final int MAX_ROUNDS = 32;

    /** Each round costs one commit per partition, so a topic with many partitions uses fewer rounds. */
    private static final int MAX_COMMITS = 512;

    private static final int MIN_ROUND_RECORDS = 200;
    private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

    /** Throttling ends if the slowest partition makes no progress for this long. Longer than a failover. */
    private static final Duration STALL_TIMEOUT = Duration.ofSeconds(20);

    private final JobStore store;
    private final Map<TopicPartition, Long> endOffsets;
    private final Map<TopicPartition, Long> startOffsets = new HashMap<>();
    private final double roundFraction;

    /** The fraction of its backlog that the slowest partition has committed; 1 once throttling has ended. */
    private volatile double minProgress = 1;

    CatchUpCoordinator(JobStore store, ExecutorService executor) {
        this.store = store;
        JobTopics topics = store.topics();
        endOffsets = store.admin().fetchEndOffsets(topics.getInputPartitions());
        if (topics.hasMerger()) {
            Map<TopicPartition, Long> committedOffsets = fetchCommittedOffsets();
            for (TopicPartition input : topics.getInputPartitions()) {
                Long nextOffset = committedOffsets.get(input);
                startOffsets.put(
                        input,
                        nextOffset != null
                                ? nextOffset
                                : store.job().startOffsetSpec().resolveOffset(store.admin(), input));
            }
            startOffsets.keySet().removeIf(input -> getBacklogLength(input) <= 0);
        }
        long maxBacklogLength = startOffsets.keySet().stream()
                .mapToLong(this::getBacklogLength)
                .max()
                .orElse(1);
        int roundCount = Math.clamp(MAX_COMMITS / Math.max(1, startOffsets.size()), 2, MAX_ROUNDS);
        roundFraction = Math.max(1.0 / roundCount, (double) MIN_ROUND_RECORDS / (double) maxBacklogLength);
        if (startOffsets.size() > 1 && roundFraction < 1) {
            minProgress = 0;
            executor.execute(this::trackMinProgress);
        }
    }

    Map<TopicPartition, Long> getEndOffsets() {
        return endOffsets;
    }

    long getEndOffset(TopicPartition input) {
        return requireNonNull(endOffsets.get(input));
    }

    boolean isThrottling() {
        return minProgress < 1;
    }

    /**
     * Returns the offset at which {@code input} must wait for the other partitions, or {@code Long.MAX_VALUE} if there
     * is no limit.
     */
    long getOffsetLimit(TopicPartition input) {
        Long startOffset = startOffsets.get(input);
        double allowedProgress = minProgress + roundFraction;
        return startOffset == null || allowedProgress >= 1
                ? Long.MAX_VALUE
                : startOffset + (long) Math.ceil(allowedProgress * (double) getBacklogLength(input));
    }

    private long getBacklogLength(TopicPartition input) {
        return getEndOffset(input) - requireNonNull(startOffsets.get(input));
    }

    private Map<TopicPartition, Long> fetchCommittedOffsets() {
        return store.admin().fetchGroupOffsets(store.job().name());
    }

    private void trackMinProgress() {
        long lastProgressNanos = System.nanoTime();
        try {
            while (minProgress + roundFraction < 1 && System.nanoTime() - lastProgressNanos < STALL_TIMEOUT.toNanos()) {
                KafkaErrors.sleep(POLL_INTERVAL);
                double progress = computeMinProgress(fetchCommittedOffsets());
                if (progress > minProgress) {
                    minProgress = progress;
                    lastProgressNanos = System.nanoTime();
                }
            }
        } catch (KafkaException e) {
            LOG.debug("Cannot fetch the committed offsets; partitions now consume the backlog without throttling.", e);
        } finally {
            minProgress = 1;
        }
    }

    private double computeMinProgress(Map<TopicPartition, Long> committedOffsets) {
        return startOffsets.entrySet().stream()
                .mapToDouble(startEntry ->
                        (double) (committedOffsets.getOrDefault(startEntry.getKey(), 0L) - startEntry.getValue())
                                / (double) getBacklogLength(startEntry.getKey()))
                .min()
                .orElse(1);
    }
}

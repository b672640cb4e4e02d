package io.mcgd.kafka.train;

import java.time.Duration;

/**
 * Limits a processor's commit rate by the size of its last commit, so that a large model neither overloads Kafka nor
 * starves training.
 */
final class CommitRateLimiter {
    /** Shared equally by all processors of a job. */
    private static final double MAX_BYTES_PER_SECOND = 8 << 20;

    private static final long SLOW_INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();

    private final int processorCount;
    private long lastCommitStartNanos = System.nanoTime();
    private long minIntervalNanos;

    CommitRateLimiter(int processorCount) {
        this.processorCount = processorCount;
    }

    void recordCommit(long startNanos, long byteCount) {
        lastCommitStartNanos = startNanos;
        minIntervalNanos = (long) (1e9 * (double) byteCount * processorCount / MAX_BYTES_PER_SECOND);
    }

    boolean isCommitAllowed() {
        return System.nanoTime() - lastCommitStartNanos >= minIntervalNanos;
    }

    boolean isSlow() {
        return minIntervalNanos > SLOW_INTERVAL_NANOS;
    }
}

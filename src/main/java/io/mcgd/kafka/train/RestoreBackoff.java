package io.mcgd.kafka.train;

import io.mcgd.kafka.KafkaClientFactory;
import java.time.Duration;

/** Exponential backoff for restoring a source after a failure, and the transaction timeout of the next attempt. */
final class RestoreBackoff {
    private static final Duration INITIAL_BACKOFF = Duration.ofMillis(100);
    private static final int MAX_BACKOFF_EXPONENT = 5;

    /**
     * The backoff resets only after this long without a failure, not after one commit: a job that is being replaced
     * must leave its successor increasingly long periods without fencing.
     */
    private static final Duration BACKOFF_RESET_PERIOD = Duration.ofSeconds(10);

    /** The default transaction.max.timeout.ms of a broker. */
    private static final Duration MAX_TRANSACTION_TIMEOUT = Duration.ofMinutes(15);

    private int failureCount;
    private long nextRetryNanos;
    private Duration transactionTimeout = KafkaClientFactory.TRANSACTION_TIMEOUT;

    RestoreBackoff(long nowNanos) {
        nextRetryNanos = nowNanos;
    }

    boolean isDue(long nowNanos) {
        return nowNanos - nextRetryNanos >= 0;
    }

    /** Returns the transaction timeout for the next attempt. */
    Duration getTransactionTimeout() {
        return transactionTimeout;
    }

    /**
     * Schedules the next attempt.
     *
     * @param commitDuration the elapsed time of the failed commit; if it reached the timeout, the timeout doubles,
     *     because the commit would otherwise time out again
     */
    void recordFailure(long nowNanos, Duration commitDuration) {
        nextRetryNanos = nowNanos + (INITIAL_BACKOFF.toNanos() << Math.min(failureCount++, MAX_BACKOFF_EXPONENT));
        if (commitDuration.compareTo(transactionTimeout) >= 0) {
            transactionTimeout =
                    Duration.ofMillis(Math.min(2 * transactionTimeout.toMillis(), MAX_TRANSACTION_TIMEOUT.toMillis()));
        }
    }

    void recordCommit(long nowNanos, Duration commitDuration) {
        if (nowNanos - nextRetryNanos >= BACKOFF_RESET_PERIOD.toNanos()) {
            failureCount = 0;
        }
        if (commitDuration.compareTo(KafkaClientFactory.TRANSACTION_TIMEOUT) < 0) {
            transactionTimeout = KafkaClientFactory.TRANSACTION_TIMEOUT;
        }
    }
}

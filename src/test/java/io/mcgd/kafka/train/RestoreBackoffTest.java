package io.mcgd.kafka.train;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Tests the restore backoff and the adaptive transaction timeout. */
class RestoreBackoffTest {
    private static final long NANOS_PER_SECOND = Duration.ofSeconds(1).toNanos();

    private final RestoreBackoff backoff = new RestoreBackoff(0);

    @Test
    void onlyTimedOutCommitDoublesTimeoutUpToBrokerLimit() {
        backoff.recordFailure(0, Duration.ofSeconds(1));
        assertThat(backoff.getTransactionTimeout()).hasSeconds(15);
        backoff.recordFailure(0, Duration.ofSeconds(16));
        backoff.recordCommit(0, Duration.ofSeconds(20));
        assertThat(backoff.getTransactionTimeout()).hasSeconds(30);
        for (int i = 0; i < 10; i++) {
            backoff.recordFailure(0, backoff.getTransactionTimeout());
        }
        assertThat(backoff.getTransactionTimeout()).hasMinutes(15);
        backoff.recordCommit(0, Duration.ofSeconds(1));
        assertThat(backoff.getTransactionTimeout()).hasSeconds(15);
    }

    @Test
    void backoffGrowsUntilResetPeriodElapses() {
        for (int second = 0; second < 5; second++) {
            backoff.recordCommit(second * NANOS_PER_SECOND, Duration.ZERO);
            backoff.recordFailure(second * NANOS_PER_SECOND, Duration.ZERO);
        }
        assertThat(backoff.isDue(5 * NANOS_PER_SECOND)).isFalse();
        backoff.recordCommit(60 * NANOS_PER_SECOND, Duration.ZERO);
        backoff.recordFailure(60 * NANOS_PER_SECOND, Duration.ZERO);
        assertThat(backoff.isDue(60 * NANOS_PER_SECOND + NANOS_PER_SECOND / 10)).isTrue();
    }
}

package io.mcgd.tools.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the rate limiter with a fake clock. */
class RateLimiterTest {
    private final AtomicLong clockNanos = new AtomicLong();

    private int advanceClockAndDrain(long millis, RateLimiter limiter) {
        clockNanos.addAndGet(millis * 1_000_000);
        int permitCount = 0;
        while (limiter.tryAcquire()) {
            permitCount++;
        }
        return permitCount;
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.5, 30, 20_000})
    void maintainsRateWithUnevenSleeps(double rate) {
        RateLimiter limiter = new RateLimiter(rate, clockNanos::get);
        int permitCount = 0;
        for (int iteration = 0; iteration < 200; iteration++) {
            permitCount += advanceClockAndDrain(iteration % 2 == 0 ? 7 : 93, limiter);
        }
        assertThat((double) permitCount).isCloseTo(10 * rate, within(1.0));
    }

    @Test
    void limitsBurstAfterStall() {
        assertThat(advanceClockAndDrain(60_000, new RateLimiter(1000, clockNanos::get)))
                .isEqualTo(101);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, -1, Double.NaN})
    void rejectsNonPositiveOrNanRate(double rate) {
        assertThatThrownBy(() -> new RateLimiter(rate)).hasMessageStartingWith("--rate must be above 0");
    }
}

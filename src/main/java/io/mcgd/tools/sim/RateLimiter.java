package io.mcgd.tools.sim;

import io.mcgd.base.InputException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * A token-bucket rate limiter for one thread. No call blocks for long, so a loop can flush its output and check for a
 * stop request: it sends when {@link #tryAcquire} returns true, and otherwise flushes and calls {@link #pause}.
 */
public final class RateLimiter {
    private static final double NANOS_PER_SECOND = 1e9;
    /** The bucket capacity in seconds: compensates for oversleeping, but limits the burst after a long stall. */
    private static final double MAX_BURST_SECONDS = 0.1;

    private static final double MIN_PAUSE_SECONDS = 0.001;
    private static final double MAX_PAUSE_SECONDS = 0.05;

    private final double permitsPerSecond;
    private final LongSupplier nanoClock;
    private long lastRefillNanos;
    private double permits = 1;

    /** An infinite {@code permitsPerSecond} disables the limit. */
    public RateLimiter(double permitsPerSecond) {
        this(permitsPerSecond, System::nanoTime);
    }

    RateLimiter(double permitsPerSecond, LongSupplier nanoClock) {
        InputException.require(permitsPerSecond > 0, "--rate must be above 0, not %s.", permitsPerSecond);
        this.permitsPerSecond = permitsPerSecond;
        this.nanoClock = nanoClock;
        lastRefillNanos = nanoClock.getAsLong();
    }

    /** Acquires a permit if one is available, without blocking. */
    boolean tryAcquire() {
        if (Double.isInfinite(permitsPerSecond)) {
            return true;
        }
        long now = nanoClock.getAsLong();
        double newPermits = (now - lastRefillNanos) * permitsPerSecond / NANOS_PER_SECOND;
        permits = Math.min(permits + newPermits, 1 + MAX_BURST_SECONDS * permitsPerSecond);
        lastRefillNanos = now;
        if (permits < 1) {
            return false;
        }
        permits--;
        return true;
    }

    /** Sleeps until the next permit is available, for at most 50 ms. */
    void pause() {
        double seconds = Math.clamp((1 - permits) / permitsPerSecond, MIN_PAUSE_SECONDS, MAX_PAUSE_SECONDS);
        LockSupport.parkNanos((long) (seconds * NANOS_PER_SECOND));
    }
}

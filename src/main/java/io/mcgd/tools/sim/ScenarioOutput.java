package io.mcgd.tools.sim;

import java.io.Closeable;
import java.io.IOException;
import java.util.function.BooleanSupplier;

/** The destination of a scenario's records. */
public interface ScenarioOutput extends Closeable {
    /** Advances the scenario by one step and writes the record. */
    void writeNextRecord() throws IOException;

    /** Called whenever the rate limiter pauses, so that a slow stream is not delayed by buffering. */
    void flush() throws IOException;

    /** Writes {@code recordCount} records at the rate of {@code limiter}, or fewer if a stop is requested. */
    default void writeRecords(long recordCount, RateLimiter limiter, BooleanSupplier stopRequested) throws IOException {
        long writtenCount = 0;
        while (writtenCount < recordCount && !stopRequested.getAsBoolean()) {
            if (limiter.tryAcquire()) {
                writeNextRecord();
                writtenCount++;
            } else {
                flush();
                limiter.pause();
            }
        }
    }
}

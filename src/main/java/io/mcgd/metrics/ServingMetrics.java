package io.mcgd.metrics;

import static java.util.Objects.requireNonNull;

import io.mcgd.snapshot.Snapshot;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** The Prometheus metrics of {@code serve}. Thread-safe. */
public final class ServingMetrics implements AutoCloseable {
    private static final int[] STATUS_CODES = {200, 400, 401, 405, 408, 413, 500, 503};
    private static final long[] BUCKET_MICROS = {100, 250, 500, 1000, 2500, 5000, 10_000, 25_000, 100_000, 1_000_000};

    private final CompositeMeterRegistry registry = new CompositeMeterRegistry();
    private final Map<Integer, Counter> requestCounters = new HashMap<>();
    private final Counter predictionCounter;
    private final Timer latency;
    private final PrometheusExporter exporter;

    public ServingMetrics(Supplier<Optional<Snapshot>> currentSnapshot) {
        exporter = new PrometheusExporter(registry::add);
        for (int code : STATUS_CODES) {
            requestCounters.put(
                    code,
                    Counter.builder("mcgd.serve.requests")
                            .description("Requests to /predict, by HTTP status code.")
                            .tag("code", String.valueOf(code))
                            .register(registry));
        }
        predictionCounter = Counter.builder("mcgd.serve.predictions")
                .description("Records scored.")
                .register(registry);
        latency = Timer.builder("mcgd.serve.request")
                .description("Time from the first byte of a request to /predict until its response was ready.")
                .serviceLevelObjectives(LongStream.of(BUCKET_MICROS)
                        .mapToObj(micros -> Duration.ofNanos(1000 * micros))
                        .toArray(Duration[]::new))
                .register(registry);
        Gauge.builder(
                        "mcgd.serve.model.version",
                        () -> currentSnapshot.get().map(Snapshot::version).orElse(0L))
                .description("Version of the served model; 0 while there is none.")
                .register(registry);
        Gauge.builder(
                        "mcgd.serve.model.age.seconds",
                        () -> currentSnapshot
                                .get()
                                .map(ServingMetrics::getAgeSeconds)
                                .orElse(Double.NaN))
                .description("Time since the served model was published.")
                .register(registry);
    }

    private static double getAgeSeconds(Snapshot snapshot) {
        return Duration.between(snapshot.created(), Instant.now()).toMillis() / 1e3;
    }

    public void recordRequest(int status, long latencyNanos) {
        requireNonNull(requestCounters.get(status)).increment();
        latency.record(latencyNanos, TimeUnit.NANOSECONDS);
    }

    public void recordPredictions(int recordCount) {
        predictionCounter.increment(recordCount);
    }

    public String scrape() {
        return exporter.scrape();
    }

    @Override
    public void close() {
        exporter.close();
    }
}

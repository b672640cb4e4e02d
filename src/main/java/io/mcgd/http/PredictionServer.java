package io.mcgd.http;

import io.mcgd.client.Model;
import io.mcgd.metrics.ServingMetrics;
import io.mcgd.runtime.BufferLimits;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.jspecify.annotations.Nullable;

/** Serves predictions over HTTP. Each request uses the model that is current once its body has been received. */
public final class PredictionServer implements AutoCloseable {
    /**
     * The limits that keep slow clients from exhausting the heap.
     *
     * @param requestBytes the total size of the bodies being received or scored
     * @param responseBytes the total size of the responses being sent
     * @param timeout for receiving a body, and for sending a response
     */
    record Limits(long requestBytes, long responseBytes, Duration timeout) {
        static final Limits DEFAULT =
                new Limits(BufferLimits.REQUEST_BYTES, BufferLimits.RESPONSE_BYTES, Duration.ofSeconds(30));
    }

    private final ExecutorService largeRequestExecutor = Executors.newFixedThreadPool(
            BufferLimits.LARGE_REQUEST_COUNT,
            Thread.ofPlatform().name("large-request").daemon().factory());
    private final ServingMetrics metrics;
    private final WebServer server;

    /**
     * Starts listening; see {@link WebServer}.
     *
     * @param token the bearer token that {@code /predict} and {@code /model} require; null disables authentication
     */
    public PredictionServer(String host, int port, Supplier<Optional<Model>> modelSupplier, @Nullable String token) {
        this(host, port, modelSupplier, token, Limits.DEFAULT);
    }

    PredictionServer(
            String host, int port, Supplier<Optional<Model>> modelSupplier, @Nullable String token, Limits limits) {
        metrics = new ServingMetrics(() -> modelSupplier.get().map(Model::snapshot));
        PredictionHandler handler = new PredictionHandler(modelSupplier, token, metrics, limits, largeRequestExecutor);
        try {
            server = WebServer.startDedicated(host, port, new GracefulHandler(handler));
        } catch (RuntimeException e) {
            metrics.close();
            throw e;
        }
    }

    public String getUrl() {
        return server.getUrl();
    }

    /** Waits for in-flight requests to complete. */
    @Override
    public void close() {
        server.close();
        largeRequestExecutor.shutdownNow();
        metrics.close();
    }
}

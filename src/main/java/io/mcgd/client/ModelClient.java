package io.mcgd.client;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Follows a job and predicts in this process with its newest model. Any thread may call it, and predicting takes no
 * lock. What {@link SnapshotFollower} promises holds here too.
 *
 * <pre>{@code
 * try (ModelClient client = ModelClient.follow("localhost:9092", "clicks")) {
 *     client.await(Duration.ofSeconds(30));
 *     double probability = client.predict(Map.of("site", "news", "price", 0.4)).value();
 * }
 * }</pre>
 */
public final class ModelClient implements ModelProvider {
    private final Map<String, ?> properties;
    private final String job;
    private final CountDownLatch loaded = new CountDownLatch(1);
    private final SnapshotFollower follower;
    private volatile @Nullable Model latestModel;
    private volatile @Nullable Model pinnedModel;

    private ModelClient(Map<String, ?> properties, String job) {
        this.properties = Map.copyOf(properties);
        this.job = job;
        follower = SnapshotFollower.start(properties, job, snapshot -> {
            latestModel = new Model(snapshot);
            loaded.countDown();
        });
    }

    /** Returns immediately; neither the brokers nor the job need to be running yet. */
    public static ModelClient follow(String bootstrapServers, String job) {
        return follow(Map.of("bootstrap.servers", bootstrapServers), job);
    }

    /** As {@link #follow(String, String)}, with Kafka consumer properties such as those for TLS and SASL. */
    public static ModelClient follow(Map<String, ?> properties, String job) {
        return new ModelClient(properties, job);
    }

    @Override
    public Optional<Model> model() {
        Model pinned = pinnedModel;
        return Optional.ofNullable(pinned != null ? pinned : latestModel);
    }

    /** Blocks until a model is loaded, or throws {@link TimeoutException} after {@code timeout}. */
    public Model await(Duration timeout) throws InterruptedException, TimeoutException {
        if (!loaded.await(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
            throw new TimeoutException("no model of job " + job + " arrived within " + timeout.toMillis() + " ms");
        }
        return requireModel();
    }

    /** As {@link Model#predict(Map)}; throws {@link IllegalStateException} while there is no model. */
    public Answer predict(Map<String, ?> fields) {
        return requireModel().predict(fields);
    }

    /** As {@link Model#predict(String)}; throws {@link IllegalStateException} while there is no model. */
    public Answer predict(String record) {
        return requireModel().predict(record);
    }

    private Model requireModel() {
        return model().orElseThrow(() -> new IllegalStateException("job " + job + " has no model yet"));
    }

    /**
     * Fetches {@code version}, which may be an older one, and uses it until {@link #unpin}.
     *
     * @throws InputException if the topic does not contain {@code version}; the current model then stays in use
     */
    public void pin(long version) {
        try (SnapshotHistory history = new SnapshotHistory(properties, job)) {
            pinnedModel = new Model(history.readVersion(version));
        }
        loaded.countDown();
    }

    /** Resumes using the latest version. */
    public void unpin() {
        pinnedModel = null;
    }

    @Override
    public void close() {
        follower.close();
    }
}

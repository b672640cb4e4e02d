package io.mcgd.tools.demo;

import io.mcgd.client.SnapshotFollower;
import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.KafkaClientFactory;
import io.mcgd.kafka.TopicWriter;
import io.mcgd.kafka.train.JobConfig;
import io.mcgd.kafka.train.JobResult;
import io.mcgd.kafka.train.TopicTrainer;
import io.mcgd.runtime.JobStatus;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.task.TrainingListener;
import io.mcgd.tools.broker.EmbeddedBroker;
import io.mcgd.tools.sim.RateLimiter;
import io.mcgd.tools.sim.ScenarioTopicWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/** Runs the whole system in one process: a broker, a simulated producer, the trainer and a snapshot consumer. */
public final class Demo {
    public static final String JOB_NAME = "demo";

    private static final String TOPIC = "events";

    /** Limits retention, so that a long-running demo does not fill the disk. */
    private static final Map<String, String> TOPIC_RETENTION_CONFIG =
            Map.of("segment.bytes", String.valueOf(64 << 20), "retention.bytes", String.valueOf(128 << 20));

    private final DemoScenario scenario;
    private final JobStatus jobStatus;
    private final Consumer<String> scorePrinter;
    private final Consumer<String> messagePrinter;

    /**
     * Creates the scenario, and starts nothing.
     *
     * @param scorePrinter receives one line for each snapshot, on the consumer's thread
     * @param messagePrinter receives one line at the start and one at the end
     */
    public Demo(
            DemoScenarioType scenarioType,
            JobStatus jobStatus,
            Consumer<String> scorePrinter,
            Consumer<String> messagePrinter) {
        scenario = scenarioType.createScenario();
        this.jobStatus = jobStatus;
        this.scorePrinter = scorePrinter;
        this.messagePrinter = messagePrinter;
    }

    /**
     * Trains until {@code stopRequested} returns true, then deletes the broker's data.
     *
     * @param maxDuration limits the training time, which excludes the broker's startup; null for no limit
     */
    public void run(@Nullable Duration maxDuration, BooleanSupplier stopRequested) throws IOException {
        Path dataDirectory = Files.createTempDirectory("mcgd-demo");
        try (EmbeddedBroker broker = EmbeddedBroker.start(0, dataDirectory);
                KafkaAdmin admin = KafkaAdmin.connect(new KafkaClientFactory(broker.getAddress(), Map.of()))) {
            messagePrinter.accept("Kafka is at " + broker.getAddress() + ". Job " + JOB_NAME + " learns from topic "
                    + TOPIC + ", and a consumer scores its snapshots. Ctrl-C stops it.");
            JobResult result = runTraining(admin, maxDuration, stopRequested);
            messagePrinter.accept(result.snapshot()
                    .map(lastSnapshot -> String.format(
                            Locale.ROOT,
                            "Trained on %,d samples and published %,d snapshots.",
                            lastSnapshot.sampleCount(),
                            lastSnapshot.version()))
                    .orElse("Stopped before the first snapshot."));
        } finally {
            PathUtils.deleteDirectory(dataDirectory);
        }
    }

    private JobResult runTraining(KafkaAdmin admin, @Nullable Duration maxDuration, BooleanSupplier stopRequested) {
        JobConfig job = new JobConfig(JOB_NAME, TOPIC, scenario.getTrainingConfig(), Duration.ofSeconds(1), false);
        try (ScenarioTopicWriter writer = new ScenarioTopicWriter(
                        scenario::nextRecord, new TopicWriter(admin, TOPIC, 1, TOPIC_RETENTION_CONFIG));
                TopicTrainer trainer = new TopicTrainer(admin, job, jobStatus, TrainingListener.NONE);
                SnapshotFollower _ = SnapshotFollower.start(
                        admin.getClientFactory().getConnectionConfig(), JOB_NAME, this::printScore);
                ExecutorService executor = Executors.newSingleThreadExecutor()) {
            long startNanos = System.nanoTime();
            AtomicBoolean trainingEnded = new AtomicBoolean();
            // A send failure ends the producer, and is thrown when the writer is closed.
            Future<?> producer = executor.submit(() -> {
                writer.writeRecords(
                        Long.MAX_VALUE, new RateLimiter(scenario.getRecordsPerSecond()), trainingEnded::get);
                return null;
            });
            try {
                BooleanSupplier shouldStop = () -> stopRequested.getAsBoolean()
                        || producer.isDone()
                        || (maxDuration != null && System.nanoTime() - startNanos >= maxDuration.toNanos());
                return trainer.run(shouldStop, () -> {});
            } finally {
                trainingEnded.set(true);
            }
        }
    }

    private void printScore(Snapshot snapshot) {
        scorePrinter.accept(String.format(
                Locale.ROOT,
                "consumer: version %d, trained on %,d samples: %s",
                snapshot.version(),
                snapshot.sampleCount(),
                scenario.evaluateSnapshot(snapshot)));
    }
}

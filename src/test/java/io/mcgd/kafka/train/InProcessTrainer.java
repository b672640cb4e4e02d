package io.mcgd.kafka.train;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Batch;
import io.mcgd.data.Decoder;
import io.mcgd.data.FieldTyper;
import io.mcgd.data.Sample;
import io.mcgd.decode.InputFormats;
import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.KafkaClientFactory;
import io.mcgd.kafka.KafkaErrors;
import io.mcgd.kafka.TopicIdentity;
import io.mcgd.runtime.JobStatus;
import io.mcgd.scoring.Prediction;
import io.mcgd.scoring.SnapshotEncoder;
import io.mcgd.task.TrainingListener;
import io.mcgd.tools.broker.TestKafka;
import io.mcgd.train.Trainer;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Runs a {@link TopicTrainer} on its own thread, in place of a separate process. Also has factories for job fixtures.
 */
final class InProcessTrainer implements TrainingListener, AutoCloseable {
    static final TrainingConfig CONFIG = TrainingConfig.of(Map.of("task", "regression", "label", "y"));

    final JobStatus jobStatus = new JobStatus();
    final AtomicInteger predictionCount = new AtomicInteger();

    private final AtomicBoolean stopRequested = new AtomicBoolean();
    private final FutureTask<JobResult> runTask;

    InProcessTrainer(TestKafka kafka, JobConfig job) {
        this(kafka, job, Map.of());
    }

    InProcessTrainer(TestKafka kafka, JobConfig job, Map<String, String> properties) {
        this(kafka, job, properties, TopicTrainer.STOP_TIMEOUT);
    }

    InProcessTrainer(TestKafka kafka, JobConfig job, Map<String, String> properties, Duration stopTimeout) {
        runTask = new FutureTask<>(() -> {
            try (KafkaAdmin admin = KafkaAdmin.connect(new KafkaClientFactory(kafka.address(), properties));
                    TopicTrainer trainer = new TopicTrainer(admin, job, jobStatus, this)) {
                return trainer.run(stopRequested::get, () -> {}, stopTimeout);
            }
        });
        new Thread(runTask, "instance").start();
    }

    static JobConfig createJob(String topic, Duration interval) {
        return new JobConfig(TestKafka.createUniqueName("job"), topic, CONFIG, interval, false);
    }

    /** Returns a topic identity for processors that are tested without a broker. */
    static TopicIdentity createInputIdentity(int partitionCount) {
        return new TopicIdentity("cluster", "events", "id", partitionCount);
    }

    /** Creates a merger that has received start offset 0 for every partition. */
    static Merger createMerger(JobConfig job, int partitionCount) {
        Merger merger = new Merger(job, createInputIdentity(partitionCount), null);
        IntStream.range(0, partitionCount)
                .forEach(it -> merger.applyUpdate(createUpdateRecord(new StartOffsetMessage(it, 0).encode())));
        return merger;
    }

    static ConsumerRecord<byte[], ByteBuffer> createUpdateRecord(byte[] value) {
        return new ConsumerRecord<>("job.updates", 0, 0, null, ByteBuffer.wrap(value));
    }

    /** Passes to {@code merger} the records that a learner's commit of {@code payload} would write. */
    static void deliverPayload(PartitionProcessor.CommitPayload payload, Merger merger) {
        if (payload.sampledRecords().length > 0) {
            int partition =
                    payload.model().orElseThrow().offsets().keySet().iterator().next();
            byte[] key = ("job-" + partition + Merger.SAMPLE_KEY_SUFFIX).getBytes(UTF_8);
            merger.applyUpdate(
                    new ConsumerRecord<>("job.updates", 0, 0, key, ByteBuffer.wrap(payload.sampledRecords())));
        }
        merger.applyUpdate(
                createUpdateRecord(SnapshotEncoder.encode(payload.model().orElseThrow())));
    }

    /** Returns records of y = 2x, each determined by its index. */
    static List<String> generateRecords(int fromIndex, int toIndex) {
        return IntStream.range(fromIndex, toIndex)
                .mapToObj(i -> "{\"x\":" + Math.sin(i) + ",\"y\":" + 2 * Math.sin(i) + "}")
                .toList();
    }

    static Batch decodeRecords(List<String> records) {
        return decodeRecords(records, CONFIG);
    }

    static Batch decodeRecords(List<String> records, TrainingConfig config) {
        return decodeRecords(records, config, FieldTyper.NONE);
    }

    static Batch decodeRecords(List<String> records, TrainingConfig config, FieldTyper typer) {
        Decoder decoder = InputFormats.get(config.get(Options.FORMAT))
                .createDecoders(config.getFieldMapping())
                .get();
        Batch batch = new Batch();
        batch.setTyper(typer);
        records.forEach(record -> decoder.decode(batch.size(), null, ByteBuffer.wrap(record.getBytes(UTF_8)), batch));
        return batch;
    }

    static Trainer createTrainedTrainer(List<String> records) {
        Trainer trainer = new Trainer(CONFIG);
        trainer.train(decodeRecords(records, CONFIG, trainer.getTyper()), TrainingListener.NONE);
        return trainer;
    }

    @Override
    public void onPredicted(Sample sample, Prediction live, Prediction served) {
        predictionCount.incrementAndGet();
    }

    void awaitStatus(Predicate<JobStatus> condition) {
        await().atMost(TestKafka.TIMEOUT).pollInterval(Duration.ofMillis(20)).until(() -> {
            if (runTask.isDone()) {
                throw new AssertionError("the trainer ended with " + awaitResult());
            }
            return condition.test(jobStatus);
        });
    }

    boolean hasEnded() {
        return runTask.isDone();
    }

    /** Waits for the run to end without a stop request. */
    JobResult awaitResult() {
        return KafkaErrors.awaitResult(runTask);
    }

    JobResult stop() {
        stopRequested.set(true);
        return awaitResult();
    }

    @Override
    public void close() {
        stopRequested.set(true);
        await().atMost(TestKafka.TIMEOUT).until(runTask::isDone);
    }
}

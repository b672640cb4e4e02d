package io.mcgd.kafka.train;

import static io.mcgd.kafka.train.InProcessTrainer.generateRecords;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSON;
import io.mcgd.base.JobFailedException;
import io.mcgd.client.SnapshotFollower;
import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.KafkaErrors;
import io.mcgd.scoring.Prediction;
import io.mcgd.scoring.StatefulPredictor;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotCodec;
import io.mcgd.tools.broker.EmbeddedBroker;
import io.mcgd.tools.broker.TestKafka;
import io.mcgd.train.Trainer;
import io.mcgd.train.TrainerCheckpoints;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests in-process trainers against a real broker: stopping, fencing, outages, job replacement and partition sharing.
 */
@Timeout(180)
class TopicTrainerTest {
    private static final Duration SHORT_INTERVAL = Duration.ofMillis(100);
    private static final Duration UNREACHABLE_INTERVAL = Duration.ofDays(100_000);

    private final TestKafka kafka = TestKafka.getShared();
    private final String topic = TestKafka.createUniqueName("events");

    @Test
    void stopCommitsTrainedSamples() {
        kafka.send(topic, generateRecords(0, 500));
        JobConfig job = InProcessTrainer.createJob(topic, UNREACHABLE_INTERVAL);
        try (InProcessTrainer instance = new InProcessTrainer(kafka, job)) {
            instance.awaitStatus(it -> it.getProcessTrainedCount() == 500
                    && it.getLag() == 0
                    && it.getNotReadyReason().isEmpty());
            assertThat(instance.jobStatus.getLatestPublication()).isEmpty();

            assertMatchesUninterruptedRun(kafka, job, instance.stop(), 500);
            assertThat(instance.jobStatus.getLatestPublication().orElseThrow().version())
                    .isEqualTo(1);
        }
    }

    @Test
    void recoversAfterBeingFencedByZombie() {
        JobConfig job = InProcessTrainer.createJob(topic, SHORT_INTERVAL);
        kafka.send(topic, generateRecords(0, 500));
        try (InProcessTrainer instance = new InProcessTrainer(kafka, job);
                KafkaAdmin admin = kafka.connect();
                Producer<byte[], byte[]> zombie =
                        admin.getClientFactory().createTransactionalProducer(job.name() + "-publisher")) {
            instance.awaitStatus(it -> it.getLatestPublication().isPresent());
            zombie.initTransactions();
            zombie.beginTransaction();
            KafkaErrors.awaitResult(
                    zombie.send(new ProducerRecord<>(job.name() + ".checkpoints", new byte[1], new byte[1])));

            kafka.send(topic, generateRecords(500, 1000));
            awaitPublished(kafka, job, 1000);

            assertThatThrownBy(zombie::commitTransaction).isInstanceOf(KafkaException.class);
            assertMatchesUninterruptedRun(kafka, job, instance.stop(), 1000);
            assertThat(instance.jobStatus.getProcessTrainedCount())
                    .as("some records were reprocessed")
                    .isGreaterThan(1000);
            assertThat(instance.predictionCount).hasValue(1000);
        }
    }

    @Test
    void retriesDuringBrokerOutageUnlessStopped(@TempDir Path directory) {
        JobConfig job = InProcessTrainer.createJob(topic, SHORT_INTERVAL);
        JobConfig stoppedJob = InProcessTrainer.createJob(topic, UNREACHABLE_INTERVAL);
        EmbeddedBroker broker = EmbeddedBroker.start(0, directory);
        TestKafka dedicatedKafka = new TestKafka(broker.getAddress());
        dedicatedKafka.send(topic, generateRecords(0, 500));
        try (InProcessTrainer instance = new InProcessTrainer(dedicatedKafka, job);
                InProcessTrainer shortTimeoutInstance =
                        new InProcessTrainer(dedicatedKafka, stoppedJob, Map.of(), Duration.ofSeconds(1))) {
            try (broker) {
                instance.awaitStatus(it -> it.getProcessTrainedCount() == 500);
                shortTimeoutInstance.awaitStatus(it -> it.getProcessTrainedCount() == 500);
            }
            assertThatThrownBy(shortTimeoutInstance::stop)
                    .isInstanceOf(JobFailedException.class)
                    .hasMessageContaining("did not confirm the last commit");
            instance.awaitStatus(
                    it -> it.getNotReadyReason().orElse("").contains(dedicatedKafka.address() + " is unreachable"));

            try (var _ = EmbeddedBroker.start(broker.getPort(), directory)) {
                dedicatedKafka.send(topic, generateRecords(500, 1000));
                awaitPublished(dedicatedKafka, job, 1000);
                instance.awaitStatus(it -> it.getNotReadyReason().isEmpty());
                assertMatchesUninterruptedRun(dedicatedKafka, job, instance.stop(), 1000);
            }
        }
    }

    @Test
    void successorStopsJobThatIsStillPublishing() {
        JobConfig oldJob = InProcessTrainer.createJob(topic, Duration.ofMillis(20));
        JobConfig successorJob = new JobConfig(
                TestKafka.createUniqueName("job"),
                topic,
                oldJob.config(),
                SHORT_INTERVAL,
                false,
                Optional.empty(),
                StartOffsetSpec.EARLIEST,
                false,
                oldJob.name());
        kafka.send(topic, generateRecords(0, 100));
        try (InProcessTrainer first = new InProcessTrainer(kafka, oldJob)) {
            first.awaitStatus(it -> it.getLatestPublication().isPresent());
            try (InProcessTrainer second = new InProcessTrainer(kafka, successorJob)) {
                await().atMost(TestKafka.TIMEOUT)
                        .pollInterval(Duration.ofMillis(10))
                        .until(() -> {
                            kafka.send(topic, generateRecords(0, 1));
                            return first.hasEnded() || second.hasEnded();
                        });
                assertThat(second.stop().snapshot()).isPresent();
                assertThatThrownBy(first::stop).hasMessageContaining("job " + successorJob.name() + " has taken over");
            }
        }
        List<Snapshot> history = readSnapshots(kafka, oldJob).toList();
        assertThat(history)
                .map(Snapshot::version)
                .isEqualTo(LongStream.rangeClosed(1, history.size()).boxed().toList());
        assertThat(history.stream().dropWhile(oldJob::ownsSnapshot))
                .isNotEmpty()
                .allMatch(successorJob::ownsSnapshot);
    }

    @Test
    void skipsAbortedInputAndTrailingTransactionMarker() {
        kafka.send(topic, generateRecords(0, 100));
        try (KafkaAdmin admin = kafka.connect();
                Producer<byte[], byte[]> producer = admin.getClientFactory().createTransactionalProducer(topic)) {
            producer.initTransactions();
            producer.beginTransaction();
            KafkaErrors.awaitResult(producer.send(new ProducerRecord<>(topic, "{\"x\":1,\"y\":99}".getBytes(UTF_8))));
            producer.abortTransaction();
        }
        JobConfig job =
                new JobConfig(TestKafka.createUniqueName("job"), topic, InProcessTrainer.CONFIG, SHORT_INTERVAL, true);
        try (InProcessTrainer instance = new InProcessTrainer(kafka, job)) {
            assertMatchesUninterruptedRun(kafka, job, instance.awaitResult(), 100);
        }
    }

    @Test
    void fullDeadLetterBufferCommitsEarlyAndJobIsNotReady() {
        JobConfig job = InProcessTrainer.createJob(topic, UNREACHABLE_INTERVAL);
        kafka.send(topic, Collections.nCopies(5000, "not JSON ".repeat(100)));
        try (InProcessTrainer instance = new InProcessTrainer(kafka, job)) {
            instance.awaitStatus(it -> it.getProcessRejectedCount() == 5000
                    && it.getCommitStatistics().count() > 1
                    && it.getNotReadyReason().orElse("").contains("no sample could be used"));

            assertThat(instance.stop().snapshot()).isEmpty();
        }
        assertThat(kafka.readValues(job.name() + ".rejected"))
                .map(deadLetter -> JSON.parseObject(deadLetter).getInteger("offset"))
                .isEqualTo(IntStream.range(0, 5000).boxed().toList());
    }

    @Test
    void failsWhenInputTopicIsRecreated() {
        kafka.send(topic, generateRecords(0, 100));
        try (InProcessTrainer instance =
                new InProcessTrainer(kafka, InProcessTrainer.createJob(topic, SHORT_INTERVAL))) {
            instance.awaitStatus(it -> it.getLatestPublication().isPresent());

            kafka.deleteTopic(topic);
            kafka.send(topic, generateRecords(0, 200));

            assertThatThrownBy(instance::awaitResult).hasMessageContainingAll("topic " + topic, "deleted");
        }
    }

    @Test
    void instancesSharePartitionsAndCountEachRecordOnce() {
        JobConfig job = InProcessTrainer.createJob(topic, SHORT_INTERVAL);
        sendToPartitions(0, 1000);
        try (InProcessTrainer first = new InProcessTrainer(kafka, job)) {
            awaitPublished(kafka, job, 1000);
            try (InProcessTrainer second = new InProcessTrainer(kafka, job)) {
                second.awaitStatus(it -> it.getStatistics().trainedCount() > 0);
                sendToPartitions(1000, 2000);
                awaitPublished(kafka, job, 2000);
                assertThat(second.jobStatus.getProcessTrainedCount()).isBetween(1L, 999L);

                sendToPartitions(2000, 3000);
                first.stop();
                sendToPartitions(3000, 4000);
                awaitPublished(kafka, job, 4000);

                JobResult result = second.stop();
                assertThat(result.partitionResults()).hasSize(4);
                assertThat(result.getStatistics().getReadCount()).isEqualTo(4000);
                Prediction merged = new StatefulPredictor(result.snapshot().orElseThrow())
                        .score(InProcessTrainer.decodeRecords(List.of("{\"x\":0.5}"))
                                .get(0));
                assertThat(merged.getValue()).isCloseTo(1, within(0.05));
            }
        }
        List<Long> versions = readSnapshots(kafka, job).map(Snapshot::version).toList();
        assertThat(versions)
                .isEqualTo(LongStream.rangeClosed(1, versions.size()).boxed().toList());
    }

    private void sendToPartitions(int fromIndex, int toIndex) {
        kafka.sendRoundRobin(topic, 4, generateRecords(fromIndex, toIndex));
    }

    private static void awaitPublished(TestKafka kafka, JobConfig job, long sampleCount) {
        try (SnapshotFollower follower =
                SnapshotFollower.start(Map.of("bootstrap.servers", kafka.address()), job.name())) {
            await().atMost(TestKafka.TIMEOUT)
                    .until(() -> follower.getLatest().map(Snapshot::sampleCount).orElse(0L) == sampleCount);
        }
    }

    private static Stream<Snapshot> readSnapshots(TestKafka kafka, JobConfig job) {
        return kafka.readValues(job.name() + ".snapshots").stream().map(it -> SnapshotCodec.decode(it.getBytes(UTF_8)));
    }

    private static void assertMatchesUninterruptedRun(
            TestKafka kafka, JobConfig job, JobResult result, int sampleCount) {
        Trainer referenceTrainer = InProcessTrainer.createTrainedTrainer(generateRecords(0, sampleCount));

        byte[] lastCheckpoint = kafka.readRecords(job.name() + ".checkpoints", new ByteArrayDeserializer())
                .getLast()
                .value();
        Trainer restoredTrainer = new PartitionLearner(
                        job,
                        InProcessTrainer.createInputIdentity(1),
                        0,
                        Checkpoint.decode(lastCheckpoint, 0).state())
                .getTrainer();

        assertThat(TrainerCheckpoints.save(restoredTrainer)).isEqualTo(TrainerCheckpoints.save(referenceTrainer));
        assertThat(result.getStatistics().trainedCount()).isEqualTo(sampleCount);
        assertThat(result.snapshot().orElseThrow().sampleCount()).isEqualTo(sampleCount);
    }
}

package io.mcgd.kafka.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mcgd.cli.CliProcessLauncher;
import io.mcgd.cli.Main;
import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.KafkaErrors;
import io.mcgd.kafka.TopicWriter;
import io.mcgd.snapshot.SnapshotCodec;
import io.mcgd.state.StoredState;
import io.mcgd.tools.broker.TestKafka;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Tests reading a job's options from its checkpoints on a broker. */
@Timeout(180)
class StoredJobTest {
    private final TestKafka kafka = TestKafka.getShared();
    private final KafkaAdmin admin = kafka.connect();
    private final JobConfig job =
            InProcessTrainer.createJob(TestKafka.createUniqueName("events"), Duration.ofSeconds(1));
    private final String checkpointTopic = job.name() + ".checkpoints";

    @AfterEach
    void closeAdmin() {
        admin.close();
    }

    @Test
    void unknownJobIsEmptyAndGetsNoTopic() {
        assertThat(findStoredJob()).isEmpty();
        assertThat(kafka.listTopics()).doesNotContain(checkpointTopic);
    }

    @Test
    void readsAnyLearnerWithoutFencingOrWaitingForOpenTransaction() {
        kafka.sendRoundRobin(job.topic(), 2, InProcessTrainer.generateRecords(0, 10));
        JobTopics topics = new JobTopics(admin, job);
        topics.createTopics();
        TopicPartition input = new TopicPartition(job.topic(), 1);
        StoredState state = new PartitionLearner(job, topics.getInputIdentity(), 1, null)
                .prepareCommit(PartitionProcessor.CommitTrigger.LAST, 0)
                .orElseThrow()
                .state();
        Checkpoint checkpoint = new Checkpoint(
                1,
                Map.of(input, new SourcePosition(topics.getInputIdentity(), new OffsetAndMetadata(0))),
                new PublisherOwnership("predecessor", "predecessor", 0),
                state);
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                checkpointTopic, 1, new byte[1], checkpoint.encode().toByteArray());

        try (Producer<byte[], byte[]> producer = admin.getClientFactory()
                .createTransactionalProducer(topics.getTransactionalId(input), Duration.ofMinutes(10))) {
            producer.initTransactions();
            producer.beginTransaction();
            KafkaErrors.awaitResult(producer.send(record));
            assertThat(findStoredJob()).as("before the first commit").isEmpty();
            producer.commitTransaction();

            producer.beginTransaction();
            KafkaErrors.awaitResult(producer.send(record));
            StoredJob storedJob = await().atMost(TestKafka.TIMEOUT)
                    .until(this::findStoredJob, Optional::isPresent)
                    .orElseThrow();
            // Throws if the producer has been fenced.
            producer.commitTransaction();

            assertThat(storedJob.topic()).isEqualTo(job.topic());
            assertThat(storedJob.publishAs()).isEqualTo("predecessor");
            assertThat(storedJob.config().getSettings()).isEqualTo(job.config().getSettings());
            assertThat(storedJob.config().getDefaultedNames())
                    .isEqualTo(job.config().getDefaultedNames());
        }
    }

    @Test
    void format1JobResumesByNameAndIsRewrittenAsFormat2(@TempDir Path directory) throws Exception {
        FixtureCase fixtureCase = FixtureCase.ALL.getFirst();
        Map<String, byte[]> files = FixtureFiles.readFiles(Path.of("src/test/resources/formats/1", fixtureCase.name()));
        kafka.send(job.topic(), fixtureCase.generateRecords());
        JobTopics topics = new JobTopics(admin, job);
        topics.createTopics();
        // The fixture's own envelope identifies no real topic.
        byte[] state = Checkpoint.decode(files.get("learner.gz"), 0).state().toByteArray();
        SourcePosition position = new SourcePosition(
                topics.getInputIdentity(), new OffsetAndMetadata(fixtureCase.checkpointRecordCount()));
        try (TopicWriter writer = new TopicWriter(admin, checkpointTopic, null, Map.of())) {
            writer.send(
                    new byte[1],
                    Format1Encoder.encodeCheckpoint(
                            1, position, new PublisherOwnership(job.name(), job.name(), 1), state.length, state));
        }
        Path modelFile = directory.resolve("model.json");

        Path log = directory.resolve("trainer.log");
        Process trainer = CliProcessLauncher.launch(
                log,
                List.of(),
                Main.class,
                List.of(
                        "train",
                        "--bootstrap",
                        kafka.address(),
                        "--name",
                        job.name(),
                        "--until-end",
                        "--model-out",
                        modelFile.toString()));
        try {
            assertThat(trainer.waitFor()).as(Files.readString(log)).isZero();
        } finally {
            trainer.destroyForcibly().waitFor();
        }

        assertThat(Files.readString(log)).contains("with its stored options:", "--lags=1", "--topic=" + job.topic());
        byte[] model = Files.readAllBytes(modelFile);
        byte[] expectedModel =
                FixtureJob.restoreFrom(fixtureCase, files).continueTraining().get("continued.json");
        FixtureAssertions.assertPredictionsMatch("continued.json", fixtureCase, model, expectedModel);
        assertThat(SnapshotCodec.decode(model).sampleCount())
                .isEqualTo(SnapshotCodec.decode(files.get("continued.json")).sampleCount());
        byte[] lastCheckpoint = kafka.readRecords(checkpointTopic, new ByteArrayDeserializer())
                .getLast()
                .value();
        assertThat(ByteBuffer.wrap(lastCheckpoint).getInt()).isEqualTo(2);
        assertThat(findStoredJob().orElseThrow().config().getSettings()).containsEntry("lags", "1");
    }

    private Optional<StoredJob> findStoredJob() {
        return StoredJob.find(admin, job.name(), job.name());
    }
}

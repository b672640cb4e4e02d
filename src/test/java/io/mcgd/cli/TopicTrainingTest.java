package io.mcgd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.TopicWriter;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.tools.broker.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Tests {@code train} on a topic: parity with file training, resumption, merging and startup validation. */
@Timeout(180)
class TopicTrainingTest {
    private static final int SAMPLE_COUNT = 3000;

    private final TestKafka kafka = TestKafka.getShared();
    private KafkaJobFixture job;

    @BeforeEach
    void createJob(@TempDir Path directory) {
        job = new KafkaJobFixture(kafka, directory, SAMPLE_COUNT);
    }

    @Test
    void topicTrainingMatchesFileTraining() throws IOException {
        job.feedRecords();

        job.trainUntilEnd().assertSuccess();

        assertThat(job.readSampleCounts())
                .containsEntry("trained", SAMPLE_COUNT)
                .containsEntry("read", SAMPLE_COUNT);
        assertThat(job.computePredictions()).hasSize(SAMPLE_COUNT).isEqualTo(job.computeFileTrainingPredictions());
    }

    @Test
    void warnsAboutOptionMatchingNoField() throws IOException {
        job.feedRecords();

        assertThat(job.trainUntilEnd("--ignore", "idd").assertSuccess()).contains("Warning: --ignore names 'idd'");
    }

    @Test
    void resumesFromCheckpointRegardlessOfGroupOffset() throws IOException {
        List<String> lines = Files.readAllLines(job.recordsFile);
        TopicPartition partition = new TopicPartition(job.topic, 0);
        kafka.send(job.topic, lines.subList(0, 1000));
        job.trainUntilEnd().assertSuccess();
        long firstVersion = job.readModel().version();
        kafka.callAdmin(admin -> admin.alterConsumerGroupOffsets(job.name, Map.of(partition, new OffsetAndMetadata(7)))
                .all());

        job.trainUntilEnd().assertSuccess();
        assertThat(job.readModel().version()).as("nothing new to publish").isEqualTo(firstVersion);

        kafka.send(job.topic, lines.subList(1000, SAMPLE_COUNT));
        job.trainUntilEnd().assertSuccess();

        assertThat(job.readModel().version()).isGreaterThan(firstVersion);
        assertThat(job.readSampleCounts()).containsEntry("read", SAMPLE_COUNT);
        assertThat(job.computePredictions()).isEqualTo(job.computeFileTrainingPredictions());
    }

    @Test
    void resumesByNameWithStoredOptions() throws IOException {
        List<String> lines = Files.readAllLines(job.recordsFile);
        kafka.send(job.topic, lines.subList(0, 1000));
        job.trainUntilEnd().assertSuccess();
        kafka.send(job.topic, lines.subList(1000, SAMPLE_COUNT));

        job.resumeByName().assertSuccess();

        assertThat(job.readSampleCounts()).containsEntry("read", SAMPLE_COUNT);
        assertThat(job.computePredictions()).isEqualTo(job.computeFileTrainingPredictions());
    }

    @Test
    void resumeAcceptsOptionsThatAreIncompleteForNewJob() throws IOException {
        job.feedRecords("--partitions", 2, "--key", "x1");
        job.trainUntilEnd("--positive", 1).assertSuccess();
        job.feedRecords("--key", "x1");

        // A new job would need --label.
        job.resumeByName("--positive", 1).assertSuccess();

        assertThat(job.readSampleCounts()).containsEntry("trained", 2 * SAMPLE_COUNT);
        assertThat(job.resumeByName("--positive", 0))
                .returns(2, CommandResult::status)
                .satisfies(result -> assertThat(result.err()).contains("--positive was 1 and is now 0"));
    }

    @Test
    void invalidNewJobFailsBeforeItWritesAnything() {
        job.feedRecords();
        Path predictionsFile = Path.of(job.recordsFile + ".predictions");

        assertThat(job.resumeByName())
                .returns(2, CommandResult::status)
                .satisfies(result -> assertThat(result.err())
                        .contains("job " + job.name + " has no committed checkpoint", "needs --topic"));
        assertThat(job.resumeByName("--topic", job.topic, "--predictions", predictionsFile))
                .returns(2, CommandResult::status)
                .satisfies(result -> assertThat(result.err()).contains("Name the field to predict with --label"));

        assertThat(kafka.listTopics()).noneMatch(topic -> topic.startsWith(job.name + "."));
        assertThat(predictionsFile).doesNotExist();
    }

    @Test
    void survivesSigkillAndCommitsOnSigterm() throws Exception {
        List<String> lines = Files.readAllLines(job.recordsFile);
        kafka.send(job.topic, lines.subList(0, 1000));
        Process killedProcess =
                job.launchTrainer("--port", 0, "--snapshot-every", "20ms", "-X", "session.timeout.ms=2000");
        try {
            await().atMost(TestKafka.TIMEOUT).until(() -> !job.readSnapshots().isEmpty());
            kafka.send(job.topic, lines.subList(1000, 2000));
        } finally {
            killedProcess.destroyForcibly().waitFor();
        }
        kafka.send(job.topic, lines.subList(2000, SAMPLE_COUNT));

        // With this snapshot interval, the only commit is the one at shutdown.
        Process stoppedProcess =
                job.launchTrainer("--port", 0, "--snapshot-every", "1000d", "--predictions", job.recordsFile + ".live");
        try {
            Path livePredictionsFile = Path.of(job.recordsFile + ".live");
            await().atMost(TestKafka.TIMEOUT)
                    .until(() -> Files.exists(livePredictionsFile) && Files.size(livePredictionsFile) > 0);
            stoppedProcess.destroy();
            assertThat(stoppedProcess.waitFor()).isZero();
        } finally {
            stoppedProcess.destroyForcibly().waitFor();
        }
        assertThat(job.readModel().sampleCount())
                .isEqualTo(job.readSampleCounts().getLongValue("trained"));

        job.trainUntilEnd().assertSuccess();

        assertThat(job.readSampleCounts()).containsEntry("read", SAMPLE_COUNT);
        assertThat(job.computePredictions()).isEqualTo(job.computeFileTrainingPredictions());
        List<Snapshot> history = job.readSnapshots();
        assertThat(history)
                .extracting(Snapshot::version)
                .isEqualTo(LongStream.rangeClosed(1, history.size()).boxed().toList());
        assertThat(history).allSatisfy(it -> assertThat(it.offsets()).isEqualTo(Map.of(0, it.sampleCount())));
    }

    @Test
    void mergesSeveralPartitionsIntoOneModel() throws IOException {
        job.feedRecords("--partitions", 3, "--key", "x1");

        job.trainUntilEnd().assertSuccess();

        Snapshot merged = job.readModel();
        assertThat(job.readSampleCounts()).containsEntry("trained", SAMPLE_COUNT);
        assertThat(merged.sampleCount()).isEqualTo(SAMPLE_COUNT);
        assertThat(merged.offsets()).containsOnlyKeys(0, 1, 2);
        assertThat(merged.offsets().values().stream().mapToLong(Long::longValue).sum())
                .isEqualTo(SAMPLE_COUNT);
        List<Double> mergedPredictions = job.computePredictions();
        List<Double> fileTrainingPredictions = job.computeFileTrainingPredictions();
        assertThat(IntStream.range(0, SAMPLE_COUNT)
                        .filter(i -> (mergedPredictions.get(i) > 0.5) == (fileTrainingPredictions.get(i) > 0.5))
                        .count())
                .isGreaterThan(SAMPLE_COUNT * 9 / 10);
    }

    @Test
    void invalidRecordsAreDeadLetteredWithoutAffectingModel() throws IOException {
        List<String> lines = new ArrayList<>(Files.readAllLines(job.recordsFile));
        lines.add(1, "{\"x1\":1,\"y\":");
        lines.add(2, null);
        lines.add(3, "[" + "7".repeat(900_000));
        kafka.send(job.topic, lines);

        job.trainUntilEnd().assertSuccess();
        job.trainUntilEnd().assertSuccess();

        assertThat(job.readSampleCounts())
                .containsEntry("trained", SAMPLE_COUNT)
                .containsEntry("rejected", 3);
        assertThat(job.computePredictions()).isEqualTo(job.computeFileTrainingPredictions());
        List<JSONObject> deadLetters = kafka.readValues(job.name + ".rejected").stream()
                .map(JSON::parseObject)
                .toList();
        assertThat(deadLetters)
                .extracting(deadLetter -> deadLetter.get("offset"))
                .containsExactly(1, 2, 3);
        assertThat(deadLetters.get(0))
                .containsEntry("topic", job.topic)
                .containsEntry("partition", 0)
                .containsEntry("reason", "malformed")
                .containsEntry("record", lines.get(1))
                .containsKey("cause");
        assertThat(deadLetters.get(1)).containsEntry("reason", "empty");
        assertThat(deadLetters.get(2)).containsEntry("size", 900_001);
        assertThat(deadLetters.get(2).getString("record")).hasSize(64 << 10);
    }

    @Test
    void rejectsChangedSettingByName() {
        feedAndTrain();

        assertThat(job.assertTrainingRejected("--ignore", "x1")).contains("ignore");
    }

    @Test
    void rejectsRecreatedTopic() {
        feedAndTrain();
        kafka.deleteTopic(job.topic);
        job.feedRecords();

        assertThat(job.assertTrainingRejected()).contains(job.topic + " was deleted and created again");
    }

    @Test
    void rejectsCorruptOrMissingCheckpoint() {
        feedAndTrain();
        String checkpointTopic = job.name + ".checkpoints";
        try (KafkaAdmin admin = kafka.connect();
                TopicWriter writer = new TopicWriter(admin, checkpointTopic, null, Map.of())) {
            writer.send("stray".getBytes(UTF_8), "not a checkpoint".getBytes(UTF_8));
        }
        assertThat(job.assertTrainingRejected()).contains("is damaged");

        kafka.deleteTopic(checkpointTopic);
        assertThat(job.assertTrainingRejected()).contains("no checkpoint in " + checkpointTopic);
    }

    @Test
    void rejectsMissingTopicWithoutCreatingTopics() {
        assertThat(job.assertTrainingRejected()).contains("there is no topic " + job.topic);
        assertThat(kafka.listTopics()).doesNotContain(job.topic, job.name + ".checkpoints");
    }

    private void feedAndTrain() {
        job.feedRecords();
        job.trainUntilEnd().assertSuccess();
    }
}

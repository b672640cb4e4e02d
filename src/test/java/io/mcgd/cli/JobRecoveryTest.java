package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSON;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.tools.broker.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests start offsets ({@code --from}), offset gaps, rollback, job replacement and recovery after a rejected start. */
@Timeout(180)
class JobRecoveryTest {
    private final TestKafka kafka = TestKafka.getShared();

    @TempDir
    private Path directory;

    private KafkaJobFixture job;

    @BeforeEach
    void createAndFeedJob() {
        job = new KafkaJobFixture(kafka, directory, 300);
        job.feedRecords();
    }

    @Test
    void startOffsetAppliesOnlyToNewJob() throws IOException {
        assertThat(job.assertTrainingRejected("--from", 301)).contains("offset 301", "runs from 0 to 300");
        assertThat(job.assertTrainingRejected("--from", "1:5")).contains("partition 1");
        assertThat(job.assertTrainingRejected("--from", "yesterday")).contains("--from takes");

        job.trainUntilEnd("--from", 100).assertSuccess();
        job.trainUntilEnd("--from", 0).assertSuccess();

        assertThat(job.readSampleCounts()).containsEntry("read", 200);
    }

    @Test
    void startTimestampSelectsFirstRecordAtOrAfterIt() throws IOException {
        long lastTimestamp = kafka.readRecords(job.topic).get(299).timestamp();
        await().until(() -> System.currentTimeMillis() > lastTimestamp);
        job.feedRecords();

        job.trainUntilEnd("--from", Instant.ofEpochMilli(lastTimestamp + 1)).assertSuccess();

        assertThat(job.readSampleCounts()).containsEntry("read", 300);
        assertThat(job.readModel().offsets()).isEqualTo(Map.of(0, 600L));
    }

    @Test
    void latestResolvesToEndOffsetAtFirstStart() throws IOException {
        assertThat(job.assertTrainingRejected("--from", "latest")).contains("nothing was learned");
        job.feedRecords();

        job.trainUntilEnd("--from", "latest").assertSuccess();

        assertThat(job.readSampleCounts()).containsEntry("read", 300);
    }

    @Test
    void offsetGapRequiresAcceptGapsAndIsRecorded() throws IOException {
        job.trainUntilEnd().assertSuccess();
        job.feedRecords();
        kafka.callAdmin(admin -> admin.deleteRecords(
                        Map.of(new TopicPartition(job.topic, 0), RecordsToDelete.beforeOffset(310)))
                .all());
        assertThat(job.assertTrainingRejected()).contains("offsets 300 to 309", "were deleted", "--accept-gaps");

        job.trainUntilEnd("--accept-gaps").assertSuccess();
        job.trainUntilEnd().assertSuccess();

        assertThat(job.readSampleCounts()).containsEntry("read", 590);
        assertThat(kafka.readValues(job.name + ".rejected"))
                .map(JSON::parseObject)
                .singleElement()
                .satisfies(gapRecord -> assertThat(gapRecord)
                        .containsEntry("reason", "lost")
                        .containsEntry("offset", 300)
                        .containsEntry("next_offset", 310));
    }

    @Test
    void newJobContinuesModelAndVersionsAfterPartitionIncrease() throws IOException {
        job.trainUntilEnd().assertSuccess();
        Path lastModel = Files.copy(directory.resolve("model.json"), directory.resolve("last.json"));
        kafka.callAdmin(admin -> admin.createPartitions(Map.of(job.topic, NewPartitions.increaseTo(2)))
                .all());
        kafka.callAdmin(admin -> admin.listOffsets(Map.of(new TopicPartition(job.topic, 1), OffsetSpec.latest()))
                .all());
        job.feedRecords("--key", "x1");
        assertThat(job.assertTrainingRejected()).contains("went from 1 to 2 partitions", "--publish-as " + job.name);

        KafkaJobFixture nextJob = job.createSuccessor();
        nextJob.trainUntilEnd("--init", lastModel, "--from", "init", "--publish-as", job.name)
                .assertSuccess();

        assertThat(nextJob.readSampleCounts()).containsEntry("read", 300);
        List<Snapshot> history = job.readSnapshots();
        assertThat(history).map(Snapshot::job).startsWith(job.name).endsWith(nextJob.name);
        assertThat(history).map(Snapshot::version).isSorted().doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void rollbackPublishesModelBeforeFirstSample(int partitionCount) throws IOException {
        KafkaJobFixture firstJob = new KafkaJobFixture(kafka, directory, 300);
        firstJob.feedRecords("--partitions", partitionCount, "--key", "x1");
        firstJob.trainUntilEnd().assertSuccess();
        Path goodModel = Files.copy(directory.resolve("model.json"), directory.resolve("good.json"));
        List<Double> expected = firstJob.computePredictions();
        firstJob.feedRecords("--key", "x1");
        firstJob.trainUntilEnd().assertSuccess();
        Snapshot badSnapshot = firstJob.readModel();

        KafkaJobFixture nextJob = firstJob.createSuccessor();
        nextJob.trainUntilEnd("--init", goodModel, "--from", "latest", "--publish-as", firstJob.name)
                .assertSuccess();
        assertThat(nextJob.computePredictions()).isEqualTo(expected);
        assertThat(firstJob.readSnapshots())
                .last()
                .returns(nextJob.name, Snapshot::job)
                .returns(badSnapshot.version() + 1, Snapshot::version)
                .returns(badSnapshot.offsets(), Snapshot::offsets);
        assertThat(nextJob.assertTrainingRejected("--init", goodModel, "--publish-as", nextJob.name))
                .contains("give --publish-as " + firstJob.name);
    }

    @Test
    void replacementJobResumesWithOrWithoutItsInitFile() throws IOException {
        job.trainUntilEnd("--ignore", "x2").assertSuccess();
        Path lastModel = Files.copy(directory.resolve("model.json"), directory.resolve("last.json"));
        KafkaJobFixture nextJob = job.createSuccessor();
        nextJob.trainUntilEnd("--init", lastModel, "--from", "init", "--publish-as", job.name, "--horizon", 50)
                .assertSuccess();

        job.feedRecords();
        nextJob.resumeByName("--init", lastModel, "--from", "init").assertSuccess();
        job.feedRecords();
        nextJob.resumeByName().assertSuccess();

        assertThat(nextJob.readSampleCounts()).containsEntry("read", 600);
        Snapshot published = job.readSnapshots().getLast();
        assertThat(published.job()).isEqualTo(nextJob.name);
        assertThat(published.offsets()).isEqualTo(Map.of(0, 900L));
        assertThat(published.config().getSettings())
                .containsEntry("ignore", "x2")
                .containsEntry("horizon", "50");
        assertThat(kafka.listTopics()).doesNotContain(nextJob.name + ".snapshots");
    }

    @Test
    void idlePartitionOffsetsSurviveTwoJobReplacements() throws IOException {
        KafkaJobFixture firstJob = new KafkaJobFixture(kafka, directory, 300);
        firstJob.feedRecords("--partitions", 3, "--key", "x1");
        firstJob.trainUntilEnd().assertSuccess();
        kafka.sendRoundRobin(
                firstJob.topic, 3, Files.readAllLines(firstJob.recordsFile).subList(0, 1));

        for (int expectedReadCount : List.of(1, 0)) {
            Path lastModel =
                    Files.move(directory.resolve("model.json"), directory.resolve(expectedReadCount + ".json"));
            KafkaJobFixture nextJob = firstJob.createSuccessor();
            nextJob.trainUntilEnd("--init", lastModel, "--from", "init", "--publish-as", firstJob.name)
                    .assertSuccess();
            assertThat(nextJob.readSampleCounts()).containsEntry("read", expectedReadCount);
        }
    }

    @Test
    void modelOffsetsAreNotAppliedToRecreatedTopic() throws IOException {
        job.trainUntilEnd().assertSuccess();
        Path lastModel = Files.copy(directory.resolve("model.json"), directory.resolve("last.json"));
        kafka.deleteTopic(job.topic);
        job.feedRecords("--partitions", 2, "--key", "x1");
        assertThat(job.assertTrainingRejected())
                .contains("created again", "--init FILE")
                .doesNotContain("--from init");

        KafkaJobFixture nextJob = job.createSuccessor();
        assertThat(nextJob.assertTrainingRejected("--init", lastModel, "--from", "init"))
                .contains("another topic", "omit --from");
        nextJob.trainUntilEnd("--init", lastModel).assertSuccess();
        assertThat(nextJob.readSampleCounts()).containsEntry("read", 300);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void modelIsRepublishedAfterSnapshotTopicDeletion(int partitionCount) throws IOException {
        KafkaJobFixture affectedJob = new KafkaJobFixture(kafka, directory, 300);
        affectedJob.feedRecords("--partitions", partitionCount, "--key", "x1");
        affectedJob.trainUntilEnd().assertSuccess();
        List<Double> expected = affectedJob.computePredictions();
        long version = affectedJob.readModel().version();
        Files.delete(directory.resolve("model.json"));
        kafka.deleteTopic(affectedJob.name + ".snapshots");

        affectedJob.trainUntilEnd().assertSuccess();
        assertThat(affectedJob.computePredictions()).isEqualTo(expected);
        assertThat(affectedJob.readSnapshots()).map(Snapshot::version).containsExactly(version + 1);
    }

    @Test
    void modelThatCouldExceedSizeLimitIsRejectedAtStartup() {
        assertThat(job.assertTrainingRejected("--hidden", "64,64", "--max-features", 65_536))
                .contains("could grow to 134 MiB", "lower --max-features or --hidden");
        assertThat(kafka.listTopics()).doesNotContain(job.name + ".checkpoints");
    }

    @Test
    void rejectsResumeWithDifferentInitOrAfterReplacement() throws IOException {
        job.trainUntilEnd().assertSuccess();
        assertThat(job.assertTrainingRejected(
                        "--init", Files.copy(directory.resolve("model.json"), directory.resolve("last.json"))))
                .contains("not from this --init");

        KafkaJobFixture nextJob = job.createSuccessor();
        nextJob.trainUntilEnd("--publish-as", job.name).assertSuccess();

        assertThat(job.assertTrainingRejected()).contains("job " + nextJob.name + " has taken over");
    }

    @Test
    void overflowPreservesLastValidModelAndCheckpoint() throws IOException {
        Object[] divergentOptions = {"--optimizer", "mcgd", "--step", 0.01, "--decay", 0.6};
        job.setTask("regression");
        job.trainUntilEnd(divergentOptions).assertSuccess();
        int checkpointCount = kafka.readValues(job.name + ".checkpoints").size();
        List<Long> versions =
                job.readSnapshots().stream().map(Snapshot::version).toList();
        kafka.send(job.topic, Collections.nCopies(100, "{\"x1\":1e15,\"y\":1}"));

        CommandResult result = job.trainUntilEnd(divergentOptions);

        assertThat(result.status()).as(result.err()).isEqualTo(1);
        assertThat(result.err()).contains("diverged");
        assertThat(job.readSnapshots()).map(Snapshot::version).isEqualTo(versions);
        assertThat(kafka.readValues(job.name + ".checkpoints")).hasSize(checkpointCount);
    }
}

package io.mcgd.kafka.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mcgd.cli.CliProcessLauncher;
import io.mcgd.cli.Main;
import io.mcgd.client.SnapshotFollower;
import io.mcgd.tools.broker.TestKafka;
import io.mcgd.train.TrainerHarness;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs three processes with default settings on six partitions that have different data distributions. */
@Timeout(400)
class ScaleOutTest {
    private static final HeterogeneousDataset DATASET = HeterogeneousDataset.DISJOINT_CLASSES;

    private final TestKafka kafka = TestKafka.getShared();
    private final JobConfig job = new JobConfig(
            TestKafka.createUniqueName("job"),
            TestKafka.createUniqueName("events"),
            new TrainerHarness(DATASET.options).config,
            Duration.ofSeconds(1),
            false);
    private final List<String> records = DATASET.generateRecords(60_000, 1);

    @Test
    void survivingInstancesMatchSingleLearnerAfterKill(@TempDir Path directory) throws Exception {
        kafka.sendRoundRobin(job.topic(), HeterogeneousDataset.MACHINE_COUNT, records.subList(0, 30_000));
        List<Process> instances = new ArrayList<>();
        try (SnapshotFollower follower =
                SnapshotFollower.start(Map.of("bootstrap.servers", kafka.address()), job.name())) {
            String arguments =
                    "train --task multiclass --label y --ignore machine --port 0 --bootstrap %s --topic %s --name %s"
                            .formatted(kafka.address(), job.topic(), job.name());
            for (int i = 0; i < 3; i++) {
                instances.add(CliProcessLauncher.launch(
                        directory.resolve(i + ".log"), List.of(), Main.class, List.of(arguments.split(" "))));
            }
            await().atMost(TestKafka.TIMEOUT)
                    .pollInterval(Duration.ofMillis(300))
                    .ignoreExceptions()
                    .until(() -> countBusyMembers() == 3 && follower.getLatest().isPresent());

            instances.get(0).destroyForcibly().waitFor();
            long killTimeNanos = System.nanoTime();
            kafka.sendRoundRobin(job.topic(), HeterogeneousDataset.MACHINE_COUNT, records.subList(30_000, 60_000));
            Map<TopicPartition, OffsetAndMetadata> committed = kafka.callAdmin(
                    admin -> admin.listConsumerGroupOffsets(job.name()).partitionsToOffsetAndMetadata());
            await().atMost(TestKafka.TIMEOUT)
                    .until(() -> follower.getLatest().orElseThrow().offsets().entrySet().stream()
                            .allMatch(offsetEntry -> offsetEntry.getValue()
                                    > committed
                                            .get(new TopicPartition(job.topic(), offsetEntry.getKey()))
                                            .offset()));
            System.out.printf(
                    "Every partition was published again %.1f s after the kill%n",
                    (System.nanoTime() - killTimeNanos) / 1e9);
            await().atMost(TestKafka.TIMEOUT)
                    .until(() -> follower.getLatest().orElseThrow().sampleCount() >= records.size());

            new ExactlyOnceVerifier(kafka, job, HeterogeneousDataset.MACHINE_COUNT).verifyJob();
            double ratio = DATASET.computeRelativeLoss(
                    follower.getLatest().orElseThrow().model(), records);
            System.out.printf("%.4f times one learner's held-out loss%n", ratio);
            assertThat(ratio).isLessThan(1.02);
        } finally {
            instances.forEach(Process::destroyForcibly);
        }
    }

    private long countBusyMembers() {
        return kafka
                .callAdmin(admin ->
                        admin.describeConsumerGroups(List.of(job.name())).all())
                .get(job.name())
                .members()
                .stream()
                .filter(member -> member.assignment().topicPartitions().size() >= 2)
                .count();
    }
}

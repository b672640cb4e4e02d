package io.mcgd.kafka.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.mcgd.base.InputException;
import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.KafkaClientFactory;
import io.mcgd.kafka.TopicWriter;
import io.mcgd.state.StoredState;
import io.mcgd.tools.broker.TestKafka;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Tests restoring from stored checkpoints, and the configuration of the topics that store them. */
@Timeout(180)
class TransactionalCommitterTest {
    private final TestKafka kafka = TestKafka.getShared();
    private final JobConfig job =
            InProcessTrainer.createJob(TestKafka.createUniqueName("events"), Duration.ofSeconds(1));
    private final TopicPartition input = new TopicPartition(job.topic(), 0);
    private final TopicPartition checkpointPartition = new TopicPartition(job.name() + ".checkpoints", 0);
    private final KafkaAdmin admin = kafka.connect();
    private JobTopics topics;

    @BeforeEach
    void populateTopic() {
        kafka.send(job.topic(), InProcessTrainer.generateRecords(0, 10));
        topics = new JobTopics(admin, job);
    }

    @AfterEach
    void closeAdmin() {
        admin.close();
    }

    @Test
    void rejectsCheckpointBeyondLogEnd() {
        commitState(new byte[1], 500);
        assertThatThrownBy(this::createTopicsAndRestore)
                .hasMessageContainingAll("up to offset 500", "now ends at 10", "the time of the loss")
                .hasMessageNotContaining("--from init");
    }

    @Test
    void commitsEveryPositionButRestoresOnlyOne() {
        // Any second topic whose identity the job tracks will do.
        TopicPartition secondSource = topics.getSnapshotPartition();
        commitState(new byte[1], Map.of(input, new OffsetAndMetadata(5), secondSource, new OffsetAndMetadata(7)));

        Checkpoint checkpoint = new CheckpointReader(admin, job.getNames())
                .readLatest(checkpointPartition, admin.fetchEndOffset(checkpointPartition), 0)
                .orElseThrow();
        assertThat(checkpoint.positions())
                .isEqualTo(Map.of(
                        input, new SourcePosition(topics.getInputIdentity(), new OffsetAndMetadata(5)),
                        secondSource,
                                new SourcePosition(topics.getTopicIdentity(secondSource), new OffsetAndMetadata(7))));
        await().atMost(TestKafka.TIMEOUT)
                .untilAsserted(() ->
                        assertThat(admin.fetchGroupOffsets(job.name())).isEqualTo(Map.of(input, 5L, secondSource, 7L)));
        assertThatThrownBy(this::restoreState)
                .hasMessageContainingAll(secondSource.toString(), "expects only " + input)
                .hasMessageEndingWith("; upgrade mcgd.");
    }

    @Test
    void smallerCheckpointIgnoresStaleParts() {
        for (int size : List.of(3 * CheckpointManifest.MAX_PART_BYTES, CheckpointManifest.MAX_PART_BYTES, 10)) {
            byte[] state = new byte[size];
            new Random(size).nextBytes(state);
            commitState(state, 5);
            assertThat(createTopicsAndRestore().state().toByteArray()).isEqualTo(state);
        }
    }

    @Test
    void rejectsCheckpointWithMissingPart() {
        commitState(new byte[2 * CheckpointManifest.MAX_PART_BYTES], 5);
        // Kafka rejects deleteRecords on a topic whose cleanup.policy is only compact.
        kafka.setTopicConfig(checkpointPartition.topic(), "cleanup.policy", "compact,delete");
        await().atMost(TestKafka.TIMEOUT)
                .ignoreExceptions()
                .untilAsserted(() -> kafka.callAdmin(
                        admin -> admin.deleteRecords(Map.of(checkpointPartition, RecordsToDelete.beforeOffset(1)))
                                .all()));
        assertThatThrownBy(this::restoreState)
                .isInstanceOf(InputException.class)
                .hasMessageContainingAll("is missing a part", "--from init");
    }

    @Test
    void newerCheckpointFormatSuggestsOnlyUpgrade() {
        topics.createTopics();
        ByteBuffer newer = ByteBuffer.allocate(8).putInt(1000);
        newer.putInt(Checkpoint.computeChecksum(newer.array()));
        try (TopicWriter writer = new TopicWriter(admin, checkpointPartition.topic(), null, Map.of())) {
            writer.send(new byte[1], newer.array());
        }
        assertThatThrownBy(this::createTopicsAndRestore).hasMessageEndingWith("; upgrade mcgd.");
    }

    @Test
    void idleJobSnapshotAndCheckpointNeverExpire() {
        topics.createTopics();
        String snapshotTopic = topics.getSnapshotPartition().topic();
        Map<String, Config> configs = admin.describeConfigs(List.of(snapshotTopic, checkpointPartition.topic()));
        assertThat(configs.get(checkpointPartition.topic())
                        .get("cleanup.policy")
                        .value())
                .isEqualTo("compact");
        assertThat(configs.get(snapshotTopic).get("retention.ms").value()).isEqualTo("-1");
        assertThat(Long.parseLong(
                        configs.get(snapshotTopic).get("retention.bytes").value()))
                .as("retention.bytes holds several maximum-size snapshots")
                .isGreaterThan(2L * KafkaClientFactory.MAX_RECORD_BYTES);

        kafka.setTopicConfig(checkpointPartition.topic(), "cleanup.policy", "compact,delete");
        assertThatThrownBy(topics::createTopics).hasMessageContaining("needs cleanup.policy=compact");
    }

    private TransactionalCommitter createCommitter() {
        return new TransactionalCommitter(
                new JobStore(admin, job, topics), input, KafkaClientFactory.TRANSACTION_TIMEOUT);
    }

    private TransactionalCommitter.RestoredState createTopicsAndRestore() {
        topics.createTopics();
        return restoreState();
    }

    private TransactionalCommitter.RestoredState restoreState() {
        try (TransactionalCommitter committer = createCommitter()) {
            return committer.fenceAndRestore();
        }
    }

    private void commitState(byte[] state, long nextOffset) {
        commitState(state, Map.of(input, new OffsetAndMetadata(nextOffset)));
    }

    private void commitState(byte[] state, Map<TopicPartition, OffsetAndMetadata> nextOffsets) {
        topics.createTopics();
        try (TransactionalCommitter committer = createCommitter();
                Consumer<byte[], ByteBuffer> nonMember =
                        admin.getClientFactory().createGroupConsumer(job.name(), 1)) {
            committer.fenceAndRestore();
            committer.commit(
                    new PartitionProcessor.CommitPayload(
                            StoredState.of(state), Optional.empty(), new byte[0], List.of()),
                    nextOffsets,
                    nonMember.groupMetadata());
        }
    }
}

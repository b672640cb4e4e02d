package io.mcgd.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Batch;
import io.mcgd.decode.InputFormats;
import io.mcgd.scoring.SnapshotEncoder;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotFixtures;
import io.mcgd.task.TrainingListener;
import io.mcgd.tools.broker.TestKafka;
import io.mcgd.train.Trainer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Tests which snapshot versions a follower loads from a topic. */
class SnapshotFollowerTest {
    private static final TrainingConfig CONFIG = TrainingConfig.of(Map.of("label", "y"));

    private final TestKafka kafka = TestKafka.getShared();
    private final String job = TestKafka.createUniqueName("job");
    private final List<Long> receivedVersions = new CopyOnWriteArrayList<>();

    @Test
    void startsFromLatestValidSnapshot() {
        publish(LongStream.rangeClosed(1, 100)
                .mapToObj(this::createSnapshotJson)
                .toArray(String[]::new));
        publish("{", null, createSnapshotJson(101).replace("101", "102"));

        try (SnapshotFollower follower = startFollower()) {
            awaitVersion(follower, 100);
        }

        assertThat(receivedVersions).containsExactly(100L);
    }

    @Test
    void waitsForJobAndIgnoresOlderVersions() {
        try (SnapshotFollower follower = startFollower()) {
            assertThat(follower.getLatest()).isEmpty();
            publish(createSnapshotJson(2));
            awaitVersion(follower, 2);

            publish(createSnapshotJson(1));
            publish("damaged");
            publish(createSnapshotJson(2));
            publish(createSnapshotJson(3), createSnapshotJson(1));
            awaitVersion(follower, 3);
        }

        assertThat(receivedVersions).containsExactly(2L, 3L);
    }

    @Test
    void startsFromHighestVersionAfterRedelivery() {
        publish(LongStream.concat(LongStream.rangeClosed(1, 50), LongStream.rangeClosed(1, 30))
                .mapToObj(this::createSnapshotJson)
                .toArray(String[]::new));

        try (SnapshotFollower follower = startFollower();
                SnapshotHistory history = new SnapshotHistory(Map.of("bootstrap.servers", kafka.address()), job)) {
            awaitVersion(follower, 50);
            assertThat(history.readLatest().version()).isEqualTo(50);
            assertThat(history.readRecent(2, Snapshot::version)).containsExactly(49L, 50L);
        }
        assertThat(receivedVersions).containsExactly(50L);
    }

    @Test
    void followsNewJobAfterTopicIsRecreated() {
        publish(createSnapshotJson(7));
        try (SnapshotFollower follower = startFollower()) {
            awaitVersion(follower, 7);
            kafka.deleteTopic(SnapshotFollower.getTopicName(job));
            assertThat(follower.getLatest()).isPresent();
            // The new topic passes the consumer's offset, so the consumer reports no error.
            publish(createSnapshotJson(1), createSnapshotJson(2), createSnapshotJson(3));
            awaitVersion(follower, 3);
        }
    }

    private SnapshotFollower startFollower() {
        return SnapshotFollower.start(
                Map.of("bootstrap.servers", kafka.address()), job, it -> receivedVersions.add(it.version()));
    }

    private void publish(String... values) {
        kafka.send(SnapshotFollower.getTopicName(job), Arrays.asList(values));
    }

    private static void awaitVersion(SnapshotFollower follower, long version) {
        await().atMost(TestKafka.TIMEOUT)
                .until(() -> follower.getLatest().map(Snapshot::version).orElse(0L) == version);
    }

    private String createSnapshotJson(long version) {
        Batch batch = new Batch();
        InputFormats.JSON
                .createDecoders(CONFIG.getFieldMapping())
                .get()
                .decode(0, null, ByteBuffer.wrap("{\"x\":1,\"y\":2}".getBytes(UTF_8)), batch);
        Trainer trainer = new Trainer(CONFIG);
        trainer.train(batch, TrainingListener.NONE);
        Snapshot snapshot = SnapshotFixtures.of(
                version, 1, CONFIG, trainer.buildServedModel().orElseThrow());
        return new String(SnapshotEncoder.encode(snapshot), UTF_8);
    }
}

package io.mcgd.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.mcgd.scoring.SnapshotEncoder;
import io.mcgd.snapshot.PythonScorerRunner;
import io.mcgd.snapshot.SnapshotFixtures;
import io.mcgd.tools.broker.EmbeddedBroker;
import io.mcgd.tools.broker.TestKafka;
import io.mcgd.train.TrainerHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the Java client, file reloading and the Python consumer against published snapshots. */
class ModelClientTest {
    private static final Map<String, Object> RECORD = Map.of("x", 0.5);

    private final String job = TestKafka.createUniqueName("job");

    /** Returns a snapshot whose prediction equals {@code version}. */
    private static String createSnapshotJson(long version) {
        TrainerHarness harness =
                new TrainerHarness("").train(List.of(TrainerHarness.createRecord("x", 1, "y", version)));
        return new String(
                SnapshotEncoder.encode(SnapshotFixtures.of(version, 1, harness.config, harness.buildServedModel())),
                UTF_8);
    }

    private void publish(TestKafka kafka, String... values) {
        kafka.send(SnapshotFollower.getTopicName(job), List.of(values));
    }

    private static void awaitVersion(ModelClient client, long version) {
        await().atMost(TestKafka.TIMEOUT)
                .until(() -> client.model().map(Model::version).orElse(0L) == version);
        assertThat(client.predict(RECORD)).isEqualTo(new Answer(version, (double) version, Map.of(), List.of()));
    }

    @Test
    void pinsRetainedVersionUntilUnpinned() {
        TestKafka kafka = TestKafka.getShared();
        try (ModelClient client = ModelClient.follow(kafka.address(), job)) {
            assertThatThrownBy(() -> client.await(Duration.ofMillis(1))).isInstanceOf(TimeoutException.class);
            assertThatThrownBy(() -> client.predict(RECORD)).hasMessageContaining("no model yet");
            publish(
                    kafka,
                    LongStream.rangeClosed(1, 40)
                            .mapToObj(ModelClientTest::createSnapshotJson)
                            .toArray(String[]::new));
            awaitVersion(client, 40);

            client.pin(3);
            publish(kafka, createSnapshotJson(41));
            assertThatThrownBy(() -> client.pin(99)).hasMessageContaining("no version 99; its newest is 41");
            awaitVersion(client, 3);
            client.unpin();

            awaitVersion(client, 41);
            assertThatThrownBy(() -> client.predict(Map.of("x", Double.POSITIVE_INFINITY)))
                    .hasMessageContaining("value of x");
            assertThatThrownBy(() -> client.predict("[{},{}]")).hasMessageContaining("one record");
        }
    }

    @Test
    void keepsModelDuringOutageAndResumes(@TempDir Path directory) {
        EmbeddedBroker firstBroker = EmbeddedBroker.start(0, directory);
        int port = firstBroker.getPort();
        TestKafka kafka = new TestKafka(firstBroker.getAddress());
        try (ModelClient client = ModelClient.follow(kafka.address(), job)) {
            try (firstBroker) {
                publish(kafka, createSnapshotJson(1), createSnapshotJson(2));
                awaitVersion(client, 2);
            }
            awaitVersion(client, 2);

            try (EmbeddedBroker secondBroker = EmbeddedBroker.start(port, directory)) {
                publish(new TestKafka(secondBroker.getAddress()), createSnapshotJson(1), createSnapshotJson(3));
                awaitVersion(client, 3);
            }
        }
    }

    @Test
    void reloadsFileAndKeepsLastValidModel(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("model.json"), createSnapshotJson(1));
        try (ModelFile modelFile = new ModelFile(file)) {
            Files.writeString(file, createSnapshotJson(2).substring(0, 200));
            await().during(Duration.ofMillis(500))
                    .until(() -> modelFile.model().orElseThrow().version() == 1);
            Files.writeString(file, createSnapshotJson(2));
            await().atMost(TestKafka.TIMEOUT)
                    .until(() -> modelFile.model().orElseThrow().version() == 2);
        }
    }

    @Test
    void pythonConsumerStartsFromLatestValidSnapshotAndFollowsUpdates() throws Exception {
        PythonScorerRunner.assumeModule("confluent_kafka");
        TestKafka kafka = TestKafka.getShared();
        publish(
                kafka,
                createSnapshotJson(1),
                createSnapshotJson(2),
                createSnapshotJson(1),
                createSnapshotJson(1),
                "{",
                "damaged",
                createSnapshotJson(3).replace("\"version\":3", "\"version\":9"));
        Process python = PythonScorerRunner.start("consumer.py", kafka.address(), job);
        try {
            assertThat(PythonScorerRunner.requestPrediction(python, "{}").getDouble("prediction"))
                    .isEqualTo(2);
            publish(kafka, createSnapshotJson(4), createSnapshotJson(1));
            await().atMost(TestKafka.TIMEOUT)
                    .until(() ->
                            PythonScorerRunner.requestPrediction(python, "{}").getDouble("prediction") == 4);
            kafka.deleteTopic(SnapshotFollower.getTopicName(job));
            publish(kafka, createSnapshotJson(1));
            await().atMost(TestKafka.TIMEOUT)
                    .until(() ->
                            PythonScorerRunner.requestPrediction(python, "{}").getDouble("prediction") == 1);
        } finally {
            python.destroy();
        }
    }
}

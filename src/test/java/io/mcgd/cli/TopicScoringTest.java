package io.mcgd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSON;
import io.mcgd.tools.broker.TestKafka;
import io.mcgd.train.TrainerHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests that {@code predict} on a topic gives the answers of an unbroken run, whatever state a restart has lost. */
class TopicScoringTest {
    private static final List<String> RECORDS = TrainerHarness.createRecords(
            90, i -> TrainerHarness.createRecord("id", "k" + i % 3, "x", i % 10, "y", i * i % 17));

    private final TestKafka kafka = TestKafka.getShared();
    private final String topic = TestKafka.createUniqueName("events");
    private final String outputTopic = TestKafka.createUniqueName("scores");
    private final String defaultGroup = "mcgd-predict-" + topic + "-" + outputTopic;
    private Path model;
    private List<Object> expectedPredictions;

    @BeforeEach
    void trainModel(@TempDir Path directory) throws IOException {
        Path records = Files.write(directory.resolve("in.jsonl"), RECORDS, UTF_8);
        Path predictions = directory.resolve("out.jsonl");
        model = directory.resolve("model.json");
        run("train --label y --key id --lags 2 --input " + records + " --model-out " + model);
        run("predict --model " + model + " --input " + records + " --output " + predictions);
        expectedPredictions = extractPredictions(Files.readAllLines(predictions));
    }

    private static void run(String commandLine) {
        CommandResult.of(commandLine.split(" ")).assertSuccess();
    }

    private void scoreTopic(String options) {
        run("predict --until-end --model %s --bootstrap %s --topic %s --output-topic %s %s"
                .formatted(model, kafka.address(), topic, outputTopic, options));
    }

    private static List<Object> extractPredictions(List<String> answers) {
        return answers.stream()
                .map(it -> JSON.parseObject(it).get("prediction"))
                .toList();
    }

    private void deleteGroup(String group) {
        await().atMost(TestKafka.TIMEOUT).ignoreExceptions().until(() -> {
            kafka.callAdmin(admin -> admin.deleteConsumerGroups(List.of(group)).all());
            return true;
        });
    }

    private void deleteCheckpoints() {
        kafka.listTopics().stream()
                .filter(it -> it.startsWith(outputTopic + "."))
                .forEach(kafka::deleteTopic);
    }

    private void assertUnbrokenAnswers() {
        assertThat(extractPredictions(kafka.readValues(outputTopic))).isEqualTo(expectedPredictions);
    }

    @Test
    void checkpointOutlivesGroupAndInputRetention() {
        kafka.send(topic, RECORDS.subList(0, 40));
        scoreTopic("--group " + topic);
        deleteGroup(topic);
        kafka.callAdmin(
                admin -> admin.deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(39)))
                        .all());
        kafka.send(topic, RECORDS.subList(40, 90));

        scoreTopic("--group " + topic);

        assertUnbrokenAnswers();
    }

    @Test
    void resumesWithoutCheckpointsFromGroupOffsetsOrLastAnswer() {
        kafka.send(topic, RECORDS.subList(0, 30));
        scoreTopic("");
        deleteCheckpoints();
        kafka.send(topic, RECORDS.subList(30, 60));
        scoreTopic("");
        deleteCheckpoints();
        deleteGroup(defaultGroup);
        kafka.send(topic, RECORDS.subList(60, 90));

        scoreTopic("");

        assertUnbrokenAnswers();
    }

    @Test
    void newGroupAndResetOffsetScoreAgain() {
        kafka.send(topic, RECORDS);
        scoreTopic("--group " + topic);
        scoreTopic("");
        kafka.callAdmin(admin -> admin.alterConsumerGroupOffsets(
                        defaultGroup, Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(50)))
                .all());
        scoreTopic("");

        List<Object> predictions = extractPredictions(kafka.readValues(outputTopic));
        assertThat(predictions.subList(90, 180)).isEqualTo(expectedPredictions);
        assertThat(predictions.subList(180, predictions.size())).isEqualTo(expectedPredictions.subList(50, 90));
    }
}

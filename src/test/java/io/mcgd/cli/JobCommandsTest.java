package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.mcgd.tools.broker.TestKafka;
import io.mcgd.train.TrainerHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the inspect, export and predict commands on a Kafka job. */
class JobCommandsTest {
    private final TestKafka kafka = TestKafka.getShared();
    private final String jobName = TestKafka.createUniqueName("job");
    private final String topic = TestKafka.createUniqueName("events");

    private CommandResult run(String commandLine) {
        return CommandResult.of((commandLine + " --bootstrap " + kafka.address() + " --name " + jobName).split(" "));
    }

    private void sendAndTrain(int sampleCount) {
        kafka.send(
                topic,
                TrainerHarness.createRecords(sampleCount, i -> TrainerHarness.createRecord("x", i % 10, "y", i % 7)));
        run("train --label y --lags 1 --horizon 20 --until-end --snapshot-every 1h --topic " + topic)
                .assertSuccess();
    }

    @Test
    void listsHistoryAndExportsAnyVersion(@TempDir Path directory) {
        assertThat(run("inspect").assertInputError()).contains("there is no job " + jobName);
        sendAndTrain(100);
        sendAndTrain(50);

        assertThat(run("inspect").assertSuccess())
                .containsPattern("\n1 +\\S+Z +100 +0:100 +- +converg\\w+\n2 +\\S+Z +150 +0:150 +\\d\\S+ ")
                .contains("version 2 of job " + jobName, "y_lag1");
        assertThat(run("inspect --last 1").assertSuccess()).doesNotContain("0:100");
        run("export --model-version 1 --output " + directory.resolve("old.json"))
                .assertSuccess();
        assertThat(directory.resolve("old.json"))
                .content()
                .isEqualTo(kafka.readValues(jobName + ".snapshots").get(0));
        assertThat(run("inspect --model-version 3").assertInputError()).contains("no version 3");
    }

    @Test
    void trainerContinuesFromHighestVersionAfterRedelivery(@TempDir Path directory) {
        sendAndTrain(30);
        sendAndTrain(30);
        kafka.send(
                jobName + ".snapshots", kafka.readValues(jobName + ".snapshots").subList(0, 1));

        run("export --output " + directory.resolve("model.json")).assertSuccess();
        assertThat(directory.resolve("model.json"))
                .content()
                .isEqualTo(kafka.readValues(jobName + ".snapshots").get(1));
        sendAndTrain(30);
        assertThat(JSON.parseObject(kafka.readValues(jobName + ".snapshots").getLast()))
                .containsEntry("version", 3);
    }

    @Test
    void topicScoringMatchesFileScoringAndResumesWithoutDuplicates(@TempDir Path directory) throws IOException {
        sendAndTrain(60);
        kafka.send(topic, Arrays.asList("{\"x\":", null));
        String outputTopic = TestKafka.createUniqueName("scores");
        String predictCommand = "predict --until-end --topic " + topic + " --output-topic " + outputTopic;

        assertThat(run(predictCommand).err()).contains("Scored 60 samples, and answered 2 with an error.");
        kafka.send(topic, List.of("{\"x\":1}"));
        run(predictCommand).assertSuccess();
        assertThat(run(predictCommand).err()).contains("Scored 0 samples");

        List<JSONObject> predictions =
                kafka.readValues(outputTopic).stream().map(JSON::parseObject).toList();
        assertThat(predictions)
                .extracting(prediction -> prediction.getInteger("offset"))
                .isEqualTo(IntStream.range(0, 63).boxed().toList());
        Path records = Files.write(
                directory.resolve("in.jsonl"), kafka.readValues(topic).subList(0, 60));
        run("predict --input " + records + " --output " + directory.resolve("out.jsonl"))
                .assertSuccess();
        assertThat(predictions.subList(0, 60))
                .extracting(prediction -> prediction.get("prediction"))
                .isEqualTo(Files.readAllLines(directory.resolve("out.jsonl")).stream()
                        .map(line -> JSON.parseObject(line).get("prediction"))
                        .toList());
        assertThat(predictions.get(60)).containsKey("error");
    }
}

package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.mcgd.snapshot.PythonScorerRunner;
import io.mcgd.tools.broker.TestKafka;
import io.mcgd.tools.sim.CartPoleActors;
import io.mcgd.train.TrainerHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Tests {@code --task control} jobs against the embedded broker. */
@Timeout(240)
class TrajectoryTopicTest {
    private final TestKafka kafka = TestKafka.getShared();
    private final String topic = TestKafka.createUniqueName("transitions");
    private final String jobName = TestKafka.createUniqueName("job");

    private String[] buildTrainArguments(Object... options) {
        return Stream.concat(Stream.of("train", "--task", "control", "--hidden", "32"), Stream.of(options))
                .map(String::valueOf)
                .toArray(String[]::new);
    }

    private Process launchTrainer(Path directory, Object... options) throws IOException {
        Stream<Object> jobArguments = Stream.of(
                "--bootstrap",
                kafka.address(),
                "--topic",
                topic,
                "--name",
                jobName,
                "--port",
                0,
                "--snapshot-every",
                "200ms");
        return CliProcessLauncher.launch(
                directory.resolve("trainer.log"),
                buildTrainArguments(
                        Stream.concat(jobArguments, Stream.of(options)).toArray()));
    }

    @Test
    void trainerKilledMidEpisodeMatchesUninterruptedRun(@TempDir Path directory) throws Exception {
        CartPoleActors actors = new CartPoleActors(1);
        List<String> records = TrainerHarness.createRecords(3000, i -> {
            JSONObject record = JSON.parseObject(actors.nextJson(null));
            record.remove("next_obs");
            return record.toString();
        });
        kafka.send(topic, records.subList(0, 1501));
        Process trainer = launchTrainer(directory, "--key", "env");
        try {
            await().atMost(TestKafka.TIMEOUT)
                    .until(() -> kafka.listTopics().contains(jobName + ".snapshots")
                            && !kafka.readValues(jobName + ".snapshots").isEmpty());
            kafka.send(topic, records.subList(1501, records.size()));
        } finally {
            trainer.destroyForcibly().waitFor();
        }
        Path input = Files.write(directory.resolve("records.jsonl"), records);
        Path resumedModel = directory.resolve("resumed.json");
        Path uninterruptedModel = directory.resolve("unbroken.json");

        CommandResult.of(buildTrainArguments(
                        "--bootstrap",
                        kafka.address(),
                        "--topic",
                        topic,
                        "--name",
                        jobName,
                        "--key",
                        "env",
                        "--until-end",
                        "--model-out",
                        resumedModel))
                .assertSuccess();
        CommandResult.of(buildTrainArguments("--input", input, "--key", "env", "--model-out", uninterruptedModel))
                .assertSuccess();

        assertThat(JSON.parseObject(Files.readString(resumedModel)).getJSONArray("layers"))
                .hasSize(2)
                .isEqualTo(
                        JSON.parseObject(Files.readString(uninterruptedModel)).getJSONArray("layers"));
    }

    @Test
    void gymnasiumActorReachesGoalAndSendsNoResetTransitions(@TempDir Path directory) throws Exception {
        PythonScorerRunner.assumeModule("gymnasium, confluent_kafka");
        Process trainer = launchTrainer(directory);
        Process actor = PythonScorerRunner.start(
                "gymnasium_actor.py",
                "--bootstrap",
                kafka.address(),
                "--topic",
                topic,
                "--name",
                jobName,
                "--goal",
                100);
        try {
            assertThat(actor.waitFor()).isZero();
        } finally {
            actor.destroyForcibly().waitFor();
            trainer.destroyForcibly().waitFor();
        }

        List<JSONObject> transitions =
                kafka.readValues(topic).stream().map(JSON::parseObject).toList();
        assertThat(transitions).anyMatch(transition -> transition.getBooleanValue("terminated"));
        assertThat(transitions)
                .as("a Gymnasium reset step would have reward 0")
                .allMatch(transition -> transition.getDoubleValue("reward") == 1);
    }
}

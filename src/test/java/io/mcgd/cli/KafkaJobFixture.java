package io.mcgd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotCodec;
import io.mcgd.tools.broker.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A topic of simulated records and a job that trains on it, both controlled through the CLI. */
final class KafkaJobFixture {
    final String topic;
    final String name = TestKafka.createUniqueName("job");
    final Path recordsFile;

    private final TestKafka kafka;
    private final Path directory;
    private String task = "binary";

    private KafkaJobFixture(TestKafka kafka, Path directory, String topic) {
        this.kafka = kafka;
        this.directory = directory;
        this.topic = topic;
        recordsFile = directory.resolve("records.jsonl");
    }

    KafkaJobFixture(TestKafka kafka, Path directory, int sampleCount) {
        this(kafka, directory, TestKafka.createUniqueName("events"));
        run(List.of("simulate", "ar", "--samples", sampleCount, "--output", recordsFile))
                .assertSuccess();
    }

    /** Creates a job with a new name on the same topic. */
    KafkaJobFixture createSuccessor() {
        return new KafkaJobFixture(kafka, directory, topic);
    }

    void setTask(String newTask) {
        task = newTask;
    }

    void feedRecords(Object... options) {
        run(List.of("feed", recordsFile, "--bootstrap", kafka.address(), "--topic", topic), options)
                .assertSuccess();
    }

    /** Returns the {@code train} arguments, without {@code --until-end}. */
    List<Object> getTrainArguments() {
        return List.of(
                "train",
                "--task",
                task,
                "--label",
                "y",
                "--bootstrap",
                kafka.address(),
                "--topic",
                topic,
                "--name",
                name,
                "--model-out",
                directory.resolve("model.json"),
                "--report",
                directory.resolve("report.json"));
    }

    CommandResult trainUntilEnd(Object... options) {
        return run(
                Stream.concat(getTrainArguments().stream(), Stream.of("--until-end"))
                        .toList(),
                options);
    }

    /** Runs {@code train --until-end} with the job's name, but with neither its topic nor its model options. */
    CommandResult resumeByName(Object... options) {
        return run(
                List.of(
                        "train",
                        "--bootstrap",
                        kafka.address(),
                        "--name",
                        name,
                        "--until-end",
                        "--model-out",
                        directory.resolve("model.json"),
                        "--report",
                        directory.resolve("report.json")),
                options);
    }

    /** Trains, asserts exit status 2, and returns the last line of standard error. */
    String assertTrainingRejected(Object... options) {
        CommandResult result = trainUntilEnd(options);
        assertThat(result.status()).as(result.err()).isEqualTo(2);
        return result.err().lines().reduce("", (previous, current) -> current);
    }

    /** Starts training in a child process, which runs until it is stopped. */
    Process launchTrainer(Object... options) throws IOException {
        return CliProcessLauncher.launch(
                directory.resolve("trainer.log"), concatArguments(getTrainArguments(), options));
    }

    /** Returns the sample counts from the report of the last run. */
    JSONObject readSampleCounts() throws IOException {
        return JSON.parseObject(Files.readString(directory.resolve("report.json")))
                .getJSONObject("samples");
    }

    Snapshot readModel() throws IOException {
        return SnapshotCodec.decode(Files.readAllBytes(directory.resolve("model.json")));
    }

    List<Snapshot> readSnapshots() {
        String snapshotTopic = name + ".snapshots";
        return (kafka.listTopics().contains(snapshotTopic) ? kafka.readValues(snapshotTopic) : List.<String>of())
                .stream()
                        .map(value -> SnapshotCodec.decode(value.getBytes(UTF_8)))
                        .toList();
    }

    /** Returns the predictions of the last run's model for {@code recordsFile}. */
    List<Double> computePredictions() throws IOException {
        return computePredictions(directory.resolve("model.json"));
    }

    /** Trains a model directly on {@code recordsFile}, and returns its predictions for that file. */
    List<Double> computeFileTrainingPredictions() throws IOException {
        Path model = directory.resolve("file-model.json");
        run(List.of("train", "--task", "binary", "--label", "y", "--input", recordsFile, "--model-out", model))
                .assertSuccess();
        return computePredictions(model);
    }

    private List<Double> computePredictions(Path model) throws IOException {
        Path predictionsFile = directory.resolve("scored.jsonl");
        run(List.of("predict", "--model", model, "--input", recordsFile, "--output", predictionsFile))
                .assertSuccess();
        List<String> lines = Files.readAllLines(predictionsFile);
        assertThat(lines).hasSameSizeAs(Files.readAllLines(recordsFile));
        return lines.stream()
                .map(line -> JSON.parseObject(line).getDouble("prediction"))
                .toList();
    }

    private static CommandResult run(List<?> arguments, Object... extraArguments) {
        return CommandResult.of(concatArguments(arguments, extraArguments));
    }

    private static String[] concatArguments(List<?> arguments, Object... extraArguments) {
        return Stream.concat(arguments.stream(), Stream.of(extraArguments))
                .map(String::valueOf)
                .toArray(String[]::new);
    }
}

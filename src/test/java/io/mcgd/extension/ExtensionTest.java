package io.mcgd.extension;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.alibaba.fastjson2.JSON;
import io.mcgd.cli.CommandResult;
import io.mcgd.config.TrainingConfig;
import io.mcgd.train.TrainerCheckpoints;
import io.mcgd.train.TrainerHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Uses a task, a model family and an input format that only test code defines and registers: {@link DifferenceTask},
 * {@link QuadraticModelFamily} and {@code PairsFormat}.
 */
class ExtensionTest {
    private static final int RECORD_COUNT = 20_000;
    private static final String OPTIONS = "task=difference difference-scale=3 architecture=quadratic label=y";

    @TempDir
    private Path directory;

    /** The label is a random walk whose increment is {@code a * b}, which neither a built-in task nor a linear model fits. */
    private static List<String> createRecords(String template) {
        Random random = new Random(1);
        List<String> records = new ArrayList<>();
        double label = 0;
        while (records.size() < RECORD_COUNT) {
            double a = random.nextDouble(-1, 1);
            double b = random.nextDouble(-1, 1);
            label += a * b;
            records.add(template.formatted(a, b, label));
        }
        return records;
    }

    private Path trainModel() throws IOException {
        Path input = Files.write(directory.resolve("walk.pairs"), createRecords("a=%s b=%s y=%s"));
        Path model = directory.resolve("model.json");
        Stream<String> options = Stream.of(OPTIONS.split(" ")).map(option -> "--" + option);
        CommandResult result = CommandResult.of(
                Stream.concat(Stream.of("train", "--input", input.toString(), "--model-out", model.toString()), options)
                        .toArray(String[]::new));
        assertThat(result.status()).as(result.err()).isZero();
        return model;
    }

    @Test
    void commandsTrainAndScoreWithAllThreeExtensions() throws IOException {
        Path model = trainModel();
        Path queries = Files.write(directory.resolve("queries.pairs"), List.of("a=0.5 b=0.8", "a=-0.5 b=0.8"));

        Path output = directory.resolve("predictions.jsonl");

        CommandResult.of(
                "predict", "--model", model.toString(), "--input", queries.toString(), "--output", output.toString());

        assertThat(Files.readAllLines(output).stream()
                        .mapToDouble(line -> JSON.parseObject(line).getDoubleValue("prediction"))
                        .toArray())
                .containsExactly(new double[] {3 * 0.4, 3 * -0.4}, within(0.05));
        assertThat(io.mcgd.client.Model.read(model)
                        .predict(Map.of("a", 0.5, "b", 0.8))
                        .value())
                .isCloseTo(3 * 0.4, within(0.05));
    }

    @Test
    void onnxExportRejectsUnknownModelFamily() throws IOException {
        CommandResult result = CommandResult.of(
                "export",
                "--model",
                trainModel().toString(),
                "--onnx",
                directory.resolve("model.onnx").toString());

        assertThat(result.err()).contains("ONNX cannot express --architecture quadratic");
    }

    @Test
    void restoredTrainerEqualsUninterruptedTrainer() {
        List<String> records = createRecords("{\"a\":%s,\"b\":%s,\"y\":%s}").subList(0, 3000);

        assertThat(TrainerCheckpoints.save(new TrainerHarness(OPTIONS).trainWithRestarts(records).trainer))
                .isEqualTo(TrainerCheckpoints.save(new TrainerHarness(OPTIONS).train(records).trainer));
    }

    @Test
    void otherTasksRejectTheOptionOfTheToyTask() {
        assertThatThrownBy(() -> TrainingConfig.of(Map.of("label", "y", "difference-scale", "2")))
                .hasMessage("--difference-scale needs --task difference.");
    }
}

package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.alibaba.fastjson2.JSON;
import io.mcgd.client.Model;
import io.mcgd.tools.broker.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the commands with {@link PairsFormat}, which is registered only as a service provider of the tests. */
@Timeout(120)
class FormatProviderTest {
    private static final String TRAIN = "train --task regression --label y";
    private static final int RECORD_COUNT = 500;

    @TempDir
    Path directory;

    private Path input;
    private Path model;

    @BeforeEach
    void writeInput() throws IOException {
        model = directory.resolve("model.json");
        input = Files.write(
                directory.resolve("input.pairs"),
                IntStream.range(0, RECORD_COUNT)
                        .mapToObj(i -> "x=" + i % 7 + " id=u" + i % 2 + " y=" + (2 * (i % 7) + 1))
                        .toList());
    }

    private static CommandResult runCommand(Object... arguments) {
        return CommandResult.of(Stream.of(arguments)
                .flatMap(argument ->
                        argument instanceof String words ? Stream.of(words.split(" ")) : Stream.of(argument.toString()))
                .toArray(String[]::new));
    }

    private static void assertPredictionsMatchLabels(List<String> predictions) {
        assertThat(predictions).hasSize(RECORD_COUNT);
        for (int i = 0; i < RECORD_COUNT; i++) {
            assertThat(JSON.parseObject(predictions.get(i)).getDouble("prediction"))
                    .isCloseTo(2 * (i % 7) + 1, within(0.2));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " --format PAIRS"})
    void trainsAndPredictsOnFile(String formatOption) throws IOException {
        Path output = directory.resolve("predictions.jsonl");

        runCommand(TRAIN + formatOption, "--input", input, "--model-out", model).assertSuccess();
        runCommand("predict" + formatOption, "--model", model, "--input", input, "--output", output)
                .assertSuccess();

        assertPredictionsMatchLabels(Files.readAllLines(output));
        assertThat(Model.read(model).predict(Map.of("x", 3, "id", "u1")).value())
                .isCloseTo(7, within(0.2));
    }

    @Test
    void feedsTrainsAndPredictsOnTopic() {
        TestKafka kafka = TestKafka.getShared();
        String topic = TestKafka.createUniqueName("pairs");
        String outputTopic = TestKafka.createUniqueName("predictions");
        String source = "--bootstrap " + kafka.address() + " --topic " + topic;

        runCommand("feed", input, source, "--format pairs --key id --partitions 1")
                .assertSuccess();
        runCommand(
                        TRAIN,
                        source,
                        "--format pairs --until-end --name",
                        TestKafka.createUniqueName("job"),
                        "--model-out",
                        model)
                .assertSuccess();
        runCommand("predict", source, "--until-end --model", model, "--output-topic", outputTopic)
                .assertSuccess();

        assertThat(kafka.readRecords(topic).get(1))
                .extracting(ConsumerRecord::key, ConsumerRecord::value)
                .containsExactly("u1", "x=1 id=u1 y=3");
        assertPredictionsMatchLabels(kafka.readValues(outputTopic));
    }

    @Test
    void unknownFormatErrorListsRegisteredNames() {
        assertThat(runCommand(TRAIN, "--format xml --input", input).assertInputError())
                .contains("'xml'", "csv", "pairs");
        assertThat(runCommand("predict --format xml --model", model, "--input", input)
                        .assertInputError())
                .contains("'xml'", "csv", "pairs");
    }
}

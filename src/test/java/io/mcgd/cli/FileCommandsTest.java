package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.mcgd.http.TestHttpClient;
import io.mcgd.tools.broker.TestKafka;
import io.mcgd.train.TrainerHarness;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the train, predict, inspect, export and serve commands on files. */
class FileCommandsTest {
    @TempDir
    private Path directory;

    @BeforeEach
    void writeRecords() throws IOException {
        List<String> records = new ArrayList<>(TrainerHarness.createRecords(
                300, i -> TrainerHarness.createRecord("x", i % 10, "c", "c" + i % 2, "y", 2 * (i % 10))));
        records.addAll(List.of("{\"x\":", "{\"x\":4}"));
        Files.write(directory.resolve("in.jsonl"), records);
    }

    /**
     * Splits {@code commandLine} at spaces, and resolves each argument that has a file extension against {@code
     * directory}.
     */
    private String[] parseArguments(String commandLine) {
        return Stream.of(commandLine.split(" "))
                .map(argument -> argument.matches("\\w+\\.[a-z]+")
                        ? directory.resolve(argument).toString()
                        : argument)
                .toArray(String[]::new);
    }

    private CommandResult run(String commandLine) {
        return CommandResult.of(parseArguments(commandLine));
    }

    private void trainModel() {
        run("train --input in.jsonl --label y --model-out m.json").assertSuccess();
    }

    private List<JSONObject> readJsonLines(String file) throws IOException {
        return Files.readAllLines(directory.resolve(file)).stream()
                .map(JSON::parseObject)
                .toList();
    }

    @Test
    void trainWritesReportPredictionsAndRejectedRecords() throws IOException {
        run("train --input in.jsonl --label y --horizon 100 --report r.json --predictions p.jsonl --rejected bad.jsonl")
                .assertSuccess();

        JSONObject report = JSON.parseObject(Files.readString(directory.resolve("r.json")));
        assertThat(report).containsKeys("mixing", "status", "drift_events");
        assertThat(report.getJSONObject("samples"))
                .containsAllEntriesOf(Map.of("read", 302, "trained", 300, "unlabelled", 1, "rejected", 1));
        List<JSONObject> predictions = readJsonLines("p.jsonl");
        assertThat(predictions).hasSize(300);
        for (String kind : List.of("live", "served")) {
            double loss = IntStream.range(0, 300)
                    .mapToDouble(i -> Math.pow(predictions.get(i).getDouble(kind) - 2 * (i % 10), 2))
                    .average()
                    .orElseThrow();
            assertThat(report.getJSONObject("loss").getDouble(kind)).isCloseTo(loss, within(1e-9));
        }
        assertThat(readJsonLines("bad.jsonl"))
                .singleElement()
                .satisfies(line -> assertThat(line).containsEntry("position", 301));
    }

    @Test
    void predictWritesOneLinePerRecord() throws IOException {
        trainModel();

        CommandResult result = run("predict --model m.json --input in.jsonl --output out.jsonl");

        List<JSONObject> predictions = readJsonLines("out.jsonl");
        assertThat(result.status()).isZero();
        assertThat(result.err()).contains("1 of 302");
        assertThat(predictions).hasSize(302).allMatch(prediction -> prediction.getLong("version") == 1);
        assertThat(predictions.get(7).getDouble("prediction")).isCloseTo(14, within(0.2));
        assertThat(predictions.get(300)).containsEntry("position", 301).containsKey("error");
    }

    @Test
    void trainAndPredictReadStandardInput() throws Exception {
        for (String commandLine :
                List.of("train --input - --label y --model-out m.json", "predict --model m.json --input -")) {
            Process process = CliProcessLauncher.launch(directory.resolve("log"), parseArguments(commandLine));
            try (OutputStream in = process.getOutputStream()) {
                Files.copy(directory.resolve("in.jsonl"), in);
            }
            assertThat(process.waitFor()).isZero();
        }
        assertThat(Files.readAllLines(directory.resolve("log")))
                .filteredOn(line -> line.startsWith("{\"prediction\""))
                .hasSize(302);
    }

    @Test
    void unknownLabelListsObservedFieldsAndWritesNoModel() {
        CommandResult result = run("train --input in.jsonl --label Y --model-out m.json");

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err().lines().reduce("", (previous, current) -> current))
                .containsPattern("\\bx\\b")
                .containsPattern("\\by\\b");
        assertThat(directory.resolve("m.json")).doesNotExist();
    }

    @Test
    void divergedRunFailsAndWritesNoModel() {
        CommandResult result = run("train --input in.jsonl --label y --step 100 --decay 0 --model-out m.json");

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains("diverged");
        assertThat(directory.resolve("m.json")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource({
        "train --label y, give --input",
        "train --input none.csv --label y, none.csv",
        "train --input in.jsonl --label y --report in.jsonl, already uses",
        "train --input in.jsonl --init m.json --hidden 4, --hidden is 4",
        "train --input in.jsonl --init m.json --format vw, trained on json",
        "train --input in.jsonl --init m.json --predictions m.json, already uses",
        "predict --input in.jsonl, give --model",
        "predict --model in.jsonl --input in.jsonl, checksum",
        "predict --model m.json --input in.jsonl --output m.json, being read",
        "predict --model m.json --topic t, --output-topic",
        "export --model m.json, give --output",
        "export --model m.json --onnx m.json, already uses",
        "inspect --model m.json --model-version 2, a file has one version",
        "serve --model none.json, does not exist",
        "serve --model m.json --port 70000, --port must be",
        "serve --model m.json --token-file in.jsonl, one word"
    })
    void rejectsInvalidArgumentsWithOneLineError(String commandLine, String expectedMessage) {
        trainModel();

        assertThat(run(commandLine).assertInputError()).contains(expectedMessage);
    }

    @Test
    void initResumesWithSnapshotSettings() throws IOException {
        trainModel();
        run("predict --model m.json --input in.jsonl --output out.jsonl").assertSuccess();

        run("train --input in.jsonl --init m.json --predictions p.jsonl --model-out m.json")
                .assertSuccess();

        assertThat(readJsonLines("p.jsonl").get(7).getDouble("served"))
                .isCloseTo(readJsonLines("out.jsonl").get(7).getDouble("prediction"), within(1e-9));
        assertThat(run("inspect --model m.json").assertSuccess()).containsPattern("\n2 +\\S+Z +600 ");
    }

    @Test
    void inspectShowsUnscaledWeightsAndExportPreservesModel() {
        trainModel();

        run("export --model m.json --output copy.json --onnx m.onnx").assertSuccess();

        assertThat(run("inspect --model m.json --top 2").assertSuccess())
                .containsPattern("\nx +\\S+ +(1\\.9[89]|2\\.0[01])");
        assertThat(directory.resolve("copy.json")).hasSameBinaryContentAs(directory.resolve("m.json"));
        assertThat(directory.resolve("m.onnx")).isNotEmptyFile();
        run("train --input in.jsonl --label y --hidden 3 --model-out net.json").assertSuccess();
        assertThat(run("inspect --model net.json").assertSuccess()).containsPattern("\nc=c1 +\\d");
    }

    @Test
    void serveRequiresTokenAndExitsCleanlyOnSigterm() throws Exception {
        trainModel();
        Files.writeString(directory.resolve("token.txt"), "sesame\n");
        Path log = directory.resolve("log");
        Process serve =
                CliProcessLauncher.launch(log, parseArguments("serve --model m.json --port 0 --token-file token.txt"));
        try {
            await().atMost(TestKafka.TIMEOUT).until(() -> Files.readString(log).contains("/predict"));
            TestHttpClient httpClient =
                    new TestHttpClient(Files.readString(log).replaceFirst("(?s).*(http://127.0.0.1:\\d+).*", "$1"));

            assertThat(httpClient.post("{}").statusCode()).isEqualTo(401);
            assertThat(httpClient
                            .post("{\"x\":7}", "Authorization", "Bearer sesame")
                            .body())
                    .startsWith("{\"prediction\":1");
            serve.destroy();
            assertThat(serve.waitFor()).isZero();
        } finally {
            serve.destroyForcibly().waitFor();
        }
    }

    @Test
    void everyCommandHasHelpAndCompletion() {
        String script = run("completion").assertSuccess();

        assertThat(Main.createCommandLine().getSubcommands().keySet())
                .contains("train", "serve")
                .allSatisfy(name -> {
                    assertThat(run(name + " --help").assertSuccess()).contains("Usage: mcgd " + name);
                    assertThat(script).contains("_picocli_mcgd_" + name);
                });
    }
}

package io.mcgd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSON;
import io.mcgd.snapshot.SnapshotFile;
import io.mcgd.train.TrainerHarness;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests when a file run fails, what it leaves behind, and what it says about its input. */
class FileRunTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    @TempDir
    private Path directory;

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

    private Path writeFile(String name, String text) throws IOException {
        return Files.writeString(directory.resolve(name), text);
    }

    /** Trains on 900 records, in which single quotes stand for double quotes, and writes m.json. */
    private CommandResult train(String options, IntFunction<String> recordFactory) throws IOException {
        writeFile(
                "in.jsonl",
                String.join("\n", TrainerHarness.createRecords(900, recordFactory))
                        .replace('\'', '"'));
        return run("train --input in.jsonl --model-out m.json " + options);
    }

    private List<Double> predict(String fileName, String records) throws IOException {
        writeFile(fileName, records);
        run("predict --model m.json --output out.jsonl --input " + fileName).assertSuccess();
        return Files.readAllLines(directory.resolve("out.jsonl")).stream()
                .map(line -> JSON.parseObject(line).getDouble("prediction"))
                .toList();
    }

    /** The process blocks on its standard output until the signal has been sent, so it cannot finish first. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void signalFailsTrainingOnRegularFile(boolean isRedirected) throws Exception {
        Path input = writeFile("in.csv", "x,y\n" + "1,2\n".repeat(2_000_000));
        Path model = writeFile("m.json", "old");
        Path report = writeFile("r.json", "old");
        Path log = directory.resolve("log");
        Process process = CliProcessLauncher.createProcessBuilder(
                        log,
                        List.of(),
                        Main.class,
                        List.of(parseArguments(
                                "train --format csv --label y --model-out m.json --report r.json --predictions - --input "
                                        + (isRedirected ? "-" : "in.csv"))))
                .redirectInput(input.toFile())
                .redirectErrorStream(false)
                .redirectError(log.toFile())
                .redirectOutput(ProcessBuilder.Redirect.PIPE)
                .start();
        try {
            assertThat(process.getInputStream().read()).isEqualTo('{');
            process.toHandle().destroy();
            process.getInputStream().transferTo(OutputStream.nullOutputStream());

            assertThat(process.waitFor()).isEqualTo(1);
            assertThat(log).content().contains("interrupted before the end");
            assertThat(model).hasContent("old");
            assertThat(report).hasContent("old");
        } finally {
            process.destroyForcibly().waitFor();
        }
    }

    @Test
    void signalStopsTrainingOnPipeCleanly() throws Exception {
        Process process = CliProcessLauncher.launch(
                directory.resolve("log"),
                parseArguments("train --input - --label y --model-out m.json --predictions p.jsonl"));
        try (OutputStream in = process.getOutputStream()) {
            in.write("{\"x\":1,\"y\":2}\n".getBytes(UTF_8));
            in.flush();
            await().atMost(TIMEOUT)
                    .until(() -> directory.resolve("p.jsonl").toFile().length() > 0);
            process.toHandle().destroy();

            assertThat(process.waitFor()).isZero();
            assertThat(directory.resolve("m.json")).isNotEmptyFile();
        } finally {
            process.destroyForcibly().waitFor();
        }
    }

    @Test
    void failedScoringLeavesOutput() throws IOException {
        train("--label y", i -> "{'x':%d,'y':1}".formatted(i % 3)).assertSuccess();
        Path output = writeFile("out.jsonl", "old");
        writeFile("bad.jsonl", "{\"x\":");

        run("predict --model m.json --input bad.jsonl --output out.jsonl").assertInputError();

        assertThat(output).hasContent("old");
    }

    @Test
    void mostlyRejectedInputFailsAndLeavesModel() throws IOException {
        Path model = writeFile("m.json", "old");

        CommandResult result = train(
                "--task control",
                i -> i == 0 ? "{" : "{'obs':1,'reward':1,'action':%s}".formatted(i % 4 == 0 ? "2.0" : "0.37"));

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains("676 of the 900 samples", "at position 2, the field action holds", "0.37");
        assertThat(model).hasContent("old");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'terminals':%s",
                "'Terminal':%s",
                "'is_terminal':%1$s,'is_last':%1$s",
                "'dones':%s,'timeouts':false",
                "'terminal':true,'terminated':%s"
            })
    void readsOtherNamesOfTerminated(String fields) throws IOException {
        train(
                        "--task value --discount 0.9",
                        i -> "{'obs':%d,'reward':1,%s}".formatted(i % 3, fields.formatted(i % 3 == 2)))
                .assertSuccess();

        assertThat(predict("query.jsonl", "{\"obs\":0}").getFirst()).isCloseTo(2.71, within(0.1));
    }

    @Test
    void timeoutsTruncate() throws IOException {
        CommandResult result = train(
                "--task value --discount 0.9",
                i -> "{'obs':0,'next_obs':0,'reward':1,'dones':%1$s,'timeouts':%1$s}".formatted(i % 5 == 4));

        assertThat(result.assertSuccess()).contains("180 episodes ended").doesNotContain("Warning");
        assertThat(predict("query.jsonl", "{\"obs\":0}").getFirst()).isCloseTo(10, within(0.2));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
value   | 'obs':1,'reward':1,'dones':%s        | dones does not distinguish
value   | 'obs':1,'rewards':1                  | not read: rewards
value   | 'observations':[1,2],'reward':1      | not read: observations
control | 'obs':1,'reward':1,'actions':1       | not read: actions
value   | 'obs':1,'reward':1,'next_observations':2 | rename next_observations
""")
    void unreadTransitionFieldFailsWithItsName(String task, String fields, String expectedMessage) throws IOException {
        CommandResult result = train("--task " + task, i -> "{" + fields.formatted(i % 3 == 2) + "}");

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains(expectedMessage);
        assertThat(directory.resolve("m.json")).doesNotExist();
    }

    @Test
    void warnsOfPossibleActorFieldWithoutKey() throws IOException {
        IntFunction<String> records = i -> "{'robot':%1$d,'obs':%1$d,'reward':%1$d}".formatted(i % 2);

        assertThat(train("--task value", records).assertSuccess()).contains("not read: robot", "--key");
        assertThat(train("--task value --key robot", records).assertSuccess()).doesNotContain("Warning");
        assertThat(train("--task value --ignore robot", records).assertSuccess())
                .doesNotContain("Warning");
    }

    @ParameterizedTest
    @CsvSource({"multiclass, 225", "binary, 450", "regression, 3"})
    void summarySaysThatInputIsSortedByLabel(String task, int runLength) throws IOException {
        String options = "--label y --horizon 100 --task " + task;

        assertThat(train(options, i -> "{'x':%d,'y':%d}".formatted(i % 7, i / runLength))
                        .assertSuccess())
                .contains("sorted by label")
                .doesNotContain("--lags");
        assertThat(train(options, i -> "{'x':%d,'y':%d}".formatted(i % 7, i / 100 % 2))
                        .assertSuccess())
                .doesNotContain("sorted by label");
    }

    @Test
    void upperCaseHeaderGivesSameModelAndScores() throws IOException {
        String rows = String.join(
                "\n",
                TrainerHarness.createRecords(100, i -> "%d,%d,%d,%d".formatted(i, i % 3, i % 5, i % 3 * (i % 5))));
        String command = "train --input in.csv --label y --ignore id --categorical c --cross c:x --model-out m.json";
        writeFile("in.csv", "id,c,x,y\n" + rows);
        run(command).assertSuccess();
        List<Double> expected = predict("query.csv", "c,x\n1,2\nTotal,3");

        writeFile("in.csv", "ID,C,X,Y\n" + rows + "\nTotal,99,200,198");
        run(command).assertSuccess();

        assertThat(predict("query.csv", "C,X\n1,2\nTotal,3")).hasSize(2).isEqualTo(expected);
    }

    @Test
    void pastedJobFileGivesSameSettings() throws IOException {
        writeFile("in.csv", "caf\u00E9,a,b,y\n1,1,1,2\n2,1,1,3\n");
        String command = "train --input in.csv --config job.yaml --model-out m.json";
        writeFile(
                "job.yaml",
                "task: regression\nlabel: y\nlags: 2\nignore: a,b\ncategorical:\n  - caf\u00E9\nhorizon: 10\n");
        run(command).assertSuccess();
        Map<String, String> expected =
                SnapshotFile.read(directory.resolve("m.json")).config().getSettings();

        writeFile(
                "job.yaml",
                "\uFEFF```yaml\r\ntask:\u00A0\uFF52egression\u00A0# note\r\nlabel\u00A0: \u201Cy\u201D\u00A0\nlags\uFF1A\uFF12\nignore: a,\u00A0b\ncategorical:\n\u00A0\u00A0\u2013\u00A0cafe\u0301\n\u200Bhorizon: \uFF11\uFF10\n```\n");
        run(command).assertSuccess();

        assertThat(SnapshotFile.read(directory.resolve("m.json")).config().getSettings())
                .isEqualTo(expected);
    }
}

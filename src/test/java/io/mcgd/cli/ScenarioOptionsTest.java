package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the scenario options of the {@code simulate} command. */
class ScenarioOptionsTest {
    @TempDir
    Path directory;

    private List<JSONObject> simulateRecords(String... options) throws IOException {
        Path file = directory.resolve("records.jsonl");
        Stream<String> commonArguments = Stream.of("simulate", "--samples", "50", "--output", file.toString());
        CommandResult.of(Stream.concat(commonArguments, Stream.of(options)).toArray(String[]::new))
                .assertSuccess();
        return Files.readAllLines(file).stream().map(JSON::parseObject).toList();
    }

    @Test
    void truthFileWeightsReproduceNoiselessLabels() throws IOException {
        Path truthFile = directory.resolve("truth.json");
        List<JSONObject> records =
                simulateRecords("least-squares", "--features", "1", "--noise", "0", "--truth", truthFile.toString());
        double trueWeight = JSON.parseObject(Files.readString(truthFile)).getDoubleValue("x1");
        assertThat(records)
                .hasSize(50)
                .allSatisfy(record -> assertThat(record.getDoubleValue("y"))
                        .isCloseTo(trueWeight * record.getDoubleValue("x1"), within(1e-6)));
    }

    @Test
    void walkAcceptsMatrixFileOrNamedChain() throws IOException {
        Path matrix = Files.writeString(directory.resolve("p.csv"), "0.5,0.5,0\n0.25,0.5,0.25\n0,0.5,0.5\n");
        assertThat(simulateRecords("walk", "--matrix", matrix.toString()))
                .allSatisfy(record -> assertThat(record.getDoubleValue("weight"))
                        .isCloseTo(record.getIntValue("node") == 1 ? 2 / 3.0 : 4 / 3.0, within(1e-8)));
        assertThat(simulateRecords("walk", "--chain", "one-way-ring", "--nodes", "100").stream()
                        .map(record -> record.getInteger("node"))
                        .toList())
                .isSorted();
    }

    @Test
    void networkLearnsXorAndLinearModelDoesNot() throws IOException {
        String records = directory.resolve("xor.csv").toString();
        CommandResult.of("simulate", "xor", "--samples", "50000", "--output", records)
                .assertSuccess();
        assertThat(trainAndGetServedLoss(records)).isGreaterThan(0.68);
        assertThat(trainAndGetServedLoss(records, "--hidden", "16")).isLessThan(0.45);
    }

    private double trainAndGetServedLoss(String records, String... options) throws IOException {
        Path report = directory.resolve("report.json");
        Stream<String> commonArguments = Stream.of(
                "train", "--input", records, "--task", "binary", "--label", "y", "--report", report.toString());
        CommandResult.of(Stream.concat(commonArguments, Stream.of(options)).toArray(String[]::new))
                .assertSuccess();
        return JSON.parseObject(Files.readString(report)).getJSONObject("loss").getDoubleValue("served");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ar --rho 0.5                   | --rho does not apply
            xor --rho 1                    | --rho must be above -1
            least-squares --noise-rho NaN  | --noise-rho must be above -1
            least-squares --features 0     | --features must be from 1
            walk --noise -1                | --noise must be from 0
            walk --chain ring              | --chain must be one of simple, max-degree, metropolis,
            walk --nodes 3                 | --nodes must be from 4
            walk --nodes 5 --matrix p.csv  | --matrix cannot be combined
            """)
    void rejectsInvalidOptions(String options, String expectedMessage) {
        assertThat(CommandResult.of(("simulate --samples 0 " + options).split(" "))
                        .assertInputError())
                .contains(expectedMessage);
    }
}

package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.mcgd.train.TrainerHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the JSON report and the summary that {@code train} writes. */
class TrainingReportWriterTest {
    @TempDir
    private Path directory;

    private String runTrain(Path input, String... options) {
        Stream<String> commonArguments = Stream.of(
                "train",
                "--input",
                input.toString(),
                "--label",
                "y",
                "--report",
                directory.resolve("report.json").toString());
        return CommandResult.of(
                        Stream.concat(commonArguments, Stream.of(options)).toArray(String[]::new))
                .assertSuccess();
    }

    private JSONObject readReport() throws IOException {
        return JSON.parseObject(Files.readString(directory.resolve("report.json")));
    }

    @Test
    void reportsSingleDriftEvent() throws IOException {
        Path input = directory.resolve("drift.csv");
        CommandResult.of(
                        "simulate",
                        "drift",
                        "--rho",
                        "0.5",
                        "--period",
                        "15000",
                        "--samples",
                        "30000",
                        "--output",
                        input.toString())
                .assertSuccess();

        assertThat(runTrain(input))
                .contains("Verdict: converged; drift events: 1")
                .doesNotContain("does not beat");
        JSONObject report = readReport();
        assertThat(report).containsEntry("status", "converged").containsEntry("drift_events", 1);
        assertThat(report.getLong("last_drift_at")).isBetween(15_001L, 19_000L);
        JSONObject mixing = report.getJSONObject("mixing");
        // The autocorrelation time is 5/3 for the gradients of the ten features, and 3 for that of the intercept.
        assertThat(mixing.getDouble("autocorrelation_time")).isCloseTo(1.79, withinPercentage(30));
        assertThat(mixing.getDouble("effective_samples") * mixing.getDouble("autocorrelation_time"))
                .isCloseTo(30_000, withinPercentage(0.01));
    }

    @Test
    void reportsUninformativeModelBeatsNeitherBaseline() throws IOException {
        Random random = new Random(1);
        int[] label = {0};
        Path input = Files.write(directory.resolve("sticky.jsonl"), TrainerHarness.createRecords(20_000, i -> {
            label[0] ^= random.nextDouble() < 0.005 ? 1 : 0;
            return TrainerHarness.createRecord("x", random.nextGaussian(), "y", label[0]);
        }));

        assertThat(runTrain(input, "--task", "binary"))
                .contains(
                        "By log loss, the served model does not beat the class prior or repeating the last label (try --lags 3).");
    }

    @Test
    void firstHorizonIsExcludedFromSummaryButIncludedInReportLoss() throws IOException {
        Random random = new Random(1);
        Path input = Files.write(directory.resolve("warm.jsonl"), TrainerHarness.createRecords(5000, i -> {
            double x = random.nextGaussian();
            return TrainerHarness.createRecord("x", x, "y", 20 + 2 * x + 0.1 * random.nextGaussian());
        }));

        assertThat(runTrain(input))
                .contains("Scores after the first horizon of 1,000 samples:")
                .containsPattern("served model +0\\.0[01]")
                .doesNotContain("does not beat");
        assertThat(readReport().getJSONObject("loss").getDouble("served")).isCloseTo(404 / 5.0, withinPercentage(3));
        assertThat(readReport().getByPath("comparison.beats_baselines.served")).isEqualTo(true);
        assertThat(runTrain(input, "--horizon", "5000")).contains("too short").doesNotContain("does not beat");
        assertThat(readReport().getByPath("comparison.beats_baselines.served")).isNull();
    }

    @Test
    void slowMixingWalkReportsAutocorrelationTimeLowerBound() throws IOException {
        Path input = directory.resolve("ring.csv");
        String simulateCommand =
                "simulate walk --chain two-way-ring --nodes 100 --features 3 --samples 200000 --output";
        CommandResult.of(Stream.concat(Stream.of(simulateCommand.split(" ", -1)), Stream.of(input.toString()))
                        .toArray(String[]::new))
                .assertSuccess();

        assertThat(runTrain(input, "--ignore", "node")).contains("The autocorrelation time is at least");
        assertThat(readReport().getJSONObject("mixing").getDouble("autocorrelation_time"))
                .as("the chain's spectrum gives 26.7")
                .isBetween(15.0, 26.7);
    }

    @Test
    void shortRunReportsNullAutocorrelationTime() throws IOException {
        runTrain(Files.writeString(directory.resolve("two.csv"), "x,y\n1,2\n2,4\n"));

        assertThat(readReport()).containsEntry("status", "converging");
        assertThat(readReport().getJSONObject("mixing")).containsEntry("autocorrelation_time", null);
    }
}

package io.mcgd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSON;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Tests the file and standard output modes of the {@code simulate} command. */
@Timeout(120)
class SimulateCommandTest {
    @TempDir
    Path directory;

    private Path simulateToFile(String fileName, String seed) {
        Path file = directory.resolve(fileName);
        CommandResult.of("simulate", "ar", "--samples", "300", "--seed", seed, "--output", file.toString())
                .assertSuccess();
        return file;
    }

    @Test
    void seedGivesIdenticalBytesOnEveryJdk() throws IOException {
        CRC32 checksum = new CRC32();
        checksum.update(Files.readAllBytes(simulateToFile("a.jsonl", "7")));
        assertThat(checksum.getValue()).isEqualTo(3004471724L);
        assertThat(Files.mismatch(directory.resolve("a.jsonl"), simulateToFile("b.jsonl", "8")))
                .isPositive();
    }

    @Test
    void gzipCsvMatchesJsonRecords() throws IOException {
        List<String> json = Files.readAllLines(simulateToFile("a.jsonl", "1"));
        List<String> csv;
        try (InputStream in = new GZIPInputStream(Files.newInputStream(simulateToFile("a.csv.gz", "1")))) {
            csv = new String(in.readAllBytes(), UTF_8).lines().toList();
        }
        assertThat(csv.get(0)).startsWith("x1,x2,").endsWith(",x50,y");
        assertThat(csv.subList(1, csv.size()))
                .hasSize(300)
                .isEqualTo(json.stream()
                        .map(line -> line.replaceAll("\"\\w+\":|[{}]", ""))
                        .toList());
    }

    @Test
    void exitsSilentlyOnBrokenPipe() throws Exception {
        Process process =
                CliProcessLauncher.launchWithPipedOutput(directory.resolve("errors"), "simulate", "autoregressive");
        try {
            try (BufferedReader records = process.inputReader(UTF_8)) {
                assertThat(records.readLine()).startsWith("{\"x1\":");
            }
            assertThat(process.waitFor()).isZero();
            assertThat(directory.resolve("errors")).isEmptyFile();
        } finally {
            process.destroyForcibly();
        }
    }

    @Test
    void sigtermEndsRateLimitedStreamAtRecordBoundary() throws Exception {
        Process process = CliProcessLauncher.launchWithPipedOutput(
                directory.resolve("errors"), "simulate", "ar", "--rate", "0.001");
        try (BufferedReader records = process.inputReader(UTF_8)) {
            assertThat(JSON.parseObject(records.readLine())).hasSize(51);
            process.toHandle().destroy();
            assertThat(records.read()).isEqualTo(-1);
            assertThat(process.waitFor()).isZero();
        } finally {
            process.destroyForcibly();
        }
    }

    @Test
    void rejectsInvalidArguments() {
        assertThat(CommandResult.of("simulate", "arr").assertInputError()).contains("no scenario 'arr'");
        assertThat(CommandResult.of("simulate", "ar", "--samples", "-1").assertInputError())
                .contains("--samples must be");
        String unwritablePath = directory.resolve("missing/a.csv").toString();
        assertThat(CommandResult.of("simulate", "ar", "--output", unwritablePath)
                        .assertInputError())
                .contains("cannot write " + unwritablePath);
    }
}

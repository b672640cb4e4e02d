package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mcgd.tools.broker.TestKafka;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the {@code demo} command. */
class DemoCommandTest {
    @ParameterizedTest
    @CsvSource({"ar, held-out loss 0.", "cartpole, mean episode length"})
    void consumerReceivesNewVersionsAndExitsCleanlyOnSigterm(
            String scenario, String expectedScoreText, @TempDir Path directory) throws Exception {
        Path log = directory.resolve("demo.log");
        Process demo = CliProcessLauncher.launch(log, "demo", "--port", "0", "--scenario", scenario);
        try {
            await().atMost(TestKafka.TIMEOUT)
                    .until(() -> Files.readAllLines(log).stream()
                                    .filter(line -> line.startsWith("consumer: version"))
                                    .count()
                            >= 2);
            demo.destroy();

            assertThat(demo.waitFor()).isZero();
        } finally {
            demo.destroyForcibly().waitFor();
        }
        assertThat(Files.readString(log))
                .contains(expectedScoreText, "Trained on")
                .doesNotContain("Exception");
        assertThat(directory.toFile().list())
                .as("the broker's data directory is deleted")
                .containsExactly("demo.log");
    }

    @Test
    void unknownScenarioErrorListsWireNames() {
        assertThat(CommandResult.of("demo", "--scenario", "cart_pole").assertInputError())
                .isEqualTo("mcgd: --scenario must be one of ar, drift, cartpole, not 'cart_pole'.");
    }
}

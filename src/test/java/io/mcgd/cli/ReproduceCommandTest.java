package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the output files and argument validation of the {@code reproduce} command. */
class ReproduceCommandTest {
    @TempDir
    Path directory;

    @Test
    void printsTablesAndWritesTablesAndPlots() throws IOException {
        String output = CommandResult.of(
                        "reproduce", "noise", "walks", "errors", "--seeds", "1", "--output", directory.toString())
                .assertSuccess();
        for (String experiment : List.of("noise", "walks", "errors")) {
            assertThat(output).contains(Files.readString(directory.resolve(experiment + ".md")));
        }
        assertThat(output).contains("| SGD-32, average |", "| one-way-ring |", "| 0.5 / k, fixed | yes |");
        for (String plot : List.of("noise", "graph-exact", "ring", "errors-logistic")) {
            assertThat(ImageIO.read(directory.resolve(plot + ".png").toFile()).getWidth())
                    .isPositive();
            assertThat(directory.resolve(plot + ".csv")).content().startsWith("method,samples,median\n");
        }
    }

    @Test
    void rejectsInvalidArgumentsBeforeRunning() throws IOException {
        assertThat(CommandResult.of("reproduce", "--seeds", "0").assertInputError())
                .contains("--seeds must be");
        assertThat(CommandResult.of("reproduce", "ring").assertInputError()).contains("ring");
        Path file = Files.createFile(directory.resolve("file"));
        assertThat(CommandResult.of("reproduce", "--output", file.toString()).assertInputError())
                .contains("cannot write to");
    }
}

package io.mcgd.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.cli.CommandResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs a program from the PATH, and skips the test if the program is not installed. */
public final class ExternalCommandRunner {
    private ExternalCommandRunner() {}

    public static CommandResult run(String... command) throws IOException, InterruptedException {
        ProgramAssumptions.assumeInstalled(command[0]);
        Path stderrFile = Files.createTempFile("mcgd-tool", ".log");
        try {
            Process process = new ProcessBuilder(command)
                    .redirectError(stderrFile.toFile())
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new CommandResult(process.waitFor(), output, Files.readString(stderrFile));
        } finally {
            Files.delete(stderrFile);
        }
    }
}

package io.mcgd.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** JUnit assumptions that skip a test if an external program is not installed. */
public final class ProgramAssumptions {
    private ProgramAssumptions() {}

    public static void assumeInstalled(String program) {
        assumeTrue(
                Stream.of(System.getenv("PATH").split(File.pathSeparator))
                        .anyMatch(directory -> Files.isExecutable(Path.of(directory, program))),
                program + " is not on the PATH");
    }
}

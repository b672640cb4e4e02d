package io.mcgd.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs the CLI in a child JVM, so that a test can send it signals. */
public final class CliProcessLauncher {
    private static final String VECTOR_MODULE_OPTION = "--add-modules=jdk.incubator.vector";

    private CliProcessLauncher() {}

    static Process launch(Path logFile, String... arguments) throws IOException {
        return launch(logFile, List.of(), Main.class, List.of(arguments));
    }

    public static Process launch(Path logFile, List<String> jvmOptions, Class<?> mainClass, List<String> arguments)
            throws IOException {
        return createProcessBuilder(logFile, jvmOptions, mainClass, arguments).start();
    }

    /** Starts the CLI with its standard output piped to the caller, and its standard error in {@code errorFile}. */
    static Process launchWithPipedOutput(Path errorFile, String... arguments) throws IOException {
        ProcessBuilder builder = createProcessBuilder(errorFile, List.of(), Main.class, List.of(arguments));
        // The JVM prints a warning for an incubator module, and errorFile must contain only the CLI's output.
        builder.command().remove(VECTOR_MODULE_OPTION);
        return builder.redirectErrorStream(false)
                .redirectOutput(ProcessBuilder.Redirect.PIPE)
                .redirectError(errorFile.toFile())
                .start();
    }

    static ProcessBuilder createProcessBuilder(
            Path logFile, List<String> jvmOptions, Class<?> mainClass, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                VECTOR_MODULE_OPTION,
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + logFile.getParent(),
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(jvmOptions);
        command.add(mainClass.getName());
        command.addAll(arguments);
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(logFile.toFile()));
    }
}

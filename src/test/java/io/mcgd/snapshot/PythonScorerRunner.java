package io.mcgd.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs the scripts in examples/python with the interpreter in the PYTHON environment variable, or python3 by default.
 */
public final class PythonScorerRunner {
    private static final String INTERPRETER = System.getenv().getOrDefault("PYTHON", "python3");

    private PythonScorerRunner() {}

    /** Skips the test unless Python is installed and can import {@code module}. */
    public static void assumeModule(String module) throws InterruptedException {
        try {
            assumeTrue(
                    new ProcessBuilder(INTERPRETER, "-c", "import " + module)
                                    .start()
                                    .waitFor()
                            == 0,
                    "Python cannot import " + module);
        } catch (IOException e) {
            abort("Python is not installed");
        }
    }

    public static Process start(String script, Object... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(INTERPRETER, "-B", "examples/python/" + script));
        Stream.of(arguments).forEach(argument -> command.add(argument.toString()));
        return new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    /** Writes {@code record} to the process and blocks until it reads the response line. */
    public static JSONObject requestPrediction(Process process, String record) throws IOException {
        process.outputWriter(UTF_8).append(record).append('\n').flush();
        String line = process.inputReader(UTF_8).readLine();
        assertThat(line).as("Python's response to " + record).isNotNull();
        return JSON.parseObject(line);
    }
}

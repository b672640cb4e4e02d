package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mcgd.http.TestHttpClient;
import io.mcgd.testing.ExternalCommandRunner;
import io.mcgd.tools.broker.EmbeddedBroker;
import io.mcgd.tools.broker.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A substitute for a container engine: runs the image's command as local processes, with an embedded broker. Only
 * addresses, ports and mount paths are rewritten.
 */
final class LocalContainers implements AutoCloseable {
    /**
     * The arguments, environment and mounts of a container. {@code files} maps each mounted file's path in the
     * container to its content.
     */
    record ContainerSpec(List<String> arguments, Map<String, String> environment, Map<String, String> files) {}

    record RunningContainer(Process process, Path log) {
        TestHttpClient createHttpClient() throws IOException {
            return new TestHttpClient("http://127.0.0.1:" + awaitPort());
        }

        int runHealthCheck() throws IOException, InterruptedException {
            return LocalContainers.runHealthCheck(awaitPort());
        }

        /** Sends SIGTERM, as a container engine does, and asserts exit status 0 and no ignored MCGD_ variable. */
        void assertStopsCleanly() throws IOException, InterruptedException {
            process.destroy();
            assertThat(process.waitFor(TestKafka.TIMEOUT.toSeconds(), TimeUnit.SECONDS))
                    .isTrue();
            String output = Files.readString(log);
            assertThat(process.exitValue()).as(output).isZero();
            assertThat(output).doesNotContain("ignoring MCGD_");
        }

        private int awaitPort() throws IOException {
            await().atMost(TestKafka.TIMEOUT)
                    .until(() -> !process.isAlive() || createUrlMatcher().find());
            Matcher urlMatcher = createUrlMatcher();
            assertThat(urlMatcher.find()).as(Files.readString(log)).isTrue();
            return Integer.parseInt(urlMatcher.group(1));
        }

        private Matcher createUrlMatcher() throws IOException {
            return Pattern.compile("http://127\\.0\\.0\\.1:(\\d+)/").matcher(Files.readString(log));
        }
    }

    private final Path directory;
    private final EmbeddedBroker broker;
    private final List<Process> processes = new ArrayList<>();

    /** Starts a dedicated broker rather than the shared one, because topics and jobs use their deployed names. */
    LocalContainers(Path directory) {
        this.directory = directory;
        broker = EmbeddedBroker.start(0, directory.resolve("kafka"));
    }

    static int runHealthCheck(int port) throws IOException, InterruptedException {
        return ExternalCommandRunner.run("env", "MCGD_PORT=" + port, "docker/healthcheck")
                .status();
    }

    /** Writes {@code files} under {@code root}, which represents the container's root directory. */
    static void writeMountedFiles(Map<String, String> files, Path root) throws IOException {
        for (var file : files.entrySet()) {
            Path target = Path.of(root + file.getKey());
            Files.createDirectories(target.getParent());
            Files.writeString(target, file.getValue());
        }
    }

    TestKafka getKafka() {
        return new TestKafka(broker.getAddress());
    }

    RunningContainer start(ContainerSpec spec) throws IOException {
        Path root = Files.createTempDirectory(directory, "container");
        writeMountedFiles(spec.files(), root);
        UnaryOperator<String> toLocalValue = text -> text.startsWith("/")
                ? root + text
                : text.replaceFirst("^kafka:\\d+$", broker.getAddress()).replace("0.0.0.0", "127.0.0.1");

        Map<String, String> environment = new HashMap<>(Dockerfile.read().getEnvironment());
        environment.remove("PATH");
        environment.putAll(spec.environment());
        environment.replaceAll((name, value) -> name.equals("MCGD_PORT") ? "0" : toLocalValue.apply(value));

        // Use C1 only; otherwise JIT compilation in several short-lived JVMs saturates the CPU.
        String jvmOptions = "-XX:TieredStopAtLevel=1 " + environment.get("JAVA_OPTS");
        Path log = root.resolve("log");
        ProcessBuilder builder = CliProcessLauncher.createProcessBuilder(
                log,
                List.of(jvmOptions.split(" ")),
                Main.class,
                spec.arguments().stream().map(toLocalValue).toList());
        builder.environment().putAll(environment);
        Process process = builder.start();
        processes.add(process);
        return new RunningContainer(process, log);
    }

    @Override
    public void close() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
        broker.close();
    }
}

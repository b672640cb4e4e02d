package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.base.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Tests the resolution of option values from flags, environment variables and the YAML job file. */
class OptionResolverTest {
    @Command(name = "job")
    static final class JobCommand implements Runnable {
        @Option(names = "--config")
        Path config;

        @Option(names = "--label", required = true)
        String label;

        @Option(names = "--model-out")
        String modelOut;

        @Option(names = "--port")
        int port;

        @Option(names = "--token")
        int token;

        @Option(names = "--every")
        Duration interval;

        @Option(names = "--until-end")
        boolean untilEnd;

        @Option(names = "--ignore", split = ",")
        List<String> ignore;

        @Option(names = "--box", split = ",")
        double[] box;

        @Option(names = "--kafka-property")
        Map<String, String> properties;

        @Override
        public void run() {
            InputException.require(port >= 0, "--port must be 0 or more.");
        }
    }

    @TempDir
    Path directory;

    private final JobCommand job = new JobCommand();
    private final Map<String, String> environment = new HashMap<>();

    private CommandResult runWithConfig(String yaml, String... flags) throws IOException {
        Path file = Files.writeString(directory.resolve("job.yaml"), yaml);
        environment.putIfAbsent("MCGD_CONFIG", file.toString());
        CommandLine root = Main.configure(Main.createCommandLine().addSubcommand(job), environment);
        return CommandResult.of(
                root, Stream.concat(Stream.of("job"), Stream.of(flags)).toArray(String[]::new));
    }

    @Test
    void readsEveryOptionTypeFromFile() throws IOException {
        runWithConfig("""
                label: "@y"
                model_out: a=b ${HOME}.json
                every: 100ms
                until-end: true
                ignore: a, b c
                box: [-1, 1.5]
                kafka-property:
                  sasl.jaas.config: 'Plain required password="a,b";'
                  ssl.endpoint.identification.algorithm: ""
                """).assertSuccess();
        assertThat(job.label).isEqualTo("@y");
        assertThat(job.modelOut).isEqualTo("a=b ${HOME}.json");
        assertThat(job.interval).hasMillis(100);
        assertThat(job.untilEnd).isTrue();
        assertThat(job.ignore).containsExactly("a", "b c");
        assertThat(job.box).containsExactly(-1, 1.5);
        assertThat(job.properties)
                .isEqualTo(Map.of(
                        "sasl.jaas.config", "Plain required password=\"a,b\";",
                        "ssl.endpoint.identification.algorithm", ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"01", "no", "1.0", "1e3", "null", "True", "0x1F", "-1", "größe"})
    void preservesScalarTextVerbatim(String text) throws IOException {
        runWithConfig("label: " + text).assertSuccess();
        assertThat(job.label).isEqualTo(text);
    }

    @Test
    void precedenceIsFlagThenEnvironmentThenFile() throws IOException {
        environment.putAll(Map.of(
                "MCGD_LABEL", "variable",
                "MCGD_MODEL_OUT", "variable",
                "MCGD_UNTIL_END", "false",
                "MCGD_IGNORE", "x,y",
                "MCGD_PORT", "",
                "MCGD_KAFKA_PROPERTY", "b=variable\nc=variable\n"));
        String yaml = """
                {label: file, model-out: file, port: 1, until-end: true, ignore: [f],
                 kafka-property: {a: file, b: file, c: file}}
                """;
        runWithConfig(yaml, "--label=flag", "--ignore", "z", "--kafka-property", "c=flag")
                .assertSuccess();
        assertThat(List.of(job.label, job.modelOut, job.port, job.untilEnd, job.ignore))
                .isEqualTo(List.of("flag", "variable", 1, false, List.of("z")));
        assertThat(job.properties).isEqualTo(Map.of("a", "file", "b", "variable", "c", "flag"));
    }

    @Test
    void configFlagOverridesEnvironmentVariable() throws IOException {
        environment.put("MCGD_CONFIG", "missing.yaml");
        assertThat(runWithConfig("label: y").assertInputError()).contains("cannot read the job file missing.yaml");
        runWithConfig("label: y", "--config", directory.resolve("job.yaml").toString())
                .assertSuccess();
        assertThat(job.label).isEqualTo("y");
    }

    @Test
    void ignoresKubernetesVariablesAndReportsUnknownVariables() throws IOException {
        environment.putAll(Map.of(
                "MCGD_PORT", "tcp://10.0.0.1:9464",
                "MCGD_PORT_9464_TCP_ADDR", "10.0.0.1",
                "MCGD_SERVICE_PORT", "9464",
                "MCGD_SERVE_SERVICE_HOST", "10.0.0.2",
                "MCGD_LABLE", "z"));
        CommandResult result = runWithConfig("label: y\nport: 7");
        assertThat(job.port).isEqualTo(7);
        assertThat(result.err()).hasLineCount(1).contains("ignoring MCGD_LABLE");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            lable: z                   | 'lable' in job.yaml, line 2, is not an option
            label: z                   | 'label' in job.yaml, line 2, repeats line 1
            port: many                 | 'port' in job.yaml, line 2, has an invalid value: 'many' is not an int
            port: -1                   | --port must be 0 or more (set by 'port' in job.yaml, line 2).
            port:                      | 'port' in job.yaml, line 2, has no value
            port: [1, 2]               | 'port' in job.yaml, line 2, takes one value, not a list
            ignore: {a: b}             | 'ignore' in job.yaml, line 2, does not take a map
            ignore: ['a,b']            | 'ignore' in job.yaml, line 2, cannot have a comma inside an item
            box: [0, high]             | 'box' in job.yaml, line 2, has an invalid value: 'high' is not a double
            until-end: yes             | 'until-end' in job.yaml, line 2, must be true or false, not 'yes'
            kafka-property: {a: 1, a: 2} | the entry of 'kafka-property' in job.yaml, line 2, repeats line 2
            model-out: a: b            | job.yaml, line 2, is not valid YAML
            """)
    void configErrorIncludesKeyAndLine(String line, String expectedMessage) throws IOException {
        assertThat(runWithConfig("label: y\n" + line).assertInputError().replace(directory + "/", ""))
                .contains(expectedMessage);
    }

    @Test
    void invalidVariableErrorIncludesName() throws IOException {
        environment.put("MCGD_EVERY", "5");
        assertThat(runWithConfig("label: y").assertInputError())
                .contains("MCGD_EVERY has an invalid value: '5' is not a duration");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "token: hunter2",
                "kafka-property: hunter2",
                "kafka-property: {password: *hunter2}",
                "kafka-property: {password: !hunter2 x}",
                "kafka-property: {password:hunter2}",
                "kafka-property: {password: \"hunter2}"
            })
    void configErrorRedactsSecret(String line) throws IOException {
        assertThat(runWithConfig("label: y\n" + line).assertInputError())
                .contains("line 2")
                .doesNotContain("hunter2");
    }

    @Test
    void helpSucceedsWithInvalidConfigFile() throws IOException {
        assertThat(runWithConfig("[", "--help").assertSuccess()).contains("--config");
    }
}

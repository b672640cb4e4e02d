package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.tools.broker.TestKafka;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the Kafka connection and topic options, through the {@code simulate} command. */
class KafkaOptionsTest {
    private static final String JAAS = "sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule";

    private final TestKafka kafka = TestKafka.getShared();
    private final String topic = TestKafka.createUniqueName("simulated");

    @TempDir
    Path directory;

    @Test
    void simulateTopicOutputMatchesFileOutput() throws IOException {
        Path file = directory.resolve("records.jsonl");
        CommandResult.of("simulate", "ar", "--samples", "500", "--output", file.toString())
                .assertSuccess();

        runSimulate().assertSuccess();

        assertThat(kafka.readValues(topic)).isEqualTo(Files.readAllLines(file));
    }

    @Test
    void rejectsPartitionCountMismatch() {
        runSimulate("--partitions", "2").assertSuccess();

        assertThat(runSimulate("--partitions", "3").assertInputError()).contains(topic + " exists and has 2");
    }

    @Test
    void flagOverridesPropertiesFile() throws IOException {
        String file = Files.writeString(directory.resolve("client.properties"), "max.request.size=10\n")
                .toString();

        assertThat(runSimulate("--kafka-config", file).assertInputError()).contains("max.request.size");
        runSimulate("--kafka-config", file, "-X", "max.request.size=1000000").assertSuccess();

        assertThat(kafka.readRecords(topic)).hasSize(500);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {JAAS + " required username=a password=b hunter2;", JAAS + " hunter2;", "ssl.key.password:hunter2"
            })
    void malformedSecretPropertyIsRedacted(String property) {
        CommandResult result =
                runSimulate("-X", "security.protocol=SASL_PLAINTEXT", "-X", "sasl.mechanism=PLAIN", "-X", property);

        assertThat(result.assertInputError())
                .containsAnyOf("sasl.jaas.config", "KEY=VALUE")
                .doesNotContain("hunter2");
    }

    @Test
    void unresponsiveBrokerErrorIncludesAddress() throws IOException {
        try (ServerSocket unresponsiveServer = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String address = "127.0.0.1:" + unresponsiveServer.getLocalPort();

            CommandResult result = CommandResult.of("simulate", "ar", "--bootstrap", address, "--topic", topic);

            assertThat(result.status()).isEqualTo(2);
            assertThat(result.err()).hasLineCount(1).contains("no Kafka broker answered at " + address);
        }
    }

    private CommandResult runSimulate(String... options) {
        Stream<String> commonArguments =
                Stream.of("simulate", "ar", "--samples", "500", "--bootstrap", kafka.address(), "--topic", topic);
        return CommandResult.of(
                Stream.concat(commonArguments, Stream.of(options)).toArray(String[]::new));
    }
}

package io.mcgd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSON;
import io.mcgd.format.avro.AvroFixtures;
import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.TopicWriter;
import io.mcgd.tools.broker.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Tests {@code train} on a topic of Avro records. */
@Timeout(120)
class AvroTopicTest {
    private final TestKafka kafka = TestKafka.getShared();
    private final String topic = TestKafka.createUniqueName("avro");
    private final String jobName = TestKafka.createUniqueName("job");

    private CommandResult runTrain(String... options) {
        return runCommand("--task regression --label y --topic " + topic + " --name " + jobName, options);
    }

    private CommandResult runCommand(String jobArguments, String... options) {
        String arguments = "train --until-end --bootstrap " + kafka.address() + " " + jobArguments;
        return CommandResult.of(Stream.concat(Stream.of(arguments.split(" ")), Stream.of(options))
                .toArray(String[]::new));
    }

    @Test
    void trainsAndResumesOnWireFormatRecordsWithSchemaFile(@TempDir Path directory) throws IOException {
        Path schema = Files.write(directory.resolve("event.avsc"), AvroFixtures.readResource("event.avsc"));
        Path report = directory.resolve("report.json");
        try (KafkaAdmin admin = kafka.connect();
                TopicWriter writer = new TopicWriter(admin, topic, null, Map.of())) {
            writer.send(null, AvroFixtures.readResource("event-framed.bin"));
            writer.send(null, "{\"y\":1}".getBytes(UTF_8));
            writer.send(null, AvroFixtures.readResource("event-framed.bin"));
        }

        runTrain("--format", "avro", "--schema", schema.toString(), "--report", report.toString())
                .assertSuccess();

        assertThat(JSON.parseObject(Files.readString(report)).getJSONObject("samples"))
                .containsEntry("trained", 2)
                .containsEntry("rejected", 1);

        CommandResult withoutSchema = runCommand("--name " + jobName);
        assertThat(withoutSchema.status()).isEqualTo(2);
        assertThat(withoutSchema.err())
                .contains("--format avro", "schema options are not stored", "--schema FILE or --schema-registry URL");

        try (KafkaAdmin admin = kafka.connect();
                TopicWriter writer = new TopicWriter(admin, topic, null, Map.of())) {
            writer.send(null, AvroFixtures.readResource("event-framed.bin"));
        }
        runCommand("--name " + jobName, "--schema", schema.toString(), "--report", report.toString())
                .assertSuccess();
        assertThat(JSON.parseObject(Files.readString(report)).getJSONObject("samples"))
                .containsEntry("trained", 3);
    }

    @Test
    void rejectsAvroWithoutSchemaAndCsvWithoutHeader() {
        assertThat(runTrain("--format", "avro").err()).contains("--schema FILE or --schema-registry URL");
        assertThat(runTrain("--format", "csv").err()).contains("no header");
    }
}

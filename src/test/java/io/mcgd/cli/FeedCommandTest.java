package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSON;
import io.mcgd.tools.broker.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the {@code feed} command against the embedded broker. */
class FeedCommandTest {
    private final TestKafka kafka = TestKafka.getShared();
    private final String topic = TestKafka.createUniqueName("fed");

    @TempDir
    Path directory;

    @Test
    void sendsCsvRowsAsJsonInOrderWithOnePartitionPerKey() throws IOException {
        Stream<String> rows = IntStream.range(0, 60).mapToObj(step -> "sensor" + step % 6 + "," + step);
        Path file = Files.write(
                directory.resolve("rows.csv"),
                Stream.concat(Stream.of("id,step"), rows).toList());

        runFeed(file.toString(), "--key", "id", "--partitions", "3").assertSuccess();

        List<ConsumerRecord<String, String>> firstSensorRecords = kafka.readRecords(topic).stream()
                .filter(it -> it.key().equals("sensor0"))
                .toList();
        assertThat(firstSensorRecords)
                .extracting(ConsumerRecord::partition)
                .containsOnly(firstSensorRecords.get(0).partition());
        assertThat(firstSensorRecords)
                .extracting(it -> JSON.parseObject(it.value()).getInteger("step"))
                .containsExactly(0, 6, 12, 18, 24, 30, 36, 42, 48, 54);
    }

    @Test
    void missingFileCreatesNoTopic() {
        assertThat(runFeed(directory.resolve("absent.csv").toString()).assertInputError())
                .contains("absent.csv");
        assertThat(kafka.listTopics()).doesNotContain(topic);
    }

    private CommandResult runFeed(String... arguments) {
        Stream<String> commonArguments = Stream.of("feed", "--bootstrap", kafka.address(), "--topic", topic);
        return CommandResult.of(
                Stream.concat(commonArguments, Stream.of(arguments)).toArray(String[]::new));
    }
}

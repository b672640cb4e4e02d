package io.mcgd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSON;
import io.mcgd.kafka.KafkaClientFactory;
import io.mcgd.tools.broker.TestKafka;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests that a trainer consumes a backlog that decompresses or decodes to several times its heap. */
class CompressedBacklogTest {
    private static final int PARTITION_COUNT = 3;

    @Test
    @SuppressWarnings("FutureReturnValueIgnored") // The counts show a failed send.
    void countsEachSampleOnceWithinSmallHeap(@TempDir Path directory) throws Exception {
        TestKafka kafka = TestKafka.getShared();
        String topic = TestKafka.createUniqueName("events");
        String job = TestKafka.createUniqueName("job");
        kafka.sendRoundRobin(topic, PARTITION_COUNT, List.of());
        String padded = "{\"x\":1,\"y\":2,\"padding\":\"" + "a".repeat(100_000) + "\"}";
        String manySamples = "[" + "{\"y\":1},".repeat(19_999) + "{\"y\":1}]";
        String malformed = "{" + "a".repeat(100_000);
        try (Producer<byte[], byte[]> producer =
                new KafkaClientFactory(kafka.address(), Map.of("compression.type", "zstd")).createBulkProducer()) {
            for (int i = 0; i < 3000; i++) {
                String value = i < 12 ? manySamples : i < 312 ? malformed : padded;
                producer.send(new ProducerRecord<>(topic, i % PARTITION_COUNT, null, value.getBytes(UTF_8)));
            }
        }
        Path log = directory.resolve("trainer.log");
        Path report = directory.resolve("report.json");

        Process trainer = CliProcessLauncher.launch(
                log,
                List.of("-Xmx96m", "-XX:+ExitOnOutOfMemoryError"),
                Main.class,
                List.of(
                        "train --label y --task regression --ignore padding --until-end --bootstrap %s --topic %s --name %s --report %s"
                                .formatted(kafka.address(), topic, job, report)
                                .split(" ")));
        try {
            trainer.waitFor(TestKafka.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } finally {
            trainer.destroyForcibly();
        }

        assertThat(trainer.waitFor()).as(Files.readString(log)).isZero();
        assertThat(JSON.parseObject(Files.readString(report)).getJSONObject("samples"))
                .containsEntry("trained", 12 * 20_000 + 2688);
        assertThat(kafka.readValues(job + ".rejected")).hasSize(300).doesNotHaveDuplicates();
    }
}

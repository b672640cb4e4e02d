package io.mcgd.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mcgd.tools.broker.TestKafka;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the limit on a poll, which depends on how the Kafka consumer handles a deserializer's exception. */
class ByteLimitedConsumerTest {
    @ParameterizedTest
    @CsvSource({"zstd, classic, value", "gzip, consumer, value", "lz4, classic, key", "snappy, classic, header"})
    @SuppressWarnings("FutureReturnValueIgnored") // The offsets that are read show a failed send.
    void pollEndsAtLimitAndLosesNoRecord(String codec, String protocol, String largePart) {
        TestKafka kafka = TestKafka.getShared();
        TopicPartition partition = new TopicPartition(TestKafka.createUniqueName("events"), 0);
        kafka.send(partition.topic(), List.of());
        try (Producer<byte[], byte[]> producer =
                new KafkaClientFactory(kafka.address(), Map.of("compression.type", codec)).createBulkProducer()) {
            for (int i = 0; i < 50; i++) {
                ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                        partition.topic(),
                        largePart.equals("key") ? new byte[10_000] : null,
                        largePart.equals("key") ? null : new byte[largePart.equals("value") ? 10_000 : 1]);
                record.headers().add("trace", new byte[largePart.equals("header") ? 10_000 : 1]);
                producer.send(record);
            }
        }
        List<Long> offsets = new ArrayList<>();

        try (ByteLimitedConsumer consumer = new ByteLimitedConsumer(
                Map.of("bootstrap.servers", kafka.address(), "group.protocol", protocol, "fetch.max.wait.ms", 10),
                35_000)) {
            consumer.assign(List.of(partition));
            consumer.seek(partition, 0);
            await().atMost(TestKafka.TIMEOUT)
                    .pollInSameThread()
                    .pollInterval(Duration.ofMillis(1))
                    .until(() -> {
                        ConsumerRecords<byte[], ByteBuffer> records = consumer.poll(Duration.ofMillis(100));
                        assertThat(records.count()).isLessThanOrEqualTo(4);
                        records.forEach(record -> offsets.add(record.offset()));
                        if (!records.isEmpty()) {
                            assertThat(records.nextOffsets().get(partition).offset())
                                    .isEqualTo(offsets.getLast() + 1);
                        }
                        return offsets.size() >= 50;
                    });
        }

        assertThat(offsets).isEqualTo(LongStream.range(0, 50).boxed().toList());
    }
}

package io.mcgd.tools.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.KafkaClientFactory;
import io.mcgd.kafka.TopicWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.utils.Utils;

/** Test helpers for producing to, consuming from and administering the broker at {@code address}. */
public record TestKafka(String address) {
    public static final Duration TIMEOUT = Duration.ofSeconds(90);

    private static final AtomicInteger NAME_COUNTER = new AtomicInteger();
    private static TestKafka sharedInstance;

    /**
     * Returns the embedded broker that all tests share, started on first use. Tests isolate their topics and jobs with
     * {@link #createUniqueName}.
     */
    public static synchronized TestKafka getShared() {
        if (sharedInstance == null) {
            try {
                Path directory = Files.createTempDirectory("mcgd-test-broker");
                EmbeddedBroker broker = EmbeddedBroker.start(0, directory);
                Runtime.getRuntime().addShutdownHook(new Thread(() -> closeAndDelete(broker, directory)));
                sharedInstance = new TestKafka(broker.getAddress());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return sharedInstance;
    }

    private static void closeAndDelete(EmbeddedBroker broker, Path directory) {
        broker.close();
        try {
            PathUtils.deleteDirectory(directory);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Formats the storage directory of one cluster node. */
    public static void formatStorage(Path dataDirectory, int nodeId, String clusterId) throws Exception {
        EmbeddedBroker.formatStorage(dataDirectory, nodeId, clusterId);
    }

    /** Returns a topic or job name that is unique in this JVM. */
    public static String createUniqueName(String prefix) {
        return prefix + NAME_COUNTER.incrementAndGet();
    }

    public KafkaAdmin connect() {
        return KafkaAdmin.connect(new KafkaClientFactory(address, Map.of()));
    }

    /** Sends {@code values} without keys, and creates {@code topic} with one partition if it does not exist. */
    public void send(String topic, List<String> values) {
        try (KafkaAdmin admin = connect();
                TopicWriter writer = new TopicWriter(admin, topic, null, Map.of())) {
            values.forEach(value -> writer.send(null, value == null ? null : value.getBytes(UTF_8)));
        }
    }

    /** Sends {@code values} to the partitions in round-robin order, and creates {@code topic} if it does not exist. */
    public void sendRoundRobin(String topic, int partitionCount, List<String> values) {
        try (KafkaAdmin admin = connect();
                TopicWriter writer = new TopicWriter(admin, topic, partitionCount, Map.of())) {
            List<byte[]> keys = IntStream.range(0, partitionCount)
                    .mapToObj(partition -> Stream.iterate(0, i -> i + 1)
                            .map(i -> ("key" + i).getBytes(UTF_8))
                            .filter(key -> Utils.toPositive(Utils.murmur2(key)) % partitionCount == partition)
                            .findFirst()
                            .orElseThrow())
                    .toList();
            for (int i = 0; i < values.size(); i++) {
                writer.send(keys.get(i % partitionCount), values.get(i).getBytes(UTF_8));
            }
        }
    }

    public <T> T callAdmin(Function<Admin, KafkaFuture<T>> request) {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", address))) {
            return request.apply(admin)
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        }
    }

    /** Sets a topic configuration entry, and waits until the broker reports the new value. */
    public void setTopicConfig(String topic, String key, String value) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        AlterConfigOp change = new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET);
        callAdmin(admin ->
                admin.incrementalAlterConfigs(Map.of(resource, List.of(change))).all());
        await().atMost(TIMEOUT)
                .until(
                        () -> callAdmin(admin ->
                                        admin.describeConfigs(List.of(resource)).all())
                                .get(resource)
                                .get(key)
                                .value(),
                        value::equals);
    }

    public void deleteTopic(String topic) {
        callAdmin(admin -> admin.deleteTopics(List.of(topic)).all());
        await().atMost(TIMEOUT).until(() -> !listTopics().contains(topic));
    }

    public Set<String> listTopics() {
        return callAdmin(admin -> admin.listTopics().names());
    }

    /** Returns every committed record of {@code topic}, ordered by partition. */
    public List<ConsumerRecord<String, String>> readRecords(String topic) {
        return readRecords(topic, new StringDeserializer());
    }

    public <V> List<ConsumerRecord<String, V>> readRecords(String topic, Deserializer<V> valueDeserializer) {
        Map<String, Object> configuration = Map.of(
                "bootstrap.servers",
                address,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "allow.auto.create.topics",
                false,
                "fetch.max.wait.ms",
                10);
        List<ConsumerRecord<String, V>> records = new ArrayList<>();
        try (var consumer = new KafkaConsumer<>(configuration, new StringDeserializer(), valueDeserializer)) {
            for (int index = 0; index < consumer.partitionsFor(topic).size(); index++) {
                TopicPartition partition = new TopicPartition(topic, index);
                long endOffset = callAdmin(admin -> admin.listOffsets(Map.of(partition, OffsetSpec.latest()))
                                .partitionResult(partition))
                        .offset();
                consumer.assign(List.of(partition));
                await().atMost(TIMEOUT)
                        .pollInSameThread()
                        .pollInterval(Duration.ofMillis(1))
                        .until(() -> {
                            consumer.poll(Duration.ofMillis(10)).forEach(records::add);
                            return consumer.position(partition) >= endOffset;
                        });
            }
        }
        return records;
    }

    public List<String> readValues(String topic) {
        return readRecords(topic).stream().map(ConsumerRecord::value).toList();
    }
}

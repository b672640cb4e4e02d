package io.mcgd.client;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Creates the consumers that read snapshots and checkpoints. They join no group, and see only committed records. */
public final class StandaloneConsumerFactory {
    private StandaloneConsumerFactory() {}

    /**
     * Creates a consumer with {@code properties}, except for {@code group.id} and those of {@link ReadCommittedConfig}.
     *
     * @param defaultFetchWait the default of {@code fetch.max.wait.ms}; each seek blocks on the in-flight fetch
     */
    public static Consumer<byte[], byte[]> createConsumer(Map<String, ?> properties, Duration defaultFetchWait) {
        Map<String, Object> configuration = new HashMap<>(properties);
        configuration.putIfAbsent("fetch.max.wait.ms", (int) defaultFetchWait.toMillis());
        configuration.remove("group.id");
        configuration.putAll(ReadCommittedConfig.PROPERTIES);
        return new KafkaConsumer<>(configuration, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }
}

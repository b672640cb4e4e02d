package io.mcgd.kafka;

import io.mcgd.base.InputException;
import io.mcgd.client.ReadCommittedConfig;
import io.mcgd.client.StandaloneConsumerFactory;
import io.mcgd.config.SnapshotSizeEstimator;
import io.mcgd.runtime.BufferLimits;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates Kafka clients. User properties override the tuning defaults, but not the properties that exactly-once
 * processing depends on.
 */
public final class KafkaClientFactory {
    public static final int MAX_RECORD_BYTES = SnapshotSizeEstimator.MAX_SNAPSHOT_BYTES;

    /** The longest that read_committed consumers are blocked by a crashed producer that no successor has fenced. */
    public static final Duration TRANSACTION_TIMEOUT = Duration.ofSeconds(15);

    /** The maximum size of one fetch, over all partitions. */
    private static final int MAX_FETCH_BYTES = 4 << 20;

    private static final Duration STANDALONE_FETCH_WAIT = Duration.ofMillis(10);
    private static final Logger LOG = LoggerFactory.getLogger(KafkaClientFactory.class);
    private static final Pattern SECRET_KEY_PATTERN = Pattern.compile("password|secret|jaas|\\.key$|user\\.info");
    private static final Set<String> RESERVED_KEYS = Set.of("group.id", "transactional.id");

    private static final Map<String, Object> IDEMPOTENT_PRODUCER_CONFIG =
            Map.of("acks", "all", "enable.idempotence", true);

    private static final Map<String, Object> COMMON_CONFIG = Map.of(
            "retry.backoff.ms",
            10,
            // Leaves the socket buffers to the operating system, which grows them as needed.
            "receive.buffer.bytes",
            -1,
            "send.buffer.bytes",
            -1,
            "enable.metrics.push",
            false,
            "metric.reporters",
            "");

    private final String bootstrapServers;
    private final Map<String, String> properties;
    private volatile boolean connected;

    /** @param properties Kafka client properties, under Kafka's own names, that are passed to every client */
    public KafkaClientFactory(String bootstrapServers, Map<String, String> properties) {
        this.bootstrapServers = bootstrapServers;
        this.properties = new HashMap<>(properties);
        RESERVED_KEYS.forEach(key -> removeReservedProperty(key, ""));
        ReadCommittedConfig.PROPERTIES.forEach(this::removeReservedProperty);
        IDEMPOTENT_PRODUCER_CONFIG.forEach(this::removeReservedProperty);
    }

    private void removeReservedProperty(String key, Object requiredValue) {
        String userValue = properties.remove(key);
        if (userValue != null && !userValue.equals(requiredValue.toString())) {
            LOG.warn("Ignoring the Kafka property {}, which mcgd sets itself.", key);
        }
    }

    /** Returns whether the value of property {@code key} must be redacted. */
    public static boolean isSecret(String key) {
        return SECRET_KEY_PATTERN.matcher(key).find();
    }

    public String getBootstrapServers() {
        return bootstrapServers;
    }

    /**
     * Returns the properties that a client created elsewhere needs to connect to the cluster. They may contain secrets.
     */
    public Map<String, Object> getConnectionConfig() {
        return buildConfig(Map.of(), Map.of());
    }

    Admin createAdmin() {
        Admin admin = createClient(() -> Admin.create(getConnectionConfig()));
        connected = true;
        return admin;
    }

    /** Creates a producer that is tuned for many small records. */
    public Producer<byte[], byte[]> createBulkProducer() {
        return createProducer(buildConfig(
                Map.of("batch.size", 256 << 10, "linger.ms", 5, "max.request.size", MAX_RECORD_BYTES / 4),
                IDEMPOTENT_PRODUCER_CONFIG));
    }

    public Producer<byte[], byte[]> createTransactionalProducer(String transactionalId) {
        return createTransactionalProducer(transactionalId, TRANSACTION_TIMEOUT);
    }

    public Producer<byte[], byte[]> createTransactionalProducer(String transactionalId, Duration timeout) {
        Map<String, Object> configuration = buildConfig(
                Map.of(
                        "max.request.size",
                        MAX_RECORD_BYTES,
                        "buffer.memory",
                        2L * MAX_RECORD_BYTES,
                        "batch.size",
                        64 << 10,
                        "transaction.timeout.ms",
                        (int) timeout.toMillis(),
                        "max.block.ms",
                        timeout.toMillis()),
                IDEMPOTENT_PRODUCER_CONFIG);
        configuration.put("transactional.id", transactionalId);
        return createProducer(configuration);
    }

    /** Creates a member of consumer group {@code groupId}, tuned for throughput and fast failover. */
    public Consumer<byte[], ByteBuffer> createGroupConsumer(String groupId, int partitionCount) {
        Map<String, Object> defaults = new HashMap<>(Map.of(
                // Every partition may buffer one fetch, so memory is bounded only if the partitions share the limit.
                "max.partition.fetch.bytes",
                Math.max(64 << 10, MAX_FETCH_BYTES / partitionCount),
                "fetch.max.bytes",
                MAX_FETCH_BYTES,
                "max.poll.records",
                10_000,
                // A resumed partition waits for the in-flight fetch.
                "fetch.max.wait.ms",
                25));
        // With group.protocol=consumer these are broker settings, and the client rejects them.
        if (!"consumer".equalsIgnoreCase(properties.get("group.protocol"))) {
            defaults.put("group.protocol", "classic");
            defaults.put("partition.assignment.strategy", CooperativeStickyAssignor.class.getName());
            defaults.put("session.timeout.ms", 8000);
            defaults.put("heartbeat.interval.ms", 500);
        }
        Map<String, Object> configuration = buildConfig(defaults, ReadCommittedConfig.PROPERTIES);
        configuration.put("group.id", groupId);
        return createClient(() -> new ByteLimitedConsumer(configuration, BufferLimits.POLL_BYTES));
    }

    /**
     * Applies {@code readFunction} to a temporary consumer that has no group and is assigned {@code partition}. Returns
     * empty without creating one if {@code endOffset} is 0.
     */
    public <T> Optional<T> readPartition(
            TopicPartition partition, long endOffset, Function<Consumer<byte[], byte[]>, Optional<T>> readFunction) {
        if (endOffset == 0) {
            return Optional.empty();
        }
        Consumer<byte[], byte[]> consumer = createClient(
                () -> StandaloneConsumerFactory.createConsumer(getConnectionConfig(), STANDALONE_FETCH_WAIT));
        try {
            consumer.assign(List.of(partition));
            return readFunction.apply(consumer);
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    private Producer<byte[], byte[]> createProducer(Map<String, Object> configuration) {
        return createClient(
                () -> new KafkaProducer<>(configuration, new ByteArraySerializer(), new ByteArraySerializer()));
    }

    private Map<String, Object> buildConfig(Map<String, Object> defaults, Map<String, Object> overrides) {
        Map<String, Object> merged = new HashMap<>(COMMON_CONFIG);
        merged.putAll(defaults);
        merged.putAll(properties);
        merged.putAll(overrides);
        merged.put("bootstrap.servers", bootstrapServers);
        return merged;
    }

    /** The cause is omitted from the {@link InputException}, because Kafka's messages can quote a secret. */
    private <T> T createClient(Supplier<T> clientSupplier) {
        try {
            return clientSupplier.get();
        } catch (KafkaException e) {
            if (connected && KafkaErrors.describeRootCause(e).contains("No resolvable bootstrap")) {
                // DNS names can disappear while their brokers are down, so treat this as a retriable outage.
                throw e;
            }
            throw new InputException(
                    "cannot set up a Kafka client for " + bootstrapServers + ": " + describeRedacted(e) + ".");
        }
    }

    private String describeRedacted(KafkaException failure) {
        // The JAAS parser quotes the token at which it failed, which may be part of a password.
        if (properties.containsKey("sasl.jaas.config")
                && KafkaErrors.streamCauses(failure).anyMatch(IllegalArgumentException.class::isInstance)) {
            return "sasl.jaas.config must read like 'MODULE required username=\"NAME\" password=\"SECRET\";'";
        }
        String message = KafkaErrors.describeRootCause(failure);
        for (Map.Entry<String, String> property : properties.entrySet()) {
            if (isSecret(property.getKey()) && !property.getValue().isEmpty()) {
                message = message.replace(property.getValue(), "[hidden]");
            }
        }
        return message;
    }
}

package io.mcgd.kafka;

import static io.mcgd.base.InputException.require;
import static java.util.Objects.requireNonNull;

import io.mcgd.base.InputException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeClusterResult;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Wraps an {@link Admin} client that is connected to a cluster. Thread-safe; every call has a timeout. */
public final class KafkaAdmin implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 10_000;
    private static final int MAX_REPLICATION_FACTOR = 3;
    private static final Pattern TOPIC_NAME_PATTERN = Pattern.compile("[A-Za-z0-9._-]{1,249}");

    /** Topic metadata reaches brokers asynchronously, so an unknown topic is retried for this long. */
    private static final Duration METADATA_PROPAGATION_TIMEOUT = Duration.ofSeconds(3);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(10);

    /** The name, partition count and configuration with which a missing topic is created. */
    public record TopicSpec(String name, int partitionCount, Map<String, String> configuration) {
        /** Segments are limited in size and age, because Kafka compacts only closed segments. */
        public static TopicSpec ofCompacted(String name, int partitionCount) {
            String maxRecordBytes = String.valueOf(KafkaClientFactory.MAX_RECORD_BYTES);
            return new TopicSpec(
                    name,
                    partitionCount,
                    Map.of(
                            "cleanup.policy",
                            "compact",
                            "max.message.bytes",
                            maxRecordBytes,
                            "segment.bytes",
                            maxRecordBytes,
                            "segment.ms",
                            String.valueOf(Duration.ofHours(1).toMillis())));
        }

        private NewTopic toNewTopic(int replicationFactor) {
            Map<String, String> topicConfig = new HashMap<>(configuration);
            topicConfig.put("min.insync.replicas", String.valueOf(Math.max(1, replicationFactor - 1)));
            topicConfig.put("unclean.leader.election.enable", "false");
            return new NewTopic(name, partitionCount, (short) replicationFactor).configs(topicConfig);
        }
    }

    private final KafkaClientFactory clientFactory;
    private final Admin admin;
    private final String clusterId;
    private final int brokerCount;

    private KafkaAdmin(KafkaClientFactory clientFactory, Admin admin) {
        this.clientFactory = clientFactory;
        this.admin = admin;
        DescribeClusterResult cluster = admin.describeCluster(new DescribeClusterOptions().timeoutMs(TIMEOUT_MILLIS));
        clusterId = KafkaErrors.awaitResult(cluster.clusterId());
        brokerCount = KafkaErrors.awaitResult(cluster.nodes()).size();
    }

    public static KafkaAdmin connect(KafkaClientFactory clientFactory) {
        Admin admin = clientFactory.createAdmin();
        try {
            return new KafkaAdmin(clientFactory, admin);
        } catch (KafkaException e) {
            admin.close(Duration.ZERO);
            if (e instanceof TimeoutException) {
                throw new InputException(
                        "no Kafka broker answered at " + clientFactory.getBootstrapServers() + " within "
                                + TIMEOUT_MILLIS / 1000 + " s; check the address, and whether it needs TLS or SASL.",
                        e);
            }
            throw KafkaErrors.toFatalException("connect to Kafka at " + clientFactory.getBootstrapServers(), e);
        }
    }

    public KafkaClientFactory getClientFactory() {
        return clientFactory;
    }

    public String getClusterId() {
        return clusterId;
    }

    /** Describes those of {@code topics} that exist. */
    public Map<String, TopicDescription> describeTopics(Collection<String> topics) {
        topics.forEach(topic -> require(
                TOPIC_NAME_PATTERN.matcher(topic).matches(),
                "'%s' is not a valid topic name; use up to 249 letters, digits, '.', '_' and '-'.",
                topic));
        Map<String, TopicDescription> descriptions = new HashMap<>();
        admin.describeTopics(topics, new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
                .topicNameValues()
                .forEach((topic, future) ->
                        awaitDescription(topic, future).ifPresent(description -> descriptions.put(topic, description)));
        return descriptions;
    }

    private static Optional<TopicDescription> awaitDescription(String topic, Future<TopicDescription> future) {
        try {
            return KafkaErrors.awaitIgnoring(future, UnknownTopicOrPartitionException.class);
        } catch (AuthorizationException e) {
            throw KafkaErrors.toFatalException("use topic " + topic, e);
        }
    }

    /**
     * Describes topics that are known to have existed, retrying while metadata propagates. A topic that is absent from
     * the result has been deleted.
     */
    public Map<String, TopicDescription> describeKnownTopics(Collection<String> topics) {
        long deadline = System.nanoTime() + METADATA_PROPAGATION_TIMEOUT.toNanos();
        Map<String, TopicDescription> descriptions = describeTopics(topics);
        while (descriptions.size() < topics.size() && System.nanoTime() - deadline < 0) {
            KafkaErrors.sleep(POLL_INTERVAL);
            descriptions = describeTopics(topics);
        }
        return descriptions;
    }

    /**
     * Creates the missing topics, with up to {@code MAX_REPLICATION_FACTOR} replicas, and describes all of {@code
     * topics}.
     *
     * @param knownBrokerCount a lower bound on the size of the cluster, including brokers that are down
     */
    public Map<String, TopicDescription> ensureTopics(List<TopicSpec> topics, int knownBrokerCount) {
        List<String> names = topics.stream().map(TopicSpec::name).toList();
        Map<String, TopicDescription> existing = describeTopics(names);
        List<NewTopic> missing = topics.stream()
                .filter(topic -> !existing.containsKey(topic.name()))
                .map(topic ->
                        topic.toNewTopic(Math.min(MAX_REPLICATION_FACTOR, Math.max(brokerCount, knownBrokerCount))))
                .toList();
        if (missing.isEmpty()) {
            return existing;
        }
        admin.createTopics(missing).values().forEach(KafkaAdmin::awaitCreation);
        Map<String, TopicDescription> descriptions = describeKnownTopics(names);
        if (descriptions.size() < names.size()) {
            throw new TimeoutException("the metadata of the new topics has not reached the brokers");
        }
        // Wait for each partition leader: one that rejects a producer's first batch and accepts its second reorders
        // records.
        fetchEndOffsets(missing.stream()
                .flatMap(topic -> listPartitions(requireNonNull(descriptions.get(topic.name()))).stream())
                .toList());
        return descriptions;
    }

    private static void awaitCreation(String topic, Future<Void> creation) {
        try {
            // Another instance may have created the topic first.
            KafkaErrors.awaitIgnoring(creation, TopicExistsException.class);
        } catch (KafkaException e) {
            throw KafkaErrors.toFatalException("create topic " + topic, e);
        }
    }

    public static List<TopicPartition> listPartitions(TopicDescription topic) {
        return IntStream.range(0, topic.partitions().size())
                .mapToObj(partition -> new TopicPartition(topic.name(), partition))
                .toList();
    }

    /** Omits topics whose configuration cannot be read, such as for lack of an ACL; a job can run without it. */
    public Map<String, Config> describeConfigs(Collection<String> topics) {
        List<ConfigResource> resources = topics.stream()
                .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
                .toList();
        Map<String, Config> configs = new HashMap<>();
        admin.describeConfigs(resources, new DescribeConfigsOptions().timeoutMs(TIMEOUT_MILLIS))
                .values()
                .forEach((resource, future) -> KafkaErrors.awaitIgnoring(future, ApiException.class)
                        .ifPresent(configuration -> configs.put(resource.name(), configuration)));
        return configs;
    }

    Map<TopicPartition, Long> fetchStartOffsets(Collection<TopicPartition> partitions) {
        return listOffsets(partitions, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED);
    }

    /**
     * Returns the high watermarks. A read_committed consumer's end offset stops at an open transaction, and can hide a
     * committed record.
     */
    public Map<TopicPartition, Long> fetchEndOffsets(Collection<TopicPartition> partitions) {
        return listOffsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
    }

    /** Returns the offsets up to which a read_committed consumer can read without blocking. */
    public Map<TopicPartition, Long> fetchLastStableOffsets(Collection<TopicPartition> partitions) {
        return listOffsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
    }

    public long fetchStartOffset(TopicPartition partition) {
        return requireNonNull(fetchStartOffsets(List.of(partition)).get(partition));
    }

    public long fetchEndOffset(TopicPartition partition) {
        return requireNonNull(fetchEndOffsets(List.of(partition)).get(partition));
    }

    /** Returns the offset of the first record at or after {@code timestamp}, or the end offset if there is none. */
    public long fetchOffsetForTimestamp(TopicPartition partition, Instant timestamp) {
        long endOffset = fetchEndOffset(partition);
        OffsetSpec offsetSpec = OffsetSpec.forTimestamp(Math.max(0, timestamp.toEpochMilli()));
        long offset = requireNonNull(listOffsets(List.of(partition), offsetSpec, IsolationLevel.READ_UNCOMMITTED)
                .get(partition));
        return offset < 0 ? endOffset : offset;
    }

    private Map<TopicPartition, Long> listOffsets(
            Collection<TopicPartition> partitions, OffsetSpec offsetSpec, IsolationLevel isolation) {
        Map<TopicPartition, OffsetSpec> request = new HashMap<>();
        partitions.forEach(partition -> request.put(partition, offsetSpec));
        Map<TopicPartition, Long> offsets = new HashMap<>();
        KafkaErrors.awaitResult(admin.listOffsets(request, new ListOffsetsOptions(isolation).timeoutMs(TIMEOUT_MILLIS))
                        .all())
                .forEach((partition, offsetInfo) -> offsets.put(partition, offsetInfo.offset()));
        return offsets;
    }

    /** Returns the names of the topics that this client may describe. */
    public Set<String> listTopicNames() {
        return KafkaErrors.awaitResult(admin.listTopics(new ListTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
                .names());
    }

    /** Returns the ids of the groups that this client may describe. */
    public List<String> listGroupIds() {
        return KafkaErrors.awaitResult(admin.listGroups(new ListGroupsOptions().timeoutMs(TIMEOUT_MILLIS))
                        .all())
                .stream()
                .map(GroupListing::groupId)
                .toList();
    }

    public Map<TopicPartition, Long> fetchGroupOffsets(String groupId) {
        ListConsumerGroupOffsetsOptions options = new ListConsumerGroupOffsetsOptions().timeoutMs(TIMEOUT_MILLIS);
        Map<TopicPartition, Long> offsets = new HashMap<>();
        KafkaErrors.awaitResult(admin.listConsumerGroupOffsets(groupId, options).partitionsToOffsetAndMetadata())
                .forEach((partition, committed) -> {
                    if (committed != null) {
                        offsets.put(partition, committed.offset());
                    }
                });
        return offsets;
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}

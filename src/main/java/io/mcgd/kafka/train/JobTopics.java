package io.mcgd.kafka.train;

import static io.mcgd.base.InputException.require;
import static java.util.Objects.requireNonNull;

import io.mcgd.base.InputException;
import io.mcgd.client.SnapshotFollower;
import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.KafkaClientFactory;
import io.mcgd.kafka.TopicIdentity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Names, creates and verifies a job's topics, and records their identities at startup. A source is a partition that one
 * processor reads: each input partition has a learner, and if there are several, the single partition of JOB.updates
 * has the merger.
 */
final class JobTopics {
    private static final Logger LOG = LoggerFactory.getLogger(JobTopics.class);
    private static final String MAX_RECORD_BYTES = String.valueOf(KafkaClientFactory.MAX_RECORD_BYTES);

    /** Retention is by size only, because time-based retention would delete the only model of an idle job. */
    private static final Map<String, String> SNAPSHOT_TOPIC_CONFIG = Map.of(
            "cleanup.policy",
            "delete",
            "max.message.bytes",
            MAX_RECORD_BYTES,
            "segment.bytes",
            MAX_RECORD_BYTES,
            "retention.ms",
            "-1",
            "retention.bytes",
            String.valueOf(512 << 20));

    private static final Map<String, String> DEAD_LETTER_TOPIC_CONFIG = Map.of(
            "cleanup.policy", "delete",
            "segment.bytes", String.valueOf(64 << 20),
            "retention.ms", String.valueOf(Duration.ofDays(7).toMillis()),
            "retention.bytes", String.valueOf(1 << 30));

    private final KafkaAdmin admin;
    private final JobConfig job;
    private final TopicIdentity inputIdentity;
    private final List<TopicPartition> inputPartitions;
    private final int inputReplicationFactor;
    private final Map<String, TopicIdentity> trackedTopics = new LinkedHashMap<>();

    JobTopics(KafkaAdmin admin, JobConfig job) {
        this.admin = admin;
        this.job = job;
        require(
                !List.of(
                                getCheckpointTopic(),
                                getSnapshotPartition().topic(),
                                getDeadLetterTopic(),
                                getUpdatePartition().topic())
                        .contains(job.topic()),
                "job %s writes to topic %s, so it cannot also read it.",
                job.name(),
                job.topic());
        TopicDescription inputDescription =
                admin.describeTopics(List.of(job.topic())).get(job.topic());
        if (inputDescription == null) {
            throw new InputException("there is no topic " + job.topic() + " at "
                    + admin.getClientFactory().getBootstrapServers() + ".");
        }
        inputIdentity = trackTopic(inputDescription);
        inputPartitions = KafkaAdmin.listPartitions(inputDescription);
        inputReplicationFactor =
                inputDescription.partitions().getFirst().replicas().size();
    }

    /** Creates the job's topics where they are missing. */
    void createTopics() {
        List<KafkaAdmin.TopicSpec> topicSpecs = new ArrayList<>(List.of(
                KafkaAdmin.TopicSpec.ofCompacted(
                        getCheckpointTopic(), getSourcePartitions().size()),
                new KafkaAdmin.TopicSpec(getSnapshotPartition().topic(), 1, SNAPSHOT_TOPIC_CONFIG),
                new KafkaAdmin.TopicSpec(getDeadLetterTopic(), 1, DEAD_LETTER_TOPIC_CONFIG)));
        if (hasMerger()) {
            // A learner's model supersedes its earlier ones, so compaction loses nothing that the merger needs.
            topicSpecs.add(KafkaAdmin.TopicSpec.ofCompacted(getUpdatePartition().topic(), 1));
        }
        Map<String, TopicDescription> jobTopics = admin.ensureTopics(topicSpecs, inputReplicationFactor);
        jobTopics.remove(getDeadLetterTopic());
        jobTopics.values().forEach(this::trackTopic);
        validateCleanupPolicies();
    }

    /** Throws if the checkpoint topic was created for a different number of input partitions. */
    void validatePartitionCount() {
        int partitionCount = getCheckpointPartitionCount();
        if (partitionCount != getSourcePartitions().size()) {
            throw job.getNames()
                    .createResumeError(
                            getCheckpointTopic() + " has " + partitionCount + " partitions, and topic " + job.topic()
                                    + " needs " + getSourcePartitions().size(),
                            "give another --name");
        }
    }

    private int getCheckpointPartitionCount() {
        return requireNonNull(trackedTopics.get(getCheckpointTopic())).partitionCount();
    }

    /** Returns the partitions that hold checkpoints or snapshots. */
    List<TopicPartition> getStatePartitions() {
        return Stream.concat(
                        IntStream.range(0, getCheckpointPartitionCount())
                                .mapToObj(it -> new TopicPartition(getCheckpointTopic(), it)),
                        Stream.of(getSnapshotPartition()))
                .toList();
    }

    private TopicIdentity trackTopic(TopicDescription topic) {
        TopicIdentity identity = toTopicIdentity(topic);
        trackedTopics.put(topic.name(), identity);
        return identity;
    }

    private TopicIdentity toTopicIdentity(TopicDescription topic) {
        return new TopicIdentity(
                admin.getClusterId(),
                topic.name(),
                topic.topicId().toString(),
                topic.partitions().size());
    }

    private void validateCleanupPolicies() {
        Map<String, Config> configs = admin.describeConfigs(List.of(job.topic(), getCheckpointTopic()));
        if (hasCleanupPolicy(configs.get(job.topic()), "compact")) {
            LOG.warn("Topic {} is compacted, so Kafka may remove samples before they are read.", job.topic());
        }
        require(
                !hasCleanupPolicy(configs.get(getCheckpointTopic()), "delete"),
                "topic %s needs cleanup.policy=compact, or an idle job loses its checkpoint.",
                getCheckpointTopic());
    }

    private static boolean hasCleanupPolicy(@Nullable Config config, String policy) {
        ConfigEntry entry = config == null ? null : config.get("cleanup.policy");
        return entry != null && String.valueOf(entry.value()).contains(policy);
    }

    /**
     * Throws if a tracked topic was deleted, recreated or repartitioned. A consumer would silently continue in a
     * recreated topic.
     */
    void verifyTopics() {
        Map<String, TopicDescription> descriptions = admin.describeKnownTopics(trackedTopics.keySet());
        for (TopicIdentity expected : trackedTopics.values()) {
            TopicDescription actual = descriptions.get(expected.topic());
            if (actual == null) {
                throw job.createResumeError(
                        "topic " + expected.topic() + " has been deleted", getDeletedTopicHint(expected.topic()));
            }
            requireUnchanged(expected, toTopicIdentity(actual));
        }
    }

    void requireUnchanged(TopicIdentity expected, TopicIdentity actual) {
        Optional<String> change = expected.describeChange(actual);
        if (change.isPresent()) {
            boolean isSameTopic = expected.topicId().equals(actual.topicId());
            throw job.createResumeError(
                    change.get(),
                    isSameTopic ? RecoveryHint.REPLACE_FROM_SNAPSHOT_OFFSETS : getDeletedTopicHint(actual.topic()));
        }
    }

    private RecoveryHint getDeletedTopicHint(String topic) {
        if (topic.equals(job.topic())) {
            return RecoveryHint.REPLACE_FROM_EARLIEST;
        }
        return topic.equals(getSnapshotPartition().topic())
                ? RecoveryHint.RESTART
                : RecoveryHint.REPLACE_FROM_SNAPSHOT_OFFSETS;
    }

    TopicIdentity getInputIdentity() {
        return inputIdentity;
    }

    TopicIdentity getTopicIdentity(TopicPartition source) {
        return requireNonNull(trackedTopics.get(source.topic()));
    }

    boolean hasMerger() {
        return inputIdentity.partitionCount() > 1;
    }

    List<TopicPartition> getInputPartitions() {
        return inputPartitions;
    }

    List<TopicPartition> getSourcePartitions() {
        return hasMerger()
                ? Stream.concat(getInputPartitions().stream(), Stream.of(getUpdatePartition()))
                        .toList()
                : getInputPartitions();
    }

    boolean isInput(TopicPartition source) {
        return source.topic().equals(job.topic());
    }

    /**
     * Returns the source whose processor writes the snapshots. The other processors send their models to the merger.
     */
    TopicPartition getPublisherSource() {
        return hasMerger() ? getUpdatePartition() : inputPartitions.getFirst();
    }

    boolean isPublisher(TopicPartition source) {
        return source.equals(getPublisherSource());
    }

    /** All jobs that write one snapshot topic use the same transactional id for it, so that each fences the others. */
    String getTransactionalId(TopicPartition source) {
        return isPublisher(source) ? job.publishAs() + "-publisher" : job.name() + "-" + source.partition();
    }

    /**
     * Each processor has its own checkpoint partition, because an open transaction would hide another processor's
     * checkpoint.
     */
    TopicPartition getCheckpointPartition(TopicPartition source) {
        return new TopicPartition(
                getCheckpointTopic(), isInput(source) ? source.partition() : inputIdentity.partitionCount());
    }

    TopicPartition getSnapshotPartition() {
        return new TopicPartition(SnapshotFollower.getTopicName(job.publishAs()), 0);
    }

    TopicPartition getUpdatePartition() {
        return new TopicPartition(job.name() + ".updates", 0);
    }

    String getDeadLetterTopic() {
        return job.name() + ".rejected";
    }

    private String getCheckpointTopic() {
        return getCheckpointTopic(job.name());
    }

    static String getCheckpointTopic(String jobName) {
        return jobName + ".checkpoints";
    }

    /** Omits the merger's partition, which is the last if there are several. */
    static List<TopicPartition> listLearnerCheckpointPartitions(TopicDescription checkpointTopic) {
        List<TopicPartition> partitions = KafkaAdmin.listPartitions(checkpointTopic);
        return partitions.subList(0, Math.max(1, partitions.size() - 1));
    }
}

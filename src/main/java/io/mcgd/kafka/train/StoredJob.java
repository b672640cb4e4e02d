package io.mcgd.kafka.train;

import io.mcgd.config.TrainingConfig;
import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.KafkaErrors;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** The options that a job's checkpoints store, and that a command which resumes the job may therefore omit. */
public record StoredJob(String topic, String publishAs, TrainingConfig config) {
    /**
     * Reads the options from a committed checkpoint of any learner. It creates no topic, fences no producer and does not
     * wait for an open transaction.
     *
     * @param assumedPublishAs the {@code --publish-as} to recommend if the checkpoint is damaged
     * @return empty if no learner of job {@code name} has committed a checkpoint
     */
    public static Optional<StoredJob> find(KafkaAdmin admin, String name, String assumedPublishAs) {
        CheckpointReader reader = new CheckpointReader(admin, new JobNames(name, assumedPublishAs));
        String checkpointTopic = JobTopics.getCheckpointTopic(name);
        try {
            TopicDescription description =
                    admin.describeTopics(List.of(checkpointTopic)).get(checkpointTopic);
            if (description == null) {
                return Optional.empty();
            }
            List<TopicPartition> partitions = JobTopics.listLearnerCheckpointPartitions(description);
            Map<TopicPartition, Long> stableOffsets = admin.fetchLastStableOffsets(partitions);
            return partitions.stream()
                    .flatMap(it -> reader.readLatest(it, stableOffsets.getOrDefault(it, 0L), it.partition()).stream())
                    .findFirst()
                    .map(StoredJob::from);
        } catch (KafkaException e) {
            throw KafkaErrors.toFatalException("read topic " + checkpointTopic, e);
        }
    }

    private static StoredJob from(Checkpoint checkpoint) {
        return new StoredJob(
                checkpoint.positions().keySet().iterator().next().topic(),
                checkpoint.ownership().publishAs(),
                PartitionLearner.readConfig(checkpoint.state()));
    }
}

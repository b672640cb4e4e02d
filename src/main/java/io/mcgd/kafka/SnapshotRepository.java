package io.mcgd.kafka;

import io.mcgd.client.ModelClient;
import io.mcgd.client.SnapshotFollower;
import io.mcgd.client.SnapshotHistory;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;

/** Gives commands access to a job's snapshots, and converts Kafka exceptions to user-facing errors. */
public record SnapshotRepository(KafkaAdmin admin, String jobName) {
    public <T> T queryHistory(Function<SnapshotHistory, T> query) {
        return runWithErrorMapping(() -> {
            try (SnapshotHistory history =
                    new SnapshotHistory(admin.getClientFactory().getConnectionConfig(), jobName)) {
                return query.apply(history);
            }
        });
    }

    /** Creates a client that follows the job's snapshots. The job need not exist yet. */
    public ModelClient createModelClient() {
        return runWithErrorMapping(
                () -> ModelClient.follow(admin.getClientFactory().getConnectionConfig(), jobName));
    }

    private <T> T runWithErrorMapping(Supplier<T> operation) {
        String topic = SnapshotFollower.getTopicName(jobName);
        try {
            // Fail now on an invalid topic name or a missing ACL, which a follower would only log and retry
            // indefinitely.
            admin.describeTopics(List.of(topic));
            return operation.get();
        } catch (KafkaException e) {
            throw KafkaErrors.toFatalException("read topic " + topic, e);
        }
    }
}

package io.mcgd.client;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Fetches the id that distinguishes a topic from an earlier one of the same name, which a consumer does not report. */
final class TopicIdFetcher implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 10_000;

    private final Admin admin;
    private final String topic;

    TopicIdFetcher(Map<String, ?> properties, String topic) {
        this.admin = Admin.create(new HashMap<String, Object>(properties));
        this.topic = topic;
    }

    /** Returns empty if the topic does not exist. */
    Optional<Uuid> fetchTopicId() throws InterruptedException {
        try {
            return Optional.of(requireNonNull(
                            admin.describeTopics(List.of(topic), new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
                                    .allTopicNames()
                                    .get()
                                    .get(topic))
                    .topicId());
        } catch (ExecutionException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                return Optional.empty();
            }
            throw e.getCause() instanceof KafkaException failure ? failure : new KafkaException(e.getCause());
        }
    }

    /** Makes a fetch in progress on another thread fail. */
    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}

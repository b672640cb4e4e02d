package io.mcgd.kafka;

import io.mcgd.state.StateSerializer;
import java.util.Optional;

/**
 * Identifies the topic that a checkpoint's offset belongs to. The name alone does not distinguish a topic from a
 * recreated one.
 */
public record TopicIdentity(String clusterId, String topic, String topicId, int partitionCount) {
    public static final TopicIdentity UNKNOWN = new TopicIdentity("", "", "", 0);

    public TopicIdentity serialize(StateSerializer serializer) {
        return new TopicIdentity(
                serializer.readOrWrite(clusterId),
                serializer.readOrWrite(topic),
                serializer.readOrWrite(topicId),
                serializer.readOrWrite(partitionCount));
    }

    /** Returns a clause that describes how {@code current} differs from this identity, or empty if they are equal. */
    public Optional<String> describeChange(TopicIdentity current) {
        if (!clusterId.equals(current.clusterId)) {
            return Optional.of("it was started on Kafka cluster " + clusterId + ", and this is " + current.clusterId);
        }
        if (!topic.equals(current.topic)) {
            return Optional.of("it reads topic " + topic + ", not " + current.topic);
        }
        if (!topicId.equals(current.topicId)) {
            return Optional.of("topic " + topic + " was deleted and created again");
        }
        if (partitionCount != current.partitionCount) {
            return Optional.of("topic " + topic + " went from " + partitionCount + " to " + current.partitionCount
                    + " partitions, which moves keys between learners");
        }
        return Optional.empty();
    }
}

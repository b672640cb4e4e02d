package io.mcgd.kafka.train;

import io.mcgd.kafka.TopicIdentity;
import io.mcgd.state.StateSerializer;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/**
 * How far a checkpoint's state covers one partition.
 *
 * @param nextOffset the offset of the first record that the state does not cover, with the leader epoch before it
 */
record SourcePosition(TopicIdentity topicIdentity, OffsetAndMetadata nextOffset) {
    static final SourcePosition UNKNOWN = new SourcePosition(TopicIdentity.UNKNOWN, new OffsetAndMetadata(0));

    private static final int NO_EPOCH = -1;

    SourcePosition serialize(StateSerializer serializer) {
        TopicIdentity identity = topicIdentity.serialize(serializer);
        long offset = serializer.readOrWrite(nextOffset.offset());
        int leaderEpoch = serializer.readOrWrite(nextOffset.leaderEpoch().orElse(NO_EPOCH));
        return new SourcePosition(
                identity,
                new OffsetAndMetadata(
                        offset, leaderEpoch == NO_EPOCH ? Optional.empty() : Optional.of(leaderEpoch), ""));
    }
}

package io.mcgd.kafka.train;

import static io.mcgd.base.InputException.require;

import io.mcgd.kafka.TopicIdentity;
import io.mcgd.state.StateSerializer;
import io.mcgd.state.StoredState;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Converts the fields that precede the state in checkpoint format 1, which has one position and no partition number.
 * The state itself is converted when it is loaded; see {@link StoredState#ofFormat1}.
 */
final class Format1Envelope {
    private static final int NO_EPOCH = -1;

    private SourcePosition position = SourcePosition.UNKNOWN;
    private PublisherOwnership ownership = PublisherOwnership.UNKNOWN;
    private long sequence;
    private long stateLength;

    private Format1Envelope() {}

    /** @param body the bytes between the format number and the CRC */
    static Checkpoint decode(ByteBuffer body, int partition) {
        Format1Envelope envelope = new Format1Envelope();
        StateSerializer.loadPrefix(StoredState.ofFormat1(body), envelope::readFields);
        require(
                envelope.stateLength >= 0 && envelope.stateLength <= body.limit(),
                "the state length is %d; expected 0 to %d.",
                envelope.stateLength,
                body.limit());
        int stateIndex = body.limit() - (int) envelope.stateLength;
        // Unlike loadPrefix, this throws unless the fields end exactly where the state begins.
        StateSerializer.load(StoredState.ofFormat1(body.slice(0, stateIndex)), envelope::readFields);
        return new Checkpoint(
                envelope.sequence,
                Map.of(new TopicPartition(envelope.position.topicIdentity().topic(), partition), envelope.position),
                envelope.ownership,
                StoredState.ofFormat1(body.position(stateIndex)));
    }

    private void readFields(StateSerializer serializer) {
        TopicIdentity topicIdentity = TopicIdentity.UNKNOWN.serialize(serializer);
        sequence = serializer.readOrWrite(0L);
        long nextOffset = serializer.readOrWrite(0L);
        Optional<Integer> leaderEpoch = Optional.of(serializer.readOrWrite(0)).filter(epoch -> epoch != NO_EPOCH);
        position = new SourcePosition(topicIdentity, new OffsetAndMetadata(nextOffset, leaderEpoch, ""));
        ownership = ownership.serialize(serializer);
        stateLength = serializer.readOrWrite(0L);
    }
}

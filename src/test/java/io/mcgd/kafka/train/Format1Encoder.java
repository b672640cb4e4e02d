package io.mcgd.kafka.train;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.kafka.TopicIdentity;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Writes the checkpoint envelope of release 0.1.0, independently of the production serializer. */
final class Format1Encoder {
    private Format1Encoder() {}

    /** @param stateLength the length to store, which differs from that of {@code state} only in a damaged checkpoint */
    static byte[] encodeCheckpoint(
            long sequence, SourcePosition position, PublisherOwnership ownership, long stateLength, byte[] state) {
        ByteBuffer buffer = ByteBuffer.allocate(state.length + 4096).putInt(1).order(ByteOrder.LITTLE_ENDIAN);
        TopicIdentity identity = position.topicIdentity();
        putStrings(buffer, identity.clusterId(), identity.topic(), identity.topicId());
        buffer.putLong(identity.partitionCount())
                .putLong(sequence)
                .putLong(position.nextOffset().offset())
                .putLong(position.nextOffset().leaderEpoch().orElse(-1));
        putStrings(buffer, ownership.publishAs(), ownership.predecessor());
        buffer.putLong(ownership.version()).putLong(stateLength).put(state);
        byte[] encoded = Arrays.copyOf(buffer.array(), buffer.position() + Integer.BYTES);
        ByteBuffer.wrap(encoded).putInt(buffer.position(), Checkpoint.computeChecksum(encoded));
        return encoded;
    }

    private static void putStrings(ByteBuffer buffer, String... values) {
        for (String value : values) {
            byte[] bytes = value.getBytes(UTF_8);
            buffer.putLong(bytes.length).put(bytes);
        }
    }
}

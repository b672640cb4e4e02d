package io.mcgd.kafka.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mcgd.kafka.TopicIdentity;
import io.mcgd.state.StoredState;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the checkpoint encoding and the detection of a changed topic. */
class CheckpointTest {
    private static final TopicIdentity TOPIC_IDENTITY = new TopicIdentity("cluster", "events", "id", 3);
    private static final TopicPartition SOURCE = new TopicPartition("events", 2);
    private static final SourcePosition POSITION =
            new SourcePosition(TOPIC_IDENTITY, new OffsetAndMetadata(345, Optional.of(6), ""));
    private static final PublisherOwnership OWNERSHIP = new PublisherOwnership("first", "second", 11);
    private static final byte[] STATE = {7, 8, 9};
    private static final Checkpoint CHECKPOINT = new Checkpoint(
            12,
            Map.of(
                    SOURCE,
                    POSITION,
                    new TopicPartition("events", 0),
                    new SourcePosition(TOPIC_IDENTITY, new OffsetAndMetadata(1)),
                    new TopicPartition("labels", 2),
                    new SourcePosition(new TopicIdentity("cluster", "labels", "id2", 8), new OffsetAndMetadata(9))),
            OWNERSHIP,
            StoredState.of(STATE));

    @Test
    void roundTripPreservesAllFields() {
        Checkpoint decoded = Checkpoint.decode(CHECKPOINT.encode().toByteArray(), 0);

        assertThat(decoded.sequence()).isEqualTo(12);
        assertThat(decoded.positions()).isEqualTo(CHECKPOINT.positions());
        assertThat(decoded.ownership()).isEqualTo(OWNERSHIP);
        assertThat(decoded.state().toByteArray()).isEqualTo(STATE);
    }

    @Test
    @SuppressWarnings("ByteBufferBackingArray") // Compares only the identity of the array.
    void neitherEncodingNorDecodingCopiesState() {
        assertThat(CHECKPOINT.encode().getChunks())
                .anySatisfy(chunk -> assertThat(chunk.array()).isSameAs(STATE));
        for (byte[] encoded : List.of(CHECKPOINT.encode().toByteArray(), encodeFormat1(STATE.length))) {
            assertThat(Checkpoint.decode(encoded, 0).state().getChunks())
                    .singleElement()
                    .satisfies(chunk -> assertThat(chunk.array()).isSameAs(encoded));
        }
    }

    /** Release 0.1.0 checks these two fields before any other, and then reports the format and stops. */
    @Test
    void startsWithFormatAndEndsWithChecksum() {
        byte[] encoded = CHECKPOINT.encode().toByteArray();
        CRC32C crc = new CRC32C();
        crc.update(encoded, 0, encoded.length - 4);

        assertThat(ByteBuffer.wrap(encoded).getInt()).isEqualTo(2);
        assertThat(ByteBuffer.wrap(encoded).getInt(encoded.length - 4)).isEqualTo((int) crc.getValue());
    }

    @Test
    void convertsFormat1Envelope() {
        Checkpoint decoded = Checkpoint.decode(encodeFormat1(STATE.length), SOURCE.partition());

        assertThat(decoded.sequence()).isEqualTo(12);
        assertThat(decoded.positions()).isEqualTo(Map.of(SOURCE, POSITION));
        assertThat(decoded.ownership()).isEqualTo(OWNERSHIP);
        assertThat(decoded.state().toByteArray()).isEqualTo(STATE);
    }

    @ParameterizedTest
    @ValueSource(ints = {-1000, -1, 1, 1000})
    void rejectsHeaderThatDoesNotEndWhereStateBegins(int lengthError) {
        ByteBuffer format2 = ByteBuffer.wrap(CHECKPOINT.encode().toByteArray());
        format2.putInt(4, format2.getInt(4) + lengthError);
        format2.putInt(format2.limit() - 4, Checkpoint.computeChecksum(format2.array()));

        assertThatThrownBy(() -> Checkpoint.decode(format2.array(), 0)).hasMessage("is damaged");
        assertThatThrownBy(() -> Checkpoint.decode(encodeFormat1(STATE.length + lengthError), 0))
                .hasMessage("is damaged");
    }

    private static byte[] encodeFormat1(long stateLength) {
        return Format1Encoder.encodeCheckpoint(12, POSITION, OWNERSHIP, stateLength, STATE);
    }

    @Test
    void rejectsTruncationOrCorruptionAtAnyByte() {
        byte[] encoded = CHECKPOINT.encode().toByteArray();
        for (int i = 0; i < encoded.length; i++) {
            byte[] truncated = Arrays.copyOf(encoded, i);
            byte[] corrupted = encoded.clone();
            corrupted[i] ^= 1;

            assertThatThrownBy(() -> Checkpoint.decode(truncated, 0)).hasMessage("is damaged");
            assertThatThrownBy(() -> Checkpoint.decode(corrupted, 0)).hasMessage("is damaged");
        }
    }

    @Test
    void rejectsNewerFormatWithItsVersion() {
        ByteBuffer newer = ByteBuffer.allocate(8).putInt(3);
        CRC32C crc = new CRC32C();
        crc.update(newer.array(), 0, 4);
        newer.putInt((int) crc.getValue());

        assertThatThrownBy(() -> Checkpoint.decode(newer.array(), 0)).hasMessageContaining("has format 3");
    }

    @Test
    void topicIdentityDescribesChange() {
        assertThat(TOPIC_IDENTITY.describeChange(TOPIC_IDENTITY)).isEmpty();
        assertThat(TOPIC_IDENTITY
                        .describeChange(new TopicIdentity("other", "events", "id", 3))
                        .orElseThrow())
                .contains("cluster");
        assertThat(TOPIC_IDENTITY
                        .describeChange(new TopicIdentity("cluster", "clicks", "id2", 3))
                        .orElseThrow())
                .contains("events, not clicks");
    }
}

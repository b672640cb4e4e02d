package io.mcgd.kafka.train;

import static io.mcgd.base.InputException.require;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.mcgd.base.InputException;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import io.mcgd.state.StoredState;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Everything that a processor needs to resume: its state, and the position up to which that state covers each partition
 * that it reads.
 *
 * <pre>
 * int format | int header length | header section | state | int CRC-32C of all preceding bytes
 * </pre>
 *
 * Every format starts with its number and ends with the CRC, so that any release can tell a newer checkpoint from a
 * damaged one.
 *
 * @param sequence the sequence number among the processor's checkpoints, starting at 1
 */
record Checkpoint(
        long sequence, Map<TopicPartition, SourcePosition> positions, PublisherOwnership ownership, StoredState state) {
    private static final int FORMAT_VERSION = 2;

    OffsetAndMetadata getNextOffset(TopicPartition source) {
        return requireNonNull(positions.get(source)).nextOffset();
    }

    /** The result shares the chunks of {@code state}, which is not copied. */
    StoredState encode() {
        StoredState header = StateSerializer.save(new Header(this));
        List<ByteBuffer> chunks = new ArrayList<>(List.of(encodeInt(FORMAT_VERSION), encodeInt(header.size())));
        chunks.addAll(header.getChunks());
        chunks.addAll(state.getChunks());
        CRC32C checksum = new CRC32C();
        chunks.forEach(chunk -> checksum.update(chunk.slice()));
        chunks.add(encodeInt((int) checksum.getValue()));
        return StoredState.of(chunks);
    }

    private static ByteBuffer encodeInt(int value) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(0, value);
    }

    /**
     * Decodes a checkpoint, whose state is a view of {@code bytes}. The message of the {@link InputException} for invalid
     * bytes is a clause that the caller appends to the checkpoint's name.
     *
     * @param format1Partition the number of the source partition, which format 1 does not store
     */
    static Checkpoint decode(byte[] bytes, int format1Partition) {
        require(hasValidChecksum(bytes), "is damaged");
        int formatVersion = ByteBuffer.wrap(bytes).getInt();
        require(
                formatVersion >= 1 && formatVersion <= FORMAT_VERSION,
                "has format %d, and this version of mcgd reads formats up to %d",
                formatVersion,
                FORMAT_VERSION);
        ByteBuffer body = ByteBuffer.wrap(bytes).slice(Integer.BYTES, bytes.length - 2 * Integer.BYTES);
        try {
            return formatVersion == 1 ? Format1Envelope.decode(body, format1Partition) : decodeBody(body);
        } catch (InputException e) {
            throw new InputException("is damaged", e);
        }
    }

    private static Checkpoint decodeBody(ByteBuffer body) {
        require(body.remaining() >= Integer.BYTES, "the header length is missing.");
        int headerLength = body.getInt();
        require(
                headerLength >= 0 && headerLength <= body.remaining(),
                "the header length is %d; expected 0 to %d.",
                headerLength,
                body.remaining());
        ByteBuffer headerBytes = body.slice(body.position(), headerLength);
        StoredState state = StoredState.of(List.of(body.position(body.position() + headerLength)));
        Header header = new Header(new Checkpoint(0, Map.of(), PublisherOwnership.UNKNOWN, state));
        StateSerializer.load(StoredState.of(List.of(headerBytes)), header);
        require(!header.checkpoint.positions.isEmpty(), "the header has no position.");
        return header.checkpoint;
    }

    /** Returns whether {@code bytes} is intact but has the format version of a later release. */
    static boolean hasNewerFormat(byte[] bytes) {
        return hasValidChecksum(bytes) && ByteBuffer.wrap(bytes).getInt() > FORMAT_VERSION;
    }

    private static boolean hasValidChecksum(byte[] bytes) {
        int checksumIndex = bytes.length - Integer.BYTES;
        return checksumIndex >= Integer.BYTES && ByteBuffer.wrap(bytes).getInt(checksumIndex) == computeChecksum(bytes);
    }

    static int computeChecksum(byte[] encoded) {
        CRC32C crc = new CRC32C();
        crc.update(encoded, 0, encoded.length - Integer.BYTES);
        return (int) crc.getValue();
    }

    /** Saves or loads every component of {@code checkpoint} except its state. */
    private static final class Header implements Checkpointed {
        private Checkpoint checkpoint;

        Header(Checkpoint checkpoint) {
            this.checkpoint = checkpoint;
        }

        @Override
        public void serialize(StateSerializer serializer) {
            serializer.readOrWriteSection(
                    "header",
                    nested -> checkpoint = new Checkpoint(
                            nested.readOrWrite(checkpoint.sequence),
                            serializePositions(nested),
                            checkpoint.ownership.serialize(nested),
                            checkpoint.state));
        }

        /** Stores the partition numbers, then their positions, which contain the topic names. */
        private Map<TopicPartition, SourcePosition> serializePositions(StateSerializer serializer) {
            List<TopicPartition> sources = checkpoint.positions.keySet().stream()
                    .sorted(comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition))
                    .toList();
            int[] partitions = serializer.readOrWrite(
                    sources.stream().mapToInt(TopicPartition::partition).toArray());
            Map<TopicPartition, SourcePosition> positions = new HashMap<>();
            for (int i = 0; i < partitions.length; i++) {
                SourcePosition position = (serializer.isLoading()
                                ? SourcePosition.UNKNOWN
                                : requireNonNull(checkpoint.positions.get(sources.get(i))))
                        .serialize(serializer);
                positions.put(new TopicPartition(position.topicIdentity().topic(), partitions[i]), position);
            }
            return Map.copyOf(positions);
        }
    }
}

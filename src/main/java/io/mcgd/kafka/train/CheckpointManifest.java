package io.mcgd.kafka.train;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Locates the parts of a checkpoint that is too large for one record. The manifest follows the parts in the same
 * transaction. A partition has one writer, so their offsets are consecutive. Each part has its index in its key, so
 * compaction removes older parts.
 */
record CheckpointManifest(long firstOffset, int length) {
    /** Below the default max.message.bytes. */
    static final int MAX_PART_BYTES = 900_000;

    /** Written at the position where a checkpoint has its format version. */
    private static final int MAGIC = -1;

    private static final int ENCODED_BYTES = Integer.BYTES + Long.BYTES + Integer.BYTES;
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(100);
    private static final Duration READ_TIMEOUT = Duration.ofSeconds(40);

    byte[] encode() {
        return ByteBuffer.allocate(ENCODED_BYTES)
                .putInt(MAGIC)
                .putLong(firstOffset)
                .putInt(length)
                .array();
    }

    /** Returns empty if {@code record} is not a valid manifest, such as a single-record checkpoint. */
    static Optional<CheckpointManifest> decode(byte[] record, long endOffset) {
        ByteBuffer bytes = ByteBuffer.wrap(record);
        if (record.length != ENCODED_BYTES || bytes.getInt() != MAGIC) {
            return Optional.empty();
        }
        return Optional.of(new CheckpointManifest(bytes.getLong(), bytes.getInt()))
                .filter(it -> it.firstOffset >= 0
                        && it.length > 0
                        && it.length / MAX_PART_BYTES < endOffset - it.firstOffset);
    }

    /** Reads and concatenates the parts; returns empty if one is missing. */
    Optional<byte[]> readCheckpoint(Consumer<byte[], byte[]> consumer, TopicPartition partition) {
        try {
            return readParts(consumer, partition);
        } catch (OffsetOutOfRangeException deleted) {
            return Optional.empty();
        }
    }

    private Optional<byte[]> readParts(Consumer<byte[], byte[]> consumer, TopicPartition partition) {
        ByteBuffer checkpoint = ByteBuffer.allocate(length);
        long expectedOffset = firstOffset;
        long deadline = System.nanoTime() + READ_TIMEOUT.toNanos();
        consumer.seek(partition, firstOffset);
        while (System.nanoTime() - deadline < 0) {
            for (ConsumerRecord<byte[], byte[]> part : consumer.poll(POLL_TIMEOUT)) {
                if (part.offset() != expectedOffset++
                        || part.serializedValueSize() != Math.min(MAX_PART_BYTES, checkpoint.remaining())) {
                    return Optional.empty();
                }
                if (!checkpoint.put(part.value()).hasRemaining()) {
                    return Optional.of(checkpoint.array());
                }
                deadline = System.nanoTime() + READ_TIMEOUT.toNanos();
            }
        }
        throw new TimeoutException("could not read offset " + expectedOffset + " of " + partition);
    }
}

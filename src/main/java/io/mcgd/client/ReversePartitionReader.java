package io.mcgd.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Finds the latest record of a partition by reading backwards from its end, so the cost does not depend on the
 * partition's length.
 */
public final class ReversePartitionReader {
    /** In offsets: one record and its transaction marker. */
    private static final long INITIAL_WINDOW_SIZE = 2;

    private static final Duration POLL_TIMEOUT = Duration.ofMillis(10);

    /** Longer than a crashed producer's open transaction can block read_committed consumers. */
    private static final Duration READ_TIMEOUT = Duration.ofSeconds(40);

    interface BatchHandler {
        void handleBatch(List<ConsumerRecord<byte[], byte[]>> records);
    }

    private ReversePartitionReader() {}

    /**
     * Returns the latest committed value before {@code endOffset} that {@code parser} accepts.
     *
     * @param consumer must be assigned only {@code partition}; its position afterwards is undefined
     */
    public static <T> Optional<T> findLatest(
            Consumer<byte[], byte[]> consumer,
            TopicPartition partition,
            long endOffset,
            Function<byte[], Optional<T>> parser) {
        return findLatestRecord(consumer, partition, 0, endOffset, record -> parser.apply(getValue(record)));
    }

    /** As {@link #findLatest}, for a {@code parser} of whole records, and reading none before {@code minOffset}. */
    public static <T> Optional<T> findLatestRecord(
            Consumer<byte[], byte[]> consumer,
            TopicPartition partition,
            long minOffset,
            long endOffset,
            Function<ConsumerRecord<byte[], byte[]>, Optional<T>> parser) {
        AtomicReference<T> found = new AtomicReference<>();
        readBackwards(
                consumer,
                partition,
                minOffset,
                endOffset,
                windowSize -> found.get() != null ? 0 : 2 * windowSize,
                records -> parseLast(records, parser).ifPresent(found::set));
        return Optional.ofNullable(found.get());
    }

    /**
     * Reads successively earlier offset ranges. Each range is read forwards, and {@code handler} is called once per poll.
     *
     * @param nextWindowSize maps the size of the last range to that of the next, or to 0 to stop
     */
    static void readBackwards(
            Consumer<byte[], byte[]> consumer,
            TopicPartition partition,
            long minOffset,
            long endOffset,
            LongUnaryOperator nextWindowSize,
            BatchHandler handler) {
        long startOffset = endOffset == 0
                ? 0
                : Math.max(
                        minOffset,
                        requireNonNull(
                                consumer.beginningOffsets(List.of(partition)).get(partition)));
        long toOffset = endOffset;
        long windowSize = INITIAL_WINDOW_SIZE;
        while (toOffset > startOffset && windowSize > 0) {
            long fromOffset = Math.max(startOffset, toOffset - windowSize);
            readRange(consumer, partition, fromOffset, toOffset, handler);
            toOffset = fromOffset;
            windowSize = nextWindowSize.applyAsLong(windowSize);
        }
    }

    /** Returns the last result of {@code parser}. Earlier records are not parsed. */
    private static <R, T> Optional<T> parseLast(List<R> records, Function<R, Optional<T>> parser) {
        for (R record : records.reversed()) {
            Optional<T> parsed = parser.apply(record);
            if (parsed.isPresent()) {
                return parsed;
            }
        }
        return Optional.empty();
    }

    /** Returns an empty array for a tombstone. */
    static byte[] getValue(ConsumerRecord<byte[], byte[]> record) {
        return requireNonNullElse(record.value(), new byte[0]);
    }

    private static void readRange(
            Consumer<byte[], byte[]> consumer,
            TopicPartition partition,
            long fromOffset,
            long toOffset,
            BatchHandler handler) {
        long lastRecordNanos = System.nanoTime();
        consumer.seek(partition, fromOffset);
        // An empty poll does not mean the end of the range: an open transaction may block later records.
        while (consumer.position(partition) < toOffset) {
            if (System.nanoTime() - lastRecordNanos > READ_TIMEOUT.toNanos()) {
                throw new TimeoutException("could not read " + partition + " up to offset " + toOffset);
            }
            List<ConsumerRecord<byte[], byte[]>> records = consumer.poll(POLL_TIMEOUT).records(partition).stream()
                    .filter(record -> record.offset() < toOffset)
                    .toList();
            handler.handleBatch(records);
            lastRecordNanos = records.isEmpty() ? lastRecordNanos : System.nanoTime();
        }
    }
}

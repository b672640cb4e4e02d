package io.mcgd.kafka;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * A consumer that limits the memory that the records of one poll retain. Kafka's own limits count compressed bytes and
 * records, so neither bounds a poll of large, compressible records.
 *
 * <p>The consumer decompresses one record at a time. When a deserializer throws, it returns the preceding records, and
 * passes the same record to the deserializer again in the next poll. The deserializers therefore throw at the limit.
 */
final class ByteLimitedConsumer extends KafkaConsumer<byte[], ByteBuffer> {
    private final ByteCounter counter;

    /** @param maxPollBytes a poll ends with the record that reaches this limit */
    ByteLimitedConsumer(Map<String, Object> configuration, long maxPollBytes) {
        this(configuration, new ByteCounter(maxPollBytes));
    }

    private ByteLimitedConsumer(Map<String, Object> configuration, ByteCounter counter) {
        super(
                configuration,
                new CountingDeserializer<>(counter, Utils::toArray),
                new CountingDeserializer<>(counter, Function.identity()));
        this.counter = counter;
    }

    @Override
    public ConsumerRecords<byte[], ByteBuffer> poll(Duration timeout) {
        try {
            return super.poll(timeout);
        } finally {
            counter.reset();
        }
    }

    /**
     * Counts backing arrays. A decompressed record has its own, which includes its key and headers. Uncompressed records
     * share that of their fetch response.
     */
    private static final class ByteCounter {
        private final long maxBytes;
        private long byteCount;
        private byte @Nullable [] lastArray;

        ByteCounter(long maxBytes) {
            this.maxBytes = maxBytes;
        }

        @SuppressWarnings({"ByteBufferBackingArray", "ReferenceEquality"}) // Only its identity and length are used.
        void add(ByteBuffer data) {
            byte[] array = data.array();
            if (array != lastArray) {
                if (byteCount >= maxBytes) {
                    throw new SerializationException("the poll has reached " + maxBytes + " bytes");
                }
                byteCount += array.length;
                lastArray = array;
            }
        }

        void reset() {
            byteCount = 0;
            lastArray = null;
        }
    }

    private record CountingDeserializer<T>(ByteCounter counter, Function<ByteBuffer, T> converter)
            implements Deserializer<T> {
        @Override
        public T deserialize(String topic, Headers headers, ByteBuffer data) {
            counter.add(data);
            return converter.apply(data);
        }

        @Override
        public T deserialize(String topic, byte[] data) {
            return converter.apply(ByteBuffer.wrap(data));
        }
    }
}

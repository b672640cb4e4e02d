package io.mcgd.kafka.train;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.header.Header;

/** Consecutive records of one partition, and the offset after them. */
record RecordRange(List<ConsumerRecord<byte[], ByteBuffer>> records, OffsetAndMetadata nextOffset) {
    /** Returns the offset after the first {@code recordCount} records, which must not be 0 unless there are none. */
    OffsetAndMetadata getOffsetAfter(int recordCount) {
        if (recordCount == records.size()) {
            return nextOffset;
        }
        ConsumerRecord<byte[], ByteBuffer> lastRecord = records.get(recordCount - 1);
        return new OffsetAndMetadata(lastRecord.offset() + 1, lastRecord.leaderEpoch(), "");
    }

    /** Returns the total size of the keys, values and header values. */
    long countBytes() {
        long byteCount = 0;
        for (ConsumerRecord<byte[], ByteBuffer> record : records) {
            byteCount += Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
            for (Header header : record.headers().toArray()) {
                byteCount += header.value() == null ? 0 : header.value().length;
            }
        }
        return byteCount;
    }
}

package io.mcgd.kafka;

import io.mcgd.data.Batch;
import io.mcgd.data.Decoder;
import io.mcgd.data.Sample;
import java.nio.ByteBuffer;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Decodes Kafka records, for both training and prediction. */
public final class ConsumerRecordDecoder {
    private ConsumerRecordDecoder() {}

    /** Appends the samples of {@code record} to {@code batch}, with its timestamp as their {@link Sample#eventTime}. */
    public static void decodeRecord(ConsumerRecord<byte[], ByteBuffer> record, Decoder decoder, Batch batch) {
        int firstIndex = batch.size();
        decoder.decode(record.offset(), record.key(), record.value(), batch);
        long timestamp = record.timestamp();
        if (timestamp != ConsumerRecord.NO_TIMESTAMP) {
            for (int i = firstIndex; i < batch.size(); i++) {
                batch.get(i).eventTime = timestamp;
            }
        }
    }
}

package io.mcgd.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.data.Batch;
import io.mcgd.data.Decoder;
import io.mcgd.data.Sample;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;

/** Tests the event time of samples that are decoded from Kafka records. */
class ConsumerRecordDecoderTest {
    private static final Decoder ONE_SAMPLE_PER_BYTE = (position, _, value, batch) -> {
        for (int i = 0; i < value.remaining(); i++) {
            batch.add(position, value).close();
        }
    };

    private final Batch batch = new Batch();

    @Test
    void eachSampleHasTimestampOfItsRecord() {
        decodeRecord("a", 1000);
        decodeRecord("", 2000);
        decodeRecord("bc", 3000);

        assertThat(IntStream.range(0, batch.size()).mapToObj(i -> batch.get(i).eventTime))
                .containsExactly(1000L, 3000L, 3000L);
    }

    @Test
    void reusedSampleHasNoEventTimeIfRecordHasNoTimestamp() {
        decodeRecord("a", 1000);
        batch.truncate(0);

        decodeRecord("b", ConsumerRecord.NO_TIMESTAMP);

        assertThat(batch.get(0).eventTime).isEqualTo(Sample.NO_EVENT_TIME);
    }

    private void decodeRecord(String value, long timestamp) {
        ConsumerRecordDecoder.decodeRecord(
                new ConsumerRecord<>(
                        "events",
                        0,
                        0,
                        timestamp,
                        TimestampType.CREATE_TIME,
                        0,
                        value.length(),
                        null,
                        ByteBuffer.wrap(value.getBytes(UTF_8)),
                        new RecordHeaders(),
                        Optional.empty()),
                ONE_SAMPLE_PER_BYTE,
                batch);
    }
}

package io.mcgd.kafka.train;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.mcgd.data.Rejection;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.apache.kafka.common.TopicPartition;

/**
 * Buffers the records of one partition that were rejected since its last commit, as JSON dead letters for JOB.rejected.
 */
final class DeadLetterBuffer {
    /**
     * Payloads are truncated to this size, so that a dead letter fits the default max.message.bytes even if every byte
     * is escaped.
     */
    private static final int MAX_PAYLOAD_BYTES = 64 << 10;

    /** The total for the dead letters of one record, each of whose samples may be rejected with the whole record. */
    private static final int MAX_PAYLOAD_BYTES_PER_RECORD = 1 << 20;

    private static final int MAX_CAUSE_LENGTH = 2000;
    /** Divided equally among the partitions. */
    private static final int TOTAL_CAPACITY_BYTES = 4 << 20;

    private final TopicPartition source;
    private final int capacityBytes;
    private List<byte[]> deadLetters = new ArrayList<>();
    private long byteCount;
    private long lastOffset = -1;
    private int remainingPayloadBytes;

    DeadLetterBuffer(TopicPartition source, int partitionCount) {
        this.source = source;
        capacityBytes = TOTAL_CAPACITY_BYTES / partitionCount;
    }

    void add(Rejection rejection) {
        ByteBuffer record = rejection.record().duplicate();
        int size = record.remaining();
        if (rejection.position() != lastOffset) {
            lastOffset = rejection.position();
            remainingPayloadBytes = MAX_PAYLOAD_BYTES_PER_RECORD;
        }
        byte[] payload = new byte[Math.min(size, Math.min(MAX_PAYLOAD_BYTES, remainingPayloadBytes))];
        remainingPayloadBytes -= payload.length;
        record.get(payload);
        JSONObject deadLetter =
                createDeadLetter(rejection.position(), rejection.reason().getWireName(), rejection.cause());
        deadLetter.put("size", size);
        try {
            deadLetter.put(
                    "record",
                    UTF_8.newDecoder().decode(ByteBuffer.wrap(payload)).toString());
        } catch (CharacterCodingException notUtf8) {
            deadLetter.put("record_base64", Base64.getEncoder().encodeToString(payload));
        }
        add(deadLetter);
    }

    /**
     * Adds a dead letter for the records from {@code fromOffset} (inclusive) to {@code toOffset} (exclusive), which
     * were deleted before they were read.
     */
    void addGap(long fromOffset, long toOffset) {
        add(createDeadLetter(fromOffset, "lost", "the records were deleted before they were read")
                .fluentPut("next_offset", toOffset));
    }

    private JSONObject createDeadLetter(long offset, String reason, String cause) {
        return new JSONObject()
                .fluentPut("topic", source.topic())
                .fluentPut("partition", source.partition())
                .fluentPut("offset", offset)
                .fluentPut("reason", reason)
                .fluentPut("cause", cause.substring(0, Math.min(cause.length(), MAX_CAUSE_LENGTH)));
    }

    private void add(JSONObject deadLetter) {
        byte[] encoded = JSON.toJSONBytes(deadLetter);
        deadLetters.add(encoded);
        byteCount += encoded.length;
    }

    boolean isFull() {
        return byteCount >= capacityBytes;
    }

    List<byte[]> drain() {
        List<byte[]> drained = deadLetters;
        deadLetters = new ArrayList<>();
        byteCount = 0;
        return drained;
    }
}

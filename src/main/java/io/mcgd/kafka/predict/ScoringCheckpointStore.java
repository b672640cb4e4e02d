package io.mcgd.kafka.predict;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.mcgd.base.InputException;
import io.mcgd.client.ReversePartitionReader;
import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.KafkaClientFactory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the next offset and the lags of each input partition in a compacted topic, which outlives the group's offsets.
 *
 * <p>A key is {@code TOPIC_ID/PARTITION/offset} or {@code TOPIC_ID/PARTITION/lags}. A value is a big-endian offset,
 * followed by any label histories that the records before that offset gave. Another layout needs another key.
 */
final class ScoringCheckpointStore {
    /** The label histories after the records before {@code nextOffset}. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Lags(long nextOffset, byte[] histories) {}

    private static final Logger LOG = LoggerFactory.getLogger(ScoringCheckpointStore.class);
    private static final String OFFSET_KEY = "offset";
    private static final String LAGS_KEY = "lags";

    /** Leaves room for a suffix within Kafka's limit of 249 characters. */
    private static final int MAX_PREFIX_LENGTH = 220;

    /** Leaves room for a record's framing. */
    private static final int MAX_HISTORY_BYTES = KafkaClientFactory.MAX_RECORD_BYTES - 4096;

    private final KafkaAdmin admin;
    private final String topic;
    private final String inputTopicId;

    /** 0 if the topic is unavailable. */
    private final int partitionCount;

    /** Creates the topic if it is missing. If the cluster refuses, the store logs a warning and stays empty. */
    ScoringCheckpointStore(KafkaAdmin admin, TopicPredictor.Config config, TopicDescription input) {
        this.admin = admin;
        topic = getTopicName(config);
        inputTopicId = input.topicId().toString();
        partitionCount = ensureTopic(input);
    }

    /** Returns the start of the names of the checkpoint topics of all groups that write to {@code outputTopic}. */
    static String getTopicPrefix(String outputTopic) {
        return outputTopic.substring(0, Math.min(outputTopic.length(), MAX_PREFIX_LENGTH)) + ".checkpoints-";
    }

    /** The group id is hashed, because it may have any characters. */
    static String getTopicName(TopicPredictor.Config config) {
        UUID groupHash = UUID.nameUUIDFromBytes(config.groupId().getBytes(UTF_8));
        return getTopicPrefix(config.outputTopic()) + groupHash.toString().substring(0, 8);
    }

    private int ensureTopic(TopicDescription input) {
        KafkaAdmin.TopicSpec spec =
                KafkaAdmin.TopicSpec.ofCompacted(topic, input.partitions().size());
        int replicationFactor = input.partitions().getFirst().replicas().size();
        try {
            return requireNonNull(
                            admin.ensureTopics(List.of(spec), replicationFactor).get(topic))
                    .partitions()
                    .size();
        } catch (InputException e) {
            LOG.warn(
                    "Scoring without checkpoints, so answers can repeat if the group's offsets expire: {}",
                    e.getMessage());
            return 0;
        }
    }

    Optional<Long> readNextOffset(TopicPartition input) {
        return readValue(input, OFFSET_KEY).map(value -> ByteBuffer.wrap(value).getLong());
    }

    Optional<Lags> readLags(TopicPartition input) {
        return readValue(input, LAGS_KEY)
                .map(value -> new Lags(
                        ByteBuffer.wrap(value).getLong(), Arrays.copyOfRange(value, Long.BYTES, value.length)));
    }

    private Optional<byte[]> readValue(TopicPartition input, String keySuffix) {
        if (partitionCount == 0) {
            return Optional.empty();
        }
        TopicPartition partition = new TopicPartition(topic, input.partition() % partitionCount);
        byte[] key = createKey(input, keySuffix);
        long endOffset = admin.fetchEndOffset(partition);
        return admin.getClientFactory()
                .readPartition(
                        partition,
                        endOffset,
                        consumer -> ReversePartitionReader.findLatestRecord(
                                consumer,
                                partition,
                                0,
                                endOffset,
                                record -> Optional.ofNullable(record.value())
                                        .filter(_ -> Arrays.equals(record.key(), key))));
    }

    void writeNextOffset(Producer<byte[], byte[]> producer, TopicPartition input, long nextOffset) {
        writeValue(producer, input, OFFSET_KEY, nextOffset, new byte[0]);
    }

    /** Skips lags that exceed one record; a restore then replays the input from the last ones that were written. */
    void writeLags(Producer<byte[], byte[]> producer, TopicPartition input, Lags lags) {
        if (lags.histories.length <= MAX_HISTORY_BYTES) {
            writeValue(producer, input, LAGS_KEY, lags.nextOffset, lags.histories);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The commit fails if a send has.
    private void writeValue(
            Producer<byte[], byte[]> producer, TopicPartition input, String keySuffix, long offset, byte[] payload) {
        if (partitionCount > 0) {
            byte[] value = ByteBuffer.allocate(Long.BYTES + payload.length)
                    .putLong(offset)
                    .put(payload)
                    .array();
            producer.send(new ProducerRecord<>(
                    topic, input.partition() % partitionCount, createKey(input, keySuffix), value));
        }
    }

    private byte[] createKey(TopicPartition input, String keySuffix) {
        return (inputTopicId + "/" + input.partition() + "/" + keySuffix).getBytes(UTF_8);
    }
}

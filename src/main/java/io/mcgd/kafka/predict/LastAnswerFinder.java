package io.mcgd.kafka.predict;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONException;
import com.alibaba.fastjson2.JSONObject;
import io.mcgd.client.ReversePartitionReader;
import io.mcgd.kafka.KafkaAdmin;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Recovers from the output topic how far a group got that has neither offsets nor checkpoints, as when release 0.1.0
 * ran it and its offsets have expired. Answers do not name their group, so this applies only to the default group, and
 * only if no other group is known to write to the output topic.
 */
record LastAnswerFinder(KafkaAdmin admin, TopicPredictor.Config config) {
    private static final Logger LOG = LoggerFactory.getLogger(LastAnswerFinder.class);

    /** In offsets. Bounds the search in a topic that holds other records. */
    private static final long MAX_LOOKBACK = 1_000_000;

    /** Returns the offset after the last record of {@code input} that has an answer. */
    Optional<Long> findNextOffset(TopicPartition input, int outputPartition) {
        if (!config.groupId().equals(TopicPredictor.Config.getDefaultGroupId(input.topic(), config.outputTopic()))) {
            return Optional.empty();
        }
        TopicPartition output = new TopicPartition(config.outputTopic(), outputPartition);
        long endOffset = admin.fetchEndOffset(output);
        try {
            Optional<Long> nextOffset = findLatest(
                            output, endOffset - MAX_LOOKBACK, endOffset, record -> parseAnswer(record, input))
                    .filter(answer -> matchesInput(answer, input) && !hasOtherWriter())
                    .map(answer -> answer.inputOffset + 1);
            nextOffset.ifPresent(offset -> LOG.warn(
                    "Group {} has no offset for {}; resuming at offset {}, after its last answer in {}."
                            + " Another --group would start at the oldest record.",
                    config.groupId(),
                    input,
                    offset,
                    output));
            return nextOffset;
        } catch (AuthorizationException e) {
            LOG.warn("Cannot read {}, so answers that it already holds may repeat.", output);
            return Optional.empty();
        }
    }

    private record StoredAnswer(ConsumerRecord<byte[], byte[]> record, long inputOffset) {}

    private static Optional<StoredAnswer> parseAnswer(ConsumerRecord<byte[], byte[]> record, TopicPartition input) {
        try {
            return record.value() != null
                            && JSON.parse(record.value()) instanceof JSONObject json
                            && json.containsKey("version")
                            && json.get("partition") instanceof Integer partition
                            && partition == input.partition()
                            && json.get("offset") instanceof Number offset
                    ? Optional.of(new StoredAnswer(record, offset.longValue()))
                    : Optional.empty();
        } catch (JSONException notAnAnswer) {
            return Optional.empty();
        }
    }

    /** Returns whether {@code input} has a record at the answer's offset, with its key and no later timestamp. */
    private boolean matchesInput(StoredAnswer answer, TopicPartition input) {
        return answer.inputOffset >= 0
                && answer.inputOffset < admin.fetchEndOffset(input)
                && findLatest(input, answer.inputOffset, answer.inputOffset + 1, Optional::of)
                        .filter(record -> Arrays.equals(record.key(), answer.record.key())
                                && record.timestamp() <= answer.record.timestamp())
                        .isPresent();
    }

    private boolean hasOtherWriter() {
        String ownTopic = ScoringCheckpointStore.getTopicName(config);
        String topicPrefix = ScoringCheckpointStore.getTopicPrefix(config.outputTopic());
        return admin.listTopicNames().stream()
                        .anyMatch(topic -> topic.startsWith(topicPrefix) && !topic.equals(ownTopic))
                || admin.listGroupIds().stream()
                        .anyMatch(group -> group.startsWith(TopicPredictor.Config.DEFAULT_GROUP_PREFIX)
                                && group.endsWith("-" + config.outputTopic())
                                && !group.equals(config.groupId()));
    }

    private <T> Optional<T> findLatest(
            TopicPartition partition,
            long minOffset,
            long endOffset,
            Function<ConsumerRecord<byte[], byte[]>, Optional<T>> parser) {
        return admin.getClientFactory()
                .readPartition(
                        partition,
                        endOffset,
                        consumer -> ReversePartitionReader.findLatestRecord(
                                consumer, partition, minOffset, endOffset, parser));
    }
}

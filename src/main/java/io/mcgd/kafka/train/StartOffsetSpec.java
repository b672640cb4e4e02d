package io.mcgd.kafka.train;

import static io.mcgd.base.InputException.require;
import static java.util.Objects.requireNonNullElse;

import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.TopicIdentity;
import io.mcgd.snapshot.Snapshot;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The parsed {@code --from} option: the offset at which a job starts on a partition that has no checkpoint. */
public final class StartOffsetSpec {
    private static final Pattern OFFSET_PATTERN = Pattern.compile("(?:(\\d{1,9}):)?(\\d{1,18})");
    static final StartOffsetSpec EARLIEST = new StartOffsetSpec("earliest");

    private final boolean latest;
    private final Map<Integer, Long> offsets = new TreeMap<>();
    private @Nullable Instant timestamp;
    private @Nullable String topicId;
    private boolean hasUnqualifiedOffset;

    /**
     * Parses the option value.
     *
     * @param text earliest, latest, a timestamp with a zone offset, an offset, or a list of PARTITION:OFFSET
     */
    public StartOffsetSpec(String text) {
        latest = text.equals("latest");
        if (latest || text.equals("earliest")) {
            return;
        }
        try {
            timestamp =
                    Instant.ofEpochMilli(OffsetDateTime.parse(text).toInstant().toEpochMilli());
        } catch (DateTimeException | ArithmeticException notTimestamp) {
            Stream.of(text.split(",", -1)).forEach(item -> addOffset(item.strip(), text));
        }
    }

    /** Starts at the offsets stored in {@code init}. A partition that was added since starts at its earliest record. */
    public StartOffsetSpec(Snapshot init) {
        latest = false;
        topicId = init.topicId();
        offsets.putAll(init.offsets());
    }

    private void addOffset(String item, String text) {
        Matcher matcher = OFFSET_PATTERN.matcher(item);
        require(
                matcher.matches(),
                "--from takes earliest, latest, init, a time such as 2027-01-05T10:00:00Z, an offset or PARTITION:OFFSET,..., not '%s'.",
                text);
        hasUnqualifiedOffset |= matcher.group(1) == null;
        int partition = Integer.parseInt(requireNonNullElse(matcher.group(1), "0"));
        require(
                offsets.put(partition, Long.valueOf(matcher.group(2))) == null,
                "--from has two offsets for partition %d.",
                partition);
    }

    /** Throws if the offsets do not match the topic id or partition count of {@code input}. */
    void validateTopic(TopicIdentity input) {
        String topic = input.topic();
        int partitionCount = input.partitionCount();
        require(
                topicId == null || topicId.equals(input.topicId()),
                "--from init does not apply to topic %s: the --init model was trained on another topic, or on an earlier one of that name; omit --from to read the whole topic.",
                topic);
        require(
                !hasUnqualifiedOffset || partitionCount == 1,
                "topic %s has %d partitions, so --from needs PARTITION:OFFSET,...",
                topic,
                partitionCount);
        offsets.keySet()
                .forEach(partition -> require(
                        partition < partitionCount,
                        "--from names partition %d, which topic %s does not have.",
                        partition,
                        topic));
    }

    long resolveOffset(KafkaAdmin admin, TopicPartition partition) {
        if (timestamp != null) {
            return admin.fetchOffsetForTimestamp(partition, timestamp);
        }
        if (latest) {
            return admin.fetchEndOffset(partition);
        }
        validateOffset(admin, partition);
        Long requestedOffset = offsets.get(partition.partition());
        return requestedOffset != null ? requestedOffset : admin.fetchStartOffset(partition);
    }

    /** Throws if the requested offset is outside the offset range of {@code partition}. */
    void validateOffset(KafkaAdmin admin, TopicPartition partition) {
        Long requestedOffset = offsets.get(partition.partition());
        if (requestedOffset != null) {
            long logStartOffset = admin.fetchStartOffset(partition);
            long logEndOffset = admin.fetchEndOffset(partition);
            require(
                    requestedOffset >= logStartOffset && requestedOffset <= logEndOffset,
                    "--from asks for offset %d, but %s runs from %d to %d.",
                    requestedOffset,
                    partition,
                    logStartOffset,
                    logEndOffset);
        }
    }
}

package io.mcgd.kafka.predict;

import static io.mcgd.base.InputException.require;
import static java.util.Objects.requireNonNull;

import io.mcgd.base.InputException;
import io.mcgd.data.Batch;
import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.KafkaErrors;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Scores an input topic into an output topic, exactly once: predictions, group offsets and {@link
 * ScoringCheckpointStore checkpoints} are committed in one transaction. Instances in the same consumer group share the partitions.
 */
public final class TopicPredictor {
    private static final Logger LOG = LoggerFactory.getLogger(TopicPredictor.class);
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(100);
    private static final Duration RETRY_BACKOFF = Duration.ofSeconds(1);

    /**
     * The topics and consumer group of a scoring run.
     *
     * @param untilEnd whether to stop at the end offsets that the input topic has at startup
     */
    public record Config(String inputTopic, String outputTopic, String groupId, boolean untilEnd) {
        static final String DEFAULT_GROUP_PREFIX = "mcgd-predict-";

        public static String getDefaultGroupId(String inputTopic, String outputTopic) {
            return DEFAULT_GROUP_PREFIX + inputTopic + "-" + outputTopic;
        }
    }

    private final KafkaAdmin admin;
    private final Config config;
    private final Supplier<PartitionPredictor> predictorFactory;
    private final int inputPartitionCount;
    private final int outputPartitionCount;

    /** For each partition that has not reached it, the offset at which to stop. */
    private final Map<TopicPartition, Long> endOffsets = new HashMap<>();

    private final ScoringCheckpointStore checkpointStore;
    private final Map<TopicPartition, ScoringTask> tasks = new HashMap<>();

    /** The assigned partitions that are paused until their task is restored. */
    private final Set<TopicPartition> unrestoredPartitions = new HashSet<>();

    private final Batch batch = new Batch();
    private boolean joined;
    private long scoredCount;
    private long rejectedCount;

    /** Creates the output and checkpoint topics, with as many partitions as the input, if they are missing. */
    public TopicPredictor(KafkaAdmin admin, Config config, Supplier<PartitionPredictor> predictorFactory) {
        this.admin = admin;
        this.config = config;
        this.predictorFactory = predictorFactory;
        require(
                !config.inputTopic().equals(config.outputTopic()),
                "--output-topic names the topic that is being read.");
        try {
            TopicDescription input =
                    admin.describeTopics(List.of(config.inputTopic())).get(config.inputTopic());
            if (input == null) {
                throw new InputException("there is no topic " + config.inputTopic() + " at "
                        + admin.getClientFactory().getBootstrapServers() + ".");
            }
            inputPartitionCount = input.partitions().size();
            KafkaAdmin.TopicSpec output = new KafkaAdmin.TopicSpec(config.outputTopic(), inputPartitionCount, Map.of());
            int replicationFactor = input.partitions().getFirst().replicas().size();
            outputPartitionCount = requireNonNull(admin.ensureTopics(List.of(output), replicationFactor)
                            .get(config.outputTopic()))
                    .partitions()
                    .size();
            checkpointStore = new ScoringCheckpointStore(admin, config, input);
            endOffsets.putAll(config.untilEnd() ? admin.fetchEndOffsets(KafkaAdmin.listPartitions(input)) : Map.of());
        } catch (KafkaException e) {
            throw KafkaErrors.toFatalException(
                    "score topic " + config.inputTopic() + " into " + config.outputTopic(), e);
        }
    }

    /** Returns the number of predictions that this process has committed. */
    public long getScoredCount() {
        return scoredCount;
    }

    public long getRejectedCount() {
        return rejectedCount;
    }

    public void run(BooleanSupplier stopRequested) {
        // Use one transactional id for the whole run, so that a new producer aborts the previous one's open
        // transaction.
        String transactionalId = config.groupId() + "-" + UUID.randomUUID();
        while (!shouldStop(stopRequested)) {
            Consumer<byte[], ByteBuffer> consumer =
                    admin.getClientFactory().createGroupConsumer(config.groupId(), inputPartitionCount);
            Producer<byte[], byte[]> producer = admin.getClientFactory().createTransactionalProducer(transactionalId);
            try {
                producer.initTransactions();
                consumer.subscribe(List.of(config.inputTopic()), new AssignmentListener(consumer));
                while (!shouldStop(stopRequested)) {
                    ConsumerRecords<byte[], ByteBuffer> records = pollRecords(consumer);
                    restoreTasks(consumer);
                    predictAndCommit(records, consumer, producer, false);
                    if (joined && records.nextOffsets().isEmpty()) {
                        endOffsets.entrySet().removeIf(entry -> hasReachedOffset(entry.getKey(), entry.getValue()));
                    }
                }
                predictAndCommit(ConsumerRecords.empty(), consumer, producer, true);
            } catch (KafkaException e) {
                KafkaErrors.throwIfPermanent(e);
                LOG.warn("Rolling back to the last commit: {}.", KafkaErrors.describeRootCause(e));
                tasks.clear();
                unrestoredPartitions.clear();
                joined = false;
                KafkaErrors.sleep(RETRY_BACKOFF);
            } finally {
                producer.close(Duration.ZERO);
                consumer.close(CloseOptions.timeout(RETRY_BACKOFF));
            }
        }
    }

    private boolean shouldStop(BooleanSupplier stopRequested) {
        return stopRequested.getAsBoolean() || (config.untilEnd() && endOffsets.isEmpty());
    }

    private ConsumerRecords<byte[], ByteBuffer> pollRecords(Consumer<byte[], ByteBuffer> consumer) {
        try {
            return consumer.poll(POLL_TIMEOUT);
        } catch (OffsetOutOfRangeException e) {
            e.offsetOutOfRangePartitions().forEach((partition, position) -> {
                long startOffset = admin.fetchStartOffset(partition);
                if (requireNonNull(tasks.get(partition)).restartAt(startOffset, position > startOffset)) {
                    LOG.warn(
                            "Kafka no longer holds the next record of {}; resuming from the earliest offset.",
                            partition);
                }
                consumer.seek(partition, startOffset);
            });
            return ConsumerRecords.empty();
        }
    }

    private void restoreTasks(Consumer<byte[], ByteBuffer> consumer) {
        if (unrestoredPartitions.isEmpty()) {
            return;
        }
        // Must precede the other reads: it waits for any transaction of a previous owner that can still commit.
        Map<TopicPartition, OffsetAndMetadata> groupOffsets = consumer.committed(unrestoredPartitions);
        for (TopicPartition partition : unrestoredPartitions) {
            OffsetAndMetadata groupOffset = groupOffsets.get(partition);
            long nextOffset = groupOffset != null ? groupOffset.offset() : recoverOffset(partition);
            ScoringTask task = new ScoringTask(partition, predictorFactory.get(), checkpointStore, nextOffset);
            tasks.put(partition, task);
            long position = task.restoreLags(() -> admin.fetchStartOffset(partition));
            KafkaErrors.runIfAssigned(() -> {
                consumer.seek(partition, position);
                consumer.resume(List.of(partition));
            });
        }
        unrestoredPartitions.clear();
    }

    /** Returns the first unanswered offset of a partition that has no group offset. */
    private long recoverOffset(TopicPartition partition) {
        return checkpointStore
                .readNextOffset(partition)
                .or(() -> new LastAnswerFinder(admin, config)
                        .findNextOffset(partition, getOutputPartition(partition.partition())))
                .orElseGet(() -> admin.fetchStartOffset(partition));
    }

    private int getOutputPartition(int inputPartition) {
        return inputPartition % outputPartitionCount;
    }

    /** @param isLast whether the run is ending, so that lags are saved regardless of their size */
    @SuppressWarnings("FutureReturnValueIgnored") // The commit fails if a send has.
    private void predictAndCommit(
            ConsumerRecords<byte[], ByteBuffer> records,
            Consumer<byte[], ByteBuffer> consumer,
            Producer<byte[], byte[]> producer,
            boolean isLast) {
        if (records.nextOffsets().isEmpty() && tasks.values().stream().noneMatch(task -> task.needsCommit(isLast))) {
            return;
        }
        long[] outcomeCounts = new long[2];
        Map<TopicPartition, OffsetAndMetadata> nextOffsets = new HashMap<>();
        producer.beginTransaction();
        tasks.forEach((partition, task) -> {
            for (ConsumerRecord<byte[], ByteBuffer> record : records.records(partition)) {
                task.predictRecord(record, batch, (predictionJson, isScored) -> {
                    producer.send(new ProducerRecord<>(
                            config.outputTopic(),
                            getOutputPartition(record.partition()),
                            record.key(),
                            predictionJson));
                    outcomeCounts[isScored ? 0 : 1]++;
                });
            }
            Optional.ofNullable(records.nextOffsets().get(partition)).ifPresent(task::advanceTo);
            if (task.needsCommit(isLast)) {
                nextOffsets.put(partition, task.writeCheckpoint(producer, isLast));
            }
        });
        producer.sendOffsetsToTransaction(nextOffsets, consumer.groupMetadata());
        producer.commitTransaction();
        scoredCount += outcomeCounts[0];
        rejectedCount += outcomeCounts[1];
        nextOffsets.forEach((partition, nextOffset) -> endOffsets.computeIfPresent(
                partition, (_, endOffset) -> nextOffset.offset() >= endOffset ? null : endOffset));
    }

    /** Also true for an empty partition, and for one that an earlier run or another instance has scored. */
    private boolean hasReachedOffset(TopicPartition partition, long endOffset) {
        return admin.fetchGroupOffsets(config.groupId()).getOrDefault(partition, 0L) >= endOffset
                || admin.fetchStartOffset(partition) >= endOffset;
    }

    /** Every poll is committed before the next, so a revoked partition has no uncommitted answers. */
    private final class AssignmentListener implements ConsumerRebalanceListener {
        private final Consumer<byte[], ByteBuffer> consumer;

        AssignmentListener(Consumer<byte[], ByteBuffer> consumer) {
            this.consumer = consumer;
        }

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            joined = true;
            unrestoredPartitions.addAll(partitions);
            // The consumer requires a position, although nothing is fetched until the restore supplies the real one.
            partitions.forEach(partition -> KafkaErrors.runIfAssigned(() -> {
                consumer.seek(partition, 0);
                consumer.pause(List.of(partition));
            }));
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            partitions.forEach(tasks::remove);
            partitions.forEach(unrestoredPartitions::remove);
        }
    }
}

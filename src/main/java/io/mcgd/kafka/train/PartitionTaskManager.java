package io.mcgd.kafka.train;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rebalance listener that owns a {@link PartitionTask} for each partition assigned to this process. The set is
 * maintained from the callbacks, because the consumer's own assignment can lag a revocation.
 */
final class PartitionTaskManager implements ConsumerRebalanceListener, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionTaskManager.class);

    private final PartitionTask.Context context;

    private final Map<TopicPartition, PartitionTask> tasks = new LinkedHashMap<>();
    private boolean joined;

    PartitionTaskManager(PartitionTask.Context context) {
        this.context = context;
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> sources) {
        joined = true;
        // The consumer has reset its position in each newly assigned partition, so an existing task for it cannot
        // continue.
        onPartitionsRevoked(sources);
        sources.forEach(source -> tasks.put(source, new PartitionTask(context, source)));
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> sources) {
        LOG.warn(
                "Lost partitions {}: the session timeout or max.poll.interval.ms expired; rejoining the consumer group.",
                sources);
        onPartitionsRevoked(sources);
    }

    /** Discards uncommitted work; the next owner reprocesses the records after the last commit. */
    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> sources) {
        for (TopicPartition source : sources) {
            PartitionTask task = tasks.remove(source);
            if (task != null) {
                task.close();
                if (context.store().topics().isInput(source)) {
                    context.jobStatus().onPartitionReleased(source.partition());
                }
            }
        }
    }

    boolean hasJoined() {
        return joined;
    }

    Optional<PartitionTask> findTask(TopicPartition source) {
        return Optional.ofNullable(tasks.get(source));
    }

    Collection<PartitionTask> getTasks() {
        return tasks.values();
    }

    List<PartitionTask> getInputTasks() {
        return tasks.values().stream()
                .filter(task -> context.store().topics().isInput(task.getSource()))
                .toList();
    }

    /** Closes all tasks, but leaves their last statistics in the {@code JobStatus}. */
    @Override
    public void close() {
        tasks.values().forEach(PartitionTask::close);
        tasks.clear();
    }
}

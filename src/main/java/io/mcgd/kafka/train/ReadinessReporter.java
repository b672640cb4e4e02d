package io.mcgd.kafka.train;

import io.mcgd.kafka.KafkaErrors;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.Future;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports this process's consumer lag, progress and readiness to the {@code JobStatus}. */
final class ReadinessReporter {
    private static final Logger LOG = LoggerFactory.getLogger(ReadinessReporter.class);
    private static final Duration UPDATE_INTERVAL = Duration.ofMillis(200);
    private static final Duration PROBE_INTERVAL = Duration.ofSeconds(3);

    private final PartitionTask.Context context;
    private final PartitionTaskManager taskManager;
    private long nextUpdateNanos = System.nanoTime();
    private long nextProbeNanos = nextUpdateNanos + PROBE_INTERVAL.toNanos();
    private @Nullable Future<?> probeFuture;
    private @Nullable String outageReason;

    ReadinessReporter(PartitionTask.Context context, PartitionTaskManager taskManager) {
        this.context = context;
        this.taskManager = taskManager;
    }

    void updateStatus() {
        long nowNanos = System.nanoTime();
        if (nowNanos - nextUpdateNanos >= 0) {
            nextUpdateNanos = nowNanos + UPDATE_INTERVAL.toNanos();
            probeCluster(nowNanos);
            reportProgress();
            context.jobStatus().setNotReadyReason(getNotReadyReason());
        }
    }

    /**
     * Verifies the topics periodically, because an idle consumer detects neither an unreachable broker nor a changed
     * topic.
     */
    private void probeCluster(long nowNanos) {
        if (probeFuture == null && nowNanos - nextProbeNanos >= 0) {
            probeFuture = context.executor().submit(context.store().topics()::verifyTopics);
        }
        if (probeFuture == null || !probeFuture.isDone()) {
            return;
        }
        String clusterLabel =
                "Kafka at " + context.store().admin().getClientFactory().getBootstrapServers();
        try {
            KafkaErrors.awaitResult(probeFuture);
            if (outageReason != null) {
                LOG.info("{} is reachable again.", clusterLabel);
            }
            outageReason = null;
        } catch (KafkaException e) {
            KafkaErrors.throwIfPermanent(e);
            if (outageReason == null) {
                LOG.warn("{} is unreachable; retrying.", clusterLabel);
            }
            outageReason = clusterLabel + " is unreachable";
        }
        probeFuture = null;
        nextProbeNanos = nowNanos + PROBE_INTERVAL.toNanos();
    }

    private void reportProgress() {
        long lag = 0;
        long processedCount = 0;
        long totalCount = 0;
        for (PartitionTask task : taskManager.getInputTasks()) {
            PartitionSession session = task.getSession();
            OptionalLong consumerLag = task.getConsumerLag();
            if (session == null || consumerLag.isEmpty()) {
                return;
            }
            lag += Math.max(0, consumerLag.getAsLong()) + session.getPolledOffset() - session.getAppliedOffset();
            if (context.store().job().untilEnd()) {
                processedCount += session.getAppliedOffset() - session.getFirstOffset();
                totalCount += Math.max(task.getEndOffset(), session.getFirstOffset()) - session.getFirstOffset();
            }
        }
        context.jobStatus().setLag(lag);
        context.jobStatus()
                .setFractionDone(totalCount > 0 ? (double) processedCount / (double) totalCount : Double.NaN);
    }

    private @Nullable String getNotReadyReason() {
        if (outageReason != null) {
            return outageReason;
        }
        if (!taskManager.hasJoined()) {
            return "joining the consumer group";
        }
        for (PartitionTask task : taskManager.getTasks()) {
            if (task.getSession() == null) {
                return "restoring " + task.getSource();
            }
        }
        return taskManager.getTasks().stream()
                .flatMap(task -> task.findProcessor().flatMap(PartitionProcessor::getNotReadyReason).stream())
                .findFirst()
                .orElse(null);
    }
}

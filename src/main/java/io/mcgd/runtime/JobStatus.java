package io.mcgd.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.mcgd.data.FieldSchema;
import io.mcgd.data.Rejection;
import io.mcgd.data.RejectionReason;
import io.mcgd.data.Sample;
import io.mcgd.evaluation.TrainingStatistics;
import io.mcgd.scoring.Prediction;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.task.TrainingListener;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Thread-safe status of a running job, read by metrics, health checks and the progress line. The training thread writes
 * and any thread may read; neither blocks for more than a short critical section.
 */
public final class JobStatus {
    private static final int MAX_RECORD_PREFIX_BYTES = 240;

    /** A snapshot that this process published. */
    public record Publication(long version, Instant time, long sampleCount, double weightNorm) {}

    /** A rejection, with a truncated prefix of its record. */
    public record RejectedRecord(
            int partition, long position, RejectionReason reason, String cause, String recordPrefix) {}

    /** Counters that cover only this process's work, as Prometheus counter semantics require. */
    public enum ProcessCounter {
        TRAINED,
        UNLABELLED,
        DRIFT_EVENTS,
        EVICTED_KEYS,
        EPISODES,
        CUT_TRACES;

        private long getValue(TrainingStatistics statistics) {
            return switch (this) {
                case TRAINED -> statistics.trainedCount();
                case UNLABELLED -> statistics.unlabelledCount();
                case DRIFT_EVENTS -> statistics.convergence().driftEventCount();
                case EVICTED_KEYS -> statistics.evictedKeyCount();
                case EPISODES -> statistics.episodes().endedCount();
                case CUT_TRACES -> statistics.episodes().cutTraceCount();
            };
        }
    }

    /** Count and total duration of the transactions that this process committed. */
    public record CommitStatistics(long count, Duration totalDuration) {}

    private final Map<Integer, TrainingStatistics> statisticsByPartition = new ConcurrentHashMap<>();
    private final Map<RejectionReason, Long> rejectionCounts = new ConcurrentHashMap<>();
    private final Map<ProcessCounter, Long> processCounts = new ConcurrentHashMap<>();
    private volatile FieldSchema schema = FieldSchema.EMPTY;
    private final RecentEventBuffer<Publication> publications = new RecentEventBuffer<>();
    private final RecentEventBuffer<RejectedRecord> recentRejections = new RecentEventBuffer<>();
    private final AtomicBoolean modelRequested = new AtomicBoolean(true);
    private final AtomicReference<CommitStatistics> commitStatistics =
            new AtomicReference<>(new CommitStatistics(0, Duration.ZERO));
    private volatile Instant lastRecordTime = Instant.now();
    private volatile @Nullable ServedModel model;
    private volatile @Nullable String notReadyReason = "starting";
    private volatile double lag = Double.NaN;
    private volatile double fractionDone = Double.NaN;

    /**
     * Registers a newly assigned partition. Its restored {@code statistics} do not add to the process counters. A file
     * is partition 0.
     */
    public void onPartitionAssigned(int partition, TrainingStatistics statistics) {
        statisticsByPartition.put(partition, statistics);
    }

    public void onPartitionReleased(int partition) {
        statisticsByPartition.remove(partition);
    }

    /**
     * Replaces the statistics of {@code partition} with {@code current}, and adds the difference to the process
     * counters.
     */
    public void updateStatistics(int partition, TrainingStatistics current) {
        TrainingStatistics previous =
                Objects.requireNonNullElse(statisticsByPartition.put(partition, current), TrainingStatistics.EMPTY);
        for (ProcessCounter counter : ProcessCounter.values()) {
            processCounts.merge(counter, counter.getValue(current) - counter.getValue(previous), Long::sum);
        }
        current.rejectionCounts()
                .forEach((reason, count) -> rejectionCounts.merge(
                        reason, count - previous.rejectionCounts().getOrDefault(reason, 0L), Long::sum));
        if (current.getReadCount() > previous.getReadCount()) {
            lastRecordTime = Instant.now();
        }
    }

    /**
     * Returns a listener that forwards every event to {@code listener}, and records the most recent rejections.
     */
    public TrainingListener wrapListener(int partition, TrainingListener listener) {
        return new TrainingListener() {
            @Override
            public void onRejected(Rejection rejection) {
                ByteBuffer recordPrefix = rejection.record().slice();
                recordPrefix.limit(Math.min(recordPrefix.limit(), MAX_RECORD_PREFIX_BYTES));
                recentRejections.add(new RejectedRecord(
                        partition,
                        rejection.position(),
                        rejection.reason(),
                        rejection.cause(),
                        UTF_8.decode(recordPrefix).toString()));
                listener.onRejected(rejection);
            }

            @Override
            public void onPredicted(Sample sample, Prediction live, Prediction served) {
                listener.onPredicted(sample, live, served);
            }

            @Override
            public void onTrained(Sample sample, double surprisal) {
                listener.onTrained(sample, surprisal);
            }
        };
    }

    public void recordPublication(Snapshot snapshot) {
        model = snapshot.model();
        publications.add(new Publication(
                snapshot.version(),
                snapshot.created(),
                snapshot.sampleCount(),
                snapshot.model().computeWeightNorm()));
    }

    /**
     * Updates the model of a job that publishes no snapshots while running. {@code modelSupplier} is called only if
     * {@link #requestModel} was called since the previous offer.
     */
    public void offerModel(Supplier<Optional<ServedModel>> modelSupplier) {
        if (modelRequested.getAndSet(false)) {
            modelSupplier.get().ifPresent(suppliedModel -> model = suppliedModel);
        }
    }

    /** Returns the latest published or offered model, and requests a new one from the next {@link #offerModel} call. */
    public Optional<ServedModel> requestModel() {
        modelRequested.set(true);
        return Optional.ofNullable(model);
    }

    public void recordCommit(Duration duration) {
        commitStatistics.updateAndGet(
                previous -> new CommitStatistics(previous.count + 1, previous.totalDuration.plus(duration)));
    }

    /** Sets the reason why the job cannot train at present; null means that it is ready. */
    public void setNotReadyReason(@Nullable String reason) {
        notReadyReason = reason;
    }

    public void setLag(long offsetCount) {
        lag = (double) offsetCount;
    }

    /** Sets the schema of the learner that has trained last. */
    public void setSchema(FieldSchema newSchema) {
        schema = newSchema;
    }

    public FieldSchema getSchema() {
        return schema;
    }

    public void setFractionDone(double fraction) {
        fractionDone = fraction;
    }

    /** Returns the combined lifetime statistics of the partitions that this process owns. */
    public TrainingStatistics getStatistics() {
        return statisticsByPartition.values().stream().reduce(TrainingStatistics.EMPTY, TrainingStatistics::plus);
    }

    public long getProcessCount(ProcessCounter counter) {
        return processCounts.getOrDefault(counter, 0L);
    }

    public long getProcessTrainedCount() {
        return getProcessCount(ProcessCounter.TRAINED);
    }

    public long getProcessReadCount() {
        return getProcessTrainedCount() + getProcessCount(ProcessCounter.UNLABELLED) + getProcessRejectedCount();
    }

    public long getProcessRejectedCount(RejectionReason reason) {
        return rejectionCounts.getOrDefault(reason, 0L);
    }

    public long getProcessRejectedCount() {
        return rejectionCounts.values().stream().mapToLong(Long::longValue).sum();
    }

    /** Returns the arrival time of the last record, or the process start time if there has been none. */
    public Instant getLastRecordTime() {
        return lastRecordTime;
    }

    public Optional<Publication> getLatestPublication() {
        return getRecentPublications().stream().findFirst();
    }

    /** Returns the most recent publications, newest first. */
    public List<Publication> getRecentPublications() {
        return publications.toList();
    }

    /** Returns the most recent rejections, newest first. */
    public List<RejectedRecord> getRecentRejections() {
        return recentRejections.toList();
    }

    public CommitStatistics getCommitStatistics() {
        return requireNonNull(commitStatistics.get());
    }

    /** Returns the reason why the job is not ready; empty if it is ready. */
    public Optional<String> getNotReadyReason() {
        return Optional.ofNullable(notReadyReason);
    }

    /** Returns the consumer lag of this process's partitions, in offsets; NaN if unknown or if the input is a file. */
    public double getLag() {
        return lag;
    }

    /** Returns the progress from 0 to 1; NaN if the input has no known end. */
    public double getFractionDone() {
        return fractionDone;
    }
}

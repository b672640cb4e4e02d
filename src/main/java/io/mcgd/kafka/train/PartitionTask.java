package io.mcgd.kafka.train;

import io.mcgd.kafka.KafkaErrors;
import io.mcgd.kafka.train.PartitionTaskState.Active;
import io.mcgd.kafka.train.PartitionTaskState.BackingOff;
import io.mcgd.kafka.train.PartitionTaskState.Closed;
import io.mcgd.kafka.train.PartitionTaskState.Committing;
import io.mcgd.kafka.train.PartitionTaskState.Restoring;
import io.mcgd.kafka.train.PartitionTaskState.Running;
import io.mcgd.runtime.BufferLimits;
import io.mcgd.runtime.JobStatus;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ExecutorService;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The state machine of one source partition assigned to this process. It restores the processor, commits when a commit
 * is due, and after any failure discards the in-memory state and restores again. No method blocks on Kafka.
 *
 * @see PartitionTaskState
 */
final class PartitionTask implements AutoCloseable {
    /** The dependencies shared by all tasks of a process. */
    record Context(
            JobStore store,
            Consumer<byte[], ByteBuffer> consumer,
            ExecutorService executor,
            JobStatus jobStatus,
            CatchUpCoordinator catchUpCoordinator) {}

    private static final Logger LOG = LoggerFactory.getLogger(PartitionTask.class);

    private final Context context;
    private final JobTopics topics;
    private final TopicPartition source;
    private final long endOffset;
    private final RestoreBackoff backoff = new RestoreBackoff(System.nanoTime());

    private PartitionTaskState state = new BackingOff();
    private long offsetLimit;
    private boolean paused;

    /** Whether the consumer may hold a partly decompressed fetch, which it releases only while it is not paused. */
    private boolean hasObsoleteFetch;

    private long lastCommitIntervalIndex;

    PartitionTask(Context context, TopicPartition source) {
        this.context = context;
        this.topics = context.store().topics();
        this.source = source;
        endOffset = topics.isInput(source) && context.store().job().untilEnd()
                ? context.catchUpCoordinator().getEndOffset(source)
                : Long.MAX_VALUE;
        // The consumer requires a position, although nothing is fetched until the checkpoint supplies the real one.
        KafkaErrors.runIfAssigned(() -> context.consumer().seek(source, 0));
        setPaused(true);
    }

    TopicPartition getSource() {
        return source;
    }

    long getEndOffset() {
        return endOffset;
    }

    /** Returns the offset before which records may currently be dispatched. */
    long getOffsetLimit() {
        return offsetLimit;
    }

    /** Returns the number of offsets between the consumer's position and the end of the partition, if known. */
    OptionalLong getConsumerLag() {
        try {
            return context.consumer().currentLag(source);
        } catch (IllegalStateException | TimeoutException lagUnavailable) {
            return OptionalLong.empty();
        }
    }

    /** Returns null unless the state is {@link Active}. */
    @Nullable
    PartitionSession getSession() {
        return state instanceof Active active ? active.session() : null;
    }

    /** Returns empty unless the state is {@link Active}. */
    Optional<PartitionProcessor> findProcessor() {
        return Optional.ofNullable(getSession()).map(PartitionSession::getProcessor);
    }

    boolean isCommitting() {
        return state instanceof Committing;
    }

    boolean hasOverflowed() {
        return findProcessor().filter(PartitionProcessor::hasOverflowed).isPresent();
    }

    /** Returns whether the task has no further commits to make. */
    boolean isFullyCommitted(boolean stopping) {
        return switch (state) {
            case BackingOff _, Restoring _, Closed _ -> stopping;
            case Committing _ -> false;
            case Running(PartitionSession session) ->
                hasOverflowed()
                        || (isDone(session, stopping)
                                && !session.hasUncommittedWork(PartitionProcessor.CommitTrigger.LAST));
        };
    }

    private boolean isDone(PartitionSession session, boolean stopping) {
        return session.isDrained() && !needsRecords(session, stopping);
    }

    private boolean needsRecords(PartitionSession session, boolean stopping) {
        return !topics.isInput(source)
                || (!stopping && session.getDispatchedOffset().offset() < endOffset);
    }

    /**
     * Advances the state machine without blocking.
     *
     * @param forceCommit whether to commit without waiting for the interval
     */
    void runOnce(boolean stopping, boolean forceCommit) {
        try {
            // Not a switch, because one call may make several transitions.
            if (state instanceof BackingOff && backoff.isDue(System.nanoTime())) {
                startRestore();
            }
            if (state instanceof Restoring restoring && restoring.result().isDone()) {
                finishRestore(KafkaErrors.awaitResult(restoring.result()));
            }
            if (state instanceof Committing committing && committing.result().isDone()) {
                finishCommit(committing.session(), KafkaErrors.awaitResult(committing.result()));
            }
            if (state instanceof Running(PartitionSession session) && !hasOverflowed()) {
                startCommitIfDue(session, forceCommit || isDone(session, stopping));
            }
            if (state instanceof Active active) {
                updateFlowControl(active.session(), stopping);
            }
        } catch (KafkaException e) {
            handleFailure(e);
        }
    }

    private void updateFlowControl(PartitionSession session, boolean stopping) {
        boolean shouldRead =
                needsRecords(session, stopping) && !session.getProcessor().isFull() && !hasOverflowed();
        offsetLimit = shouldRead ? computeOffsetLimit(session) : 0;
        boolean isWaiting =
                session.hasBufferedRecords() || session.getDispatchedOffset().offset() >= offsetLimit;
        setPaused(isWaiting && !hasObsoleteFetch);
        hasObsoleteFetch = false;
    }

    /** Discards the buffered records, to fetch them again later, if they exceed this partition's share of memory.
     * Returns whether it did. */
    boolean limitBufferedRecords(PartitionSession session) {
        if (session.discardBufferOver(
                BufferLimits.SESSION_BYTES / topics.getSourcePartitions().size())) {
            seekToDispatchedOffset(session);
            hasObsoleteFetch = true;
        }
        return hasObsoleteFetch;
    }

    /** Discards the records that were polled but not applied, to fetch them again later. */
    void rewind(PartitionSession session) {
        session.rewind();
        seekToDispatchedOffset(session);
    }

    private void seekToDispatchedOffset(PartitionSession session) {
        KafkaErrors.runIfAssigned(() -> context.consumer().seek(source, session.getDispatchedOffset()));
    }

    /**
     * A model so large that its commits are rate-limited is exempt from rounds, because it would spend most of its time
     * waiting.
     */
    private boolean isThrottled(PartitionSession session) {
        return context.catchUpCoordinator().isThrottling()
                && !session.getRateLimiter().isSlow();
    }

    private long computeOffsetLimit(PartitionSession session) {
        if (!topics.isInput(source) || !isThrottled(session)) {
            return endOffset;
        }
        boolean hasMergeResult = !session.getProcessor().isAwaitingMerge();
        return Math.min(endOffset, hasMergeResult ? context.catchUpCoordinator().getOffsetLimit(source) : offsetLimit);
    }

    private void startRestore() {
        TransactionalCommitter committer =
                new TransactionalCommitter(context.store(), source, backoff.getTransactionTimeout());
        state = new Restoring(committer, context.executor().submit(() -> restoreSession(committer)));
    }

    private void finishRestore(PartitionSession session) {
        state = new Running(session);
        lastCommitIntervalIndex = getIntervalIndex();
        seekToDispatchedOffset(session);
        session.getProcessor()
                .findTrainer()
                .ifPresent(trainer ->
                        context.jobStatus().onPartitionAssigned(source.partition(), trainer.getStatistics()));
    }

    private PartitionSession restoreSession(TransactionalCommitter committer) {
        TransactionalCommitter.RestoredState restoredState = committer.fenceAndRestore();
        long nextOffset = restoredState.nextOffset().offset();
        CommitRateLimiter rateLimiter =
                new CommitRateLimiter(topics.getSourcePartitions().size());
        if (restoredState.state() != null) {
            LOG.info("Resuming {} at offset {}.", source, nextOffset);
        }
        PartitionProcessor processor = topics.isInput(source)
                ? context.store().createLearner(source, restoredState.state())
                : new Merger(context.store().job(), topics.getInputIdentity(), restoredState.state());
        if (topics.isPublisher(source)) {
            processor.initializePublisher(restoredState.latestSnapshot());
        }
        if (restoredState.gapStartOffset() < nextOffset) {
            processor.recordGap(restoredState.gapStartOffset(), nextOffset);
        }
        return new PartitionSession(source, processor, committer, restoredState, rateLimiter);
    }

    private void startCommitIfDue(PartitionSession session, boolean isFinal) {
        long intervalIndex = getIntervalIndex();
        boolean isDue = (intervalIndex != lastCommitIntervalIndex
                        && session.getRateLimiter().isCommitAllowed())
                || isRoundComplete(session);
        if (!(isFinal || isDue || session.getProcessor().isFull() || !session.isStartSubmitted())) {
            return;
        }
        PartitionProcessor.CommitTrigger periodicTrigger = isThrottled(session)
                ? PartitionProcessor.CommitTrigger.ROUND
                : PartitionProcessor.CommitTrigger.INTERVAL;
        PartitionProcessor.CommitTrigger trigger = isFinal
                ? PartitionProcessor.CommitTrigger.LAST
                : isDue ? periodicTrigger : PartitionProcessor.CommitTrigger.OVERFLOW;
        if (session.hasUncommittedWork(trigger)) {
            long startNanos = System.nanoTime();
            session.prepareCommit(trigger, context.consumer().groupMetadata(), startNanos)
                    .ifPresent(transaction ->
                            state = new Committing(session, context.executor().submit(transaction), startNanos));
            lastCommitIntervalIndex = intervalIndex;
        }
    }

    /** While a backlog is consumed in rounds, other partitions wait for the commit that completes a round. */
    private boolean isRoundComplete(PartitionSession session) {
        return isThrottled(session) && (!topics.isInput(source) || session.getAppliedOffset() >= offsetLimit);
    }

    /**
     * Returns the index of the current commit interval. It uses the wall clock, so that the learners on all machines
     * commit together and the merger half an interval later. Clock skew only delays a merge.
     */
    private long getIntervalIndex() {
        long intervalMillis = context.store().job().interval().toMillis();
        return (System.currentTimeMillis() + (topics.isInput(source) ? 0 : intervalMillis / 2)) / intervalMillis;
    }

    private void finishCommit(PartitionSession session, PartitionSession.CommitResult result) {
        state = new Running(session);
        session.recordCommit(result);
        backoff.recordCommit(System.nanoTime(), result.duration());
        context.jobStatus().recordCommit(result.duration());
        if (topics.isPublisher(source)) {
            result.model().ifPresent(context.jobStatus()::recordPublication);
        }
    }

    private void setPaused(boolean shouldPause) {
        if (shouldPause && !paused) {
            KafkaErrors.runIfAssigned(() -> context.consumer().pause(List.of(source)));
        } else if (paused && !shouldPause) {
            KafkaErrors.runIfAssigned(() -> context.consumer().resume(List.of(source)));
        }
        paused = shouldPause;
    }

    /**
     * Schedules a restore unless {@code failure} is permanent. Being fenced is retriable too: the fencing producer may
     * be a zombie, and the consumer group decides ownership.
     */
    void handleFailure(KafkaException failure) {
        KafkaErrors.throwIfPermanent(failure);
        LOG.warn("Rolling back to the last checkpoint of {}: {}.", source, KafkaErrors.describeRootCause(failure));
        backoff.recordFailure(
                System.nanoTime(),
                state instanceof Committing committing ? committing.getElapsedTime() : Duration.ZERO);
        discardState(new BackingOff());
        setPaused(true);
    }

    private void discardState(PartitionTaskState nextState) {
        state.releaseResources();
        state = nextState;
        offsetLimit = 0;
    }

    @Override
    public void close() {
        discardState(new Closed());
    }
}

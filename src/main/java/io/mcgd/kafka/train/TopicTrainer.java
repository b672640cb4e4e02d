package io.mcgd.kafka.train;

import io.mcgd.base.JobFailedException;
import io.mcgd.client.SnapshotFollower;
import io.mcgd.config.Options;
import io.mcgd.data.Decoder;
import io.mcgd.decode.InputFormats;
import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.KafkaErrors;
import io.mcgd.runtime.JobStatus;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.task.TrainingListener;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One instance of a job. One thread polls and trains; decoding, restoring and committing happen on others. Instances
 * that share a job's name share its partitions through the consumer group.
 */
public final class TopicTrainer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TopicTrainer.class);
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(10);
    private static final Duration POLL_RETRY_BACKOFF = Duration.ofMillis(500);

    /** Together with {@code LEAVE_GROUP_TIMEOUT}, this fits in the grace period after SIGTERM. */
    static final Duration STOP_TIMEOUT = Duration.ofSeconds(18);

    private static final Duration LEAVE_GROUP_TIMEOUT = Duration.ofSeconds(3);

    private final JobStore store;
    private final JobTopics topics;
    private final CatchUpCoordinator catchUpCoordinator;
    private final Consumer<byte[], ByteBuffer> consumer;
    private final ExecutorService executor = Executors.newCachedThreadPool(TopicTrainer::createDaemonThread);
    private final PartitionTaskManager taskManager;
    private final RecordDispatcher dispatcher;
    private final ReadinessReporter readinessReporter;
    private final @Nullable SnapshotFollower mergedSnapshotFollower;

    private @Nullable JobCompletionWaiter completionWaiter;
    private @Nullable Future<JobResult> resultFuture;

    /** Creates a trainer for an input format that needs no schema. */
    public TopicTrainer(KafkaAdmin admin, JobConfig job, JobStatus jobStatus, TrainingListener listener) {
        this(
                admin,
                job,
                InputFormats.get(job.config().get(Options.FORMAT))
                        .createDecoders(job.config().getFieldMapping()),
                jobStatus,
                listener);
    }

    /**
     * Creates the job's topics and verifies that the job can resume, before it triggers a rebalance or fences a running
     * instance.
     */
    public TopicTrainer(
            KafkaAdmin admin,
            JobConfig job,
            Supplier<Decoder> decoderFactory,
            JobStatus jobStatus,
            TrainingListener listener) {
        Future<Consumer<byte[], ByteBuffer>> consumerFuture;
        try {
            topics = new JobTopics(admin, job);
            // Loading the consumer's classes takes as long as creating the topics, so do both concurrently.
            int partitionCount = topics.getInputPartitions().size();
            consumerFuture =
                    executor.submit(() -> admin.getClientFactory().createGroupConsumer(job.name(), partitionCount));
            topics.createTopics();
            store = new JobStore(admin, job, topics);
            store.validateBeforeJoining();
            catchUpCoordinator = new CatchUpCoordinator(store, executor);
        } catch (KafkaException e) {
            throw KafkaErrors.toFatalException(
                    "start job " + job.name() + " at "
                            + admin.getClientFactory().getBootstrapServers(),
                    e);
        }
        consumer = KafkaErrors.awaitResult(consumerFuture);
        PartitionTask.Context context =
                new PartitionTask.Context(store, consumer, executor, jobStatus, catchUpCoordinator);
        taskManager = new PartitionTaskManager(context);
        dispatcher = new RecordDispatcher(decoderFactory, taskManager, jobStatus, listener);
        readinessReporter = new ReadinessReporter(context, taskManager);
        mergedSnapshotFollower = topics.hasMerger()
                ? SnapshotFollower.start(admin.getClientFactory().getConnectionConfig(), job.publishAs())
                : null;
    }

    /**
     * Trains until a stop is requested or, if the job has {@code untilEnd}, until the end offsets. In both cases it
     * commits before it returns.
     *
     * @param betweenPolls runs on the calling thread, as the listener does
     */
    public JobResult run(BooleanSupplier stopRequested, Runnable betweenPolls) {
        return run(stopRequested, betweenPolls, STOP_TIMEOUT);
    }

    JobResult run(BooleanSupplier stopRequested, Runnable betweenPolls, Duration stopTimeout) {
        consumer.subscribe(
                topics.getSourcePartitions().stream()
                        .map(TopicPartition::topic)
                        .distinct()
                        .toList(),
                taskManager);
        while (!stopRequested.getAsBoolean()) {
            Optional<JobResult> result = runOnce(false);
            if (result.isPresent()) {
                return result.get();
            }
            betweenPolls.run();
        }
        long deadline = System.nanoTime() + stopTimeout.toNanos();
        while (System.nanoTime() - deadline < 0) {
            Optional<JobResult> result = runOnce(true);
            if (result.isPresent()) {
                return result.get();
            }
        }
        throw new JobFailedException(
                "Kafka at " + store.admin().getClientFactory().getBootstrapServers()
                        + " did not confirm the last commit in time; the job will resume from its last checkpoint.");
    }

    private Optional<JobResult> runOnce(boolean stopping) {
        try {
            dispatcher.dispatchRecords(pollRecords());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
        Optional<Snapshot> mergedSnapshot = mergedSnapshotFollower == null
                ? Optional.empty()
                : mergedSnapshotFollower.getLatest().filter(store.job()::ownsSnapshot);
        for (PartitionTask task : taskManager.getTasks()) {
            mergedSnapshot.ifPresent(
                    snapshot -> task.findProcessor().ifPresent(processor -> processor.offerMergedSnapshot(snapshot)));
            task.runOnce(stopping, completionWaiter != null);
        }
        readinessReporter.updateStatus();
        return pollCompletion(stopping);
    }

    private ConsumerRecords<byte[], ByteBuffer> pollRecords() {
        try {
            return consumer.poll(dispatcher.isIdle() ? POLL_TIMEOUT : Duration.ZERO);
        } catch (LogTruncationException e) {
            topics.verifyTopics();
            throw store.job()
                    .createResumeError(
                            "Kafka has lost records of " + e.partitions() + " that were trained on",
                            RecoveryHint.REPLACE_FROM_TIMESTAMP);
        } catch (OffsetOutOfRangeException e) {
            // The restore diagnoses the cause.
            e.partitions().forEach(source -> taskManager.findTask(source).ifPresent(task -> task.handleFailure(e)));
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            KafkaErrors.throwIfPermanent(e);
            LOG.warn("Poll failed and will be retried: {}.", KafkaErrors.describeRootCause(e));
            KafkaErrors.sleep(POLL_RETRY_BACKOFF);
        }
        return ConsumerRecords.empty();
    }

    /**
     * Keeps a {@link JobCompletionWaiter} running while this instance has nothing left to commit, and returns its
     * result once available.
     */
    private Optional<JobResult> pollCompletion(boolean stopping) {
        JobCompletionWaiter requiredWaiter = null;
        boolean isFinishing = stopping || (store.job().untilEnd() && taskManager.hasJoined());
        if (isFinishing && taskManager.getInputTasks().stream().allMatch(task -> task.isFullyCommitted(stopping))) {
            Optional<JobResult> localResult = getLocalResult();
            if (localResult.isPresent()) {
                return localResult;
            }
            requiredWaiter = stopping
                    ? new JobCompletionWaiter(
                            store,
                            Map.of(),
                            taskManager.findTask(topics.getUpdatePartition()).isPresent())
                    : new JobCompletionWaiter(store, catchUpCoordinator.getEndOffsets(), topics.hasMerger());
        }
        if (!Objects.equals(requiredWaiter, completionWaiter)) {
            if (resultFuture != null) {
                resultFuture.cancel(true);
            }
            completionWaiter = requiredWaiter;
            resultFuture = requiredWaiter == null ? null : executor.submit(requiredWaiter);
        }
        boolean committing = taskManager.getTasks().stream().anyMatch(PartitionTask::isCommitting);
        return resultFuture != null && resultFuture.isDone() && !committing
                ? Optional.of(KafkaErrors.awaitResult(resultFuture))
                : Optional.empty();
    }

    /**
     * Returns the result from memory if the job's only learner has just committed it, or if a learner has overflowed
     * and will never commit it.
     */
    private Optional<JobResult> getLocalResult() {
        Supplier<List<JobResult.PartitionResult>> partitionResults = () -> taskManager.getInputTasks().stream()
                .flatMap(task -> task.findProcessor().flatMap(PartitionProcessor::findTrainer).stream())
                .map(JobResult.PartitionResult::of)
                .toList();
        if (taskManager.getInputTasks().stream().anyMatch(PartitionTask::hasOverflowed)) {
            return Optional.of(new JobResult(partitionResults.get(), Optional.empty()));
        }
        return taskManager.getInputTasks().stream()
                .filter(task -> !topics.hasMerger())
                .flatMap(
                        task -> Optional.ofNullable(task.getSession()).flatMap(PartitionSession::getLastModel).stream())
                .map(published -> new JobResult(partitionResults.get(), Optional.of(published)))
                .findFirst();
    }

    private static Thread createDaemonThread(Runnable runnable) {
        return Thread.ofPlatform().name("kafka-job").daemon().unstarted(runnable);
    }

    /** Leaves the consumer group, so that another instance takes over immediately. Uncommitted work is discarded. */
    @Override
    public void close() {
        taskManager.close();
        dispatcher.close();
        executor.shutdownNow();
        if (mergedSnapshotFollower != null) {
            mergedSnapshotFollower.close();
        }
        try {
            consumer.close(CloseOptions.timeout(LEAVE_GROUP_TIMEOUT));
        } catch (KafkaException e) {
            LOG.warn("Could not leave the consumer group: {}.", KafkaErrors.describeRootCause(e));
        }
    }
}

package io.mcgd.kafka.train;

import static java.util.Objects.requireNonNull;

import io.mcgd.config.ConfigSection;
import io.mcgd.config.MemoryBudget;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Batch;
import io.mcgd.data.Rejection;
import io.mcgd.data.Sample;
import io.mcgd.evaluation.Score;
import io.mcgd.evaluation.TrainingStatistics;
import io.mcgd.kafka.TopicIdentity;
import io.mcgd.merge.MergedModelApplier;
import io.mcgd.merge.PrioritySampler;
import io.mcgd.scoring.Prediction;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import io.mcgd.state.StoredState;
import io.mcgd.task.TrainingListener;
import io.mcgd.train.Trainer;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Trains on one input partition. Its models are published as the job's snapshots or, if there are several partitions,
 * sent to the merger.
 */
final class PartitionLearner implements PartitionProcessor {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionLearner.class);

    private final JobConfig job;
    private final TopicIdentity inputIdentity;
    private final int partition;
    private final boolean hasMerger;
    private final DeadLetterBuffer deadLetters;
    private final PrioritySampler sampler;
    private final Trainer trainer;
    private final Progress progress = new Progress();
    private boolean overflowed;
    private boolean warnedOfEvictedKeys;
    private boolean warnedOfMemoryBound;
    private boolean isSnapshotPending;

    /** The last model sent to or adopted from the merger. The difference from it is this learner's local update. */
    private @Nullable ServedModel baseModel;

    /** The latest merged snapshot, if it includes the last model that this learner sent. */
    private @Nullable Snapshot mergedSnapshot;

    PartitionLearner(JobConfig job, TopicIdentity inputIdentity, int partition, @Nullable StoredState savedState) {
        this.job = job;
        this.inputIdentity = inputIdentity;
        this.partition = partition;
        this.hasMerger = inputIdentity.partitionCount() > 1;
        deadLetters = new DeadLetterBuffer(
                new TopicPartition(inputIdentity.topic(), partition), inputIdentity.partitionCount());
        sampler = PrioritySampler.of(partition, inputIdentity.partitionCount());
        trainer = new Trainer(job.config(), inputIdentity.partitionCount());
        MemoryBudget budget = MemoryBudget.forTopic(job.config(), inputIdentity.partitionCount());
        budget.requireSufficientHeap();
        trainer.getModel().configureForTopic(budget, hasMerger);
        String requestedModelId = job.init()
                .map(it -> "version " + it.version() + " of " + it.job() + " from " + it.created())
                .orElse("");
        progress.initialModelId = requestedModelId;
        if (savedState == null) {
            job.init().ifPresent(trainer::initializeFrom);
        } else {
            StateSerializer.load(savedState, this::serialize);
        }
        if (!requestedModelId.isEmpty() && !requestedModelId.equals(progress.initialModelId)) {
            throw job.createResumeError(
                    "it was started from " + (progress.initialModelId.isEmpty() ? "no model" : progress.initialModelId)
                            + ", not from this --init",
                    RecoveryHint.MATCH_INITIAL_MODEL);
        }
        if (hasMerger && !hasModelFor(CommitTrigger.LAST)) {
            baseModel = trainer.buildServedModel().orElse(null);
        }
    }

    /** Reads the job's configuration from a learner's state, without creating a trainer. */
    static TrainingConfig readConfig(StoredState savedState) {
        ConfigPrefix configPrefix = new ConfigPrefix();
        StateSerializer.loadPrefix(savedState, serializer -> serialize(serializer, new Progress(), configPrefix));
        return requireNonNull(configPrefix.config);
    }

    private void serialize(StateSerializer serializer) {
        serialize(serializer, progress, trainer);
    }

    private static void serialize(StateSerializer serializer, Progress progress, Checkpointed trainer) {
        serializer.readOrWriteSection("partition-learner", nested -> {
            progress.serialize(nested);
            nested.readOrWriteSection("trainer", trainer);
        });
    }

    @Override
    public Optional<Trainer> findTrainer() {
        return Optional.of(trainer);
    }

    @Override
    public void processRecords(RecordRange range, Pipeline pipeline) throws InterruptedException {
        pipeline.submitForTraining(range, this);
    }

    Trainer getTrainer() {
        return trainer;
    }

    @SuppressWarnings("ReferenceEquality")
    void train(Batch batch, TrainingListener listener) {
        // Adopt the merged model lazily, so that an idle or paused learner does no work and resumes with the latest
        // model.
        if (baseModel != null && mergedSnapshot != null && baseModel != mergedSnapshot.model() && !overflowed) {
            MergedModelApplier.apply(trainer, baseModel, mergedSnapshot.model());
            trainer.adoptSchema(mergedSnapshot.schema());
            baseModel = mergedSnapshot.model();
        }
        trainer.train(batch, new TrainingListener() {
            @Override
            public void onRejected(Rejection rejection) {
                deadLetters.add(rejection);
                listener.onRejected(rejection);
            }

            @Override
            public void onPredicted(Sample sample, Prediction live, Prediction served) {
                listener.onPredicted(sample, live, served);
            }

            @Override
            public void onTrained(Sample sample, double logLoss) {
                if (hasMerger) {
                    sampler.offer(sample, logLoss);
                }
            }
        });
        if (trainer.hasDiverged()
                && !Double.isFinite(
                        trainer.getStatistics().getScore(Score.LIVE_LOSS).overall())) {
            markOverflowed();
        }
    }

    /** Logs and dead-letters the gap. */
    @Override
    public void recordGap(long fromOffset, long toOffset) {
        LOG.warn("Skipping offsets {} to {} of partition {}, which were deleted.", fromOffset, toOffset - 1, partition);
        deadLetters.addGap(fromOffset, toOffset);
    }

    private void markOverflowed() {
        if (!overflowed) {
            LOG.error(
                    "Training has diverged on partition {}, which stays at its last checkpoint; {}.",
                    partition,
                    RecoveryHint.REPLACE_AFTER_DIVERGENCE.formatAdvice(job.publishAs()));
        }
        overflowed = true;
    }

    @Override
    public boolean hasOverflowed() {
        return overflowed;
    }

    @Override
    public Optional<String> getNotReadyReason() {
        return overflowed || trainer.hasDiverged()
                ? Optional.of("training has diverged on partition " + partition)
                : trainer.getNoTrainingReason();
    }

    /** Stores a merged snapshot for adoption, if it includes the last model that this learner sent. */
    @Override
    public void offerMergedSnapshot(Snapshot snapshot) {
        if (snapshot.offsets().getOrDefault(partition, 0L) >= progress.offset) {
            mergedSnapshot = snapshot;
        }
    }

    @Override
    public boolean isAwaitingMerge() {
        return hasMerger && progress.sampleCount > 0 && mergedSnapshot == null;
    }

    @Override
    public void initializePublisher(Optional<Snapshot> latestSnapshot) {
        progress.version =
                Math.max(progress.version, latestSnapshot.map(Snapshot::version).orElse(0L));
        isSnapshotPending = latestSnapshot.filter(job::ownsSnapshot).isEmpty()
                && (job.init().isPresent() || trainer.getStatistics().trainedCount() > 0);
    }

    @Override
    public boolean hasModelFor(CommitTrigger trigger) {
        return switch (trigger) {
            case OVERFLOW -> isSnapshotPending && hasModelFor(CommitTrigger.LAST);
            // Sending another model before the merged one arrives could postpone adoption indefinitely if the merger is
            // slow.
            case INTERVAL, ROUND -> !isAwaitingMerge() && hasModelFor(CommitTrigger.LAST);
            case LAST ->
                !trainer.hasDiverged()
                        && (isSnapshotPending || trainer.getStatistics().trainedCount() > progress.sampleCount);
        };
    }

    @Override
    public boolean isFull() {
        return deadLetters.isFull();
    }

    @Override
    public Optional<CommitPayload> prepareCommit(CommitTrigger trigger, long nextOffset) {
        Optional<Snapshot> model = Optional.empty();
        if (isSnapshotPending && trainer.getStatistics().trainedCount() == 0) {
            model = Optional.of(
                    job.createInitialSnapshot(++progress.version, inputIdentity, Map.of(partition, nextOffset)));
        } else if (hasModelFor(CommitTrigger.LAST)) {
            ServedModel servedModel = trainer.buildServedModel().orElse(null);
            if (servedModel == null) {
                markOverflowed();
                return Optional.empty();
            }
            model = hasModelFor(trigger) ? Optional.of(createSnapshot(servedModel, nextOffset)) : model;
        }
        isSnapshotPending &= model.isEmpty();
        byte[] sampledRecords = model.isPresent() ? sampler.drain() : new byte[0];
        return Optional.of(
                new CommitPayload(StateSerializer.save(this::serialize), model, sampledRecords, deadLetters.drain()));
    }

    private Snapshot createSnapshot(ServedModel servedModel, long nextOffset) {
        TrainingStatistics statistics = trainer.getStatistics();
        if (statistics.evictedKeyCount() > 0
                && !warnedOfEvictedKeys
                && job.config().usesKeyHistory()) {
            LOG.warn(
                    "Partition {} has evicted keys, and with them their lag history; a job with a larger --max-keys and --model-memory would keep them.",
                    partition);
            warnedOfEvictedKeys = true;
        }
        Optional<String> memoryWarning = trainer.getModel().getMemoryWarning();
        if (memoryWarning.isPresent() && !warnedOfMemoryBound) {
            LOG.warn("Partition {}: {}", partition, memoryWarning.get());
            warnedOfMemoryBound = true;
        }
        progress.sampleCount = statistics.trainedCount();
        progress.offset = nextOffset;
        baseModel = hasMerger ? servedModel : null;
        mergedSnapshot = null;
        return new Snapshot(
                ++progress.version,
                job.name(),
                Instant.now(),
                progress.sampleCount,
                inputIdentity.topicId(),
                Map.of(partition, progress.offset),
                job.config(),
                trainer.getSchema(),
                servedModel,
                Map.of(partition, trainer.getSummary()));
    }

    /** The stored fields that precede the trainer. */
    private static final class Progress {
        /** Identifies the {@code --init} model that the job started from, so that a rollback is not mistaken for a resume. */
        String initialModelId = "";

        /**
         * The version of the last model submitted for commit. {@code sampleCount} is its sample count, and {@code offset}
         * the offset after those samples.
         */
        long version;

        long sampleCount;
        long offset;

        void serialize(StateSerializer serializer) {
            initialModelId = serializer.readOrWrite(initialModelId);
            version = serializer.readOrWrite(version);
            sampleCount = serializer.readOrWrite(sampleCount);
            offset = serializer.readOrWrite(offset);
        }
    }

    /** Reads the configuration, with which every version of a trainer's section begins. */
    private static final class ConfigPrefix implements Checkpointed {
        @Nullable
        TrainingConfig config;

        @Override
        public void serialize(StateSerializer serializer) {
            config = ConfigSection.read(serializer);
        }

        @Override
        public int getStateVersion() {
            return Integer.MAX_VALUE;
        }
    }
}

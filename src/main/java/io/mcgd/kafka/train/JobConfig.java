package io.mcgd.kafka.train;

import static io.mcgd.base.InputException.require;

import io.mcgd.base.InputException;
import io.mcgd.config.SnapshotSizeEstimator;
import io.mcgd.config.TrainingConfig;
import io.mcgd.kafka.TopicIdentity;
import io.mcgd.snapshot.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * The parameters of a training job on a Kafka topic.
 *
 * @param name the consumer group id, and the prefix of the transactional ids and of the job's own topics
 * @param interval the minimum time between commits, each with a snapshot, while samples arrive
 * @param untilEnd whether to stop at the end offsets that the topic has at startup
 * @param init the model that a new job starts from
 * @param acceptsGaps whether to continue after records that were deleted before they were read
 * @param publishAs the job whose snapshot topic this job writes: itself, or a job that it replaces
 */
public record JobConfig(
        String name,
        String topic,
        TrainingConfig config,
        Duration interval,
        boolean untilEnd,
        Optional<Snapshot> init,
        StartOffsetSpec startOffsetSpec,
        boolean acceptsGaps,
        String publishAs) {
    public JobConfig {
        JobNames.validate(name, publishAs);
        require(interval.toMillis() > 0, "--snapshot-every must be 1ms or more.");
        SnapshotSizeEstimator.requireWithinTopicLimit(config);
    }

    /** Creates a job that reads its topic from the earliest offset and publishes under its own name. */
    public JobConfig(String name, String topic, TrainingConfig config, Duration interval, boolean untilEnd) {
        this(name, topic, config, interval, untilEnd, Optional.empty(), StartOffsetSpec.EARLIEST, false, name);
    }

    JobNames getNames() {
        return new JobNames(name, publishAs);
    }

    boolean ownsSnapshot(Snapshot snapshot) {
        return snapshot.job().equals(name);
    }

    /** Returns the {@code init} model as a snapshot of this job, with the given {@code version} and {@code offsets}. */
    Snapshot createInitialSnapshot(long version, TopicIdentity input, Map<Integer, Long> offsets) {
        Snapshot initialSnapshot = init.orElseThrow();
        return new Snapshot(
                version,
                name,
                Instant.now(),
                initialSnapshot.sampleCount(),
                input.topicId(),
                offsets,
                config,
                initialSnapshot.schema(),
                initialSnapshot.model(),
                initialSnapshot.partitionSummaries());
    }

    /** Returns the exception for stored state that the job cannot resume from. */
    InputException createResumeError(String cause, RecoveryHint hint) {
        return getNames().createResumeError(cause, hint);
    }
}

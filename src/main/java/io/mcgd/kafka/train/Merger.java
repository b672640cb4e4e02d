package io.mcgd.kafka.train;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.mcgd.base.InputException;
import io.mcgd.kafka.KafkaErrors;
import io.mcgd.kafka.TopicIdentity;
import io.mcgd.merge.MergePolicy;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotCodec;
import io.mcgd.state.StateSerializer;
import io.mcgd.state.StoredState;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes the records of the updates topic to the {@link MergePolicy} in commit order, and publishes its model. */
final class Merger implements PartitionProcessor {
    /**
     * Sampled records have their own key, so that compaction keeps a learner's last model as well as its last sample.
     */
    static final String SAMPLE_KEY_SUFFIX = "/excerpt";

    /** The suffix follows the learner's transactional id, which ends with its partition number. */
    private static final Pattern SAMPLE_KEY_PATTERN = Pattern.compile(".*-(\\d{1,9})" + SAMPLE_KEY_SUFFIX);

    private static final Logger LOG = LoggerFactory.getLogger(Merger.class);
    private static final long UNKNOWN_OFFSET = -1;

    private final JobConfig job;
    private final TopicIdentity inputIdentity;
    private final MergePolicy policy;
    private long version;
    private boolean hasUnpublishedModel;

    /** For each partition, the offset after its last model, or its start offset if it has sent no model. */
    private long[] offsets;

    Merger(JobConfig job, TopicIdentity inputIdentity, @Nullable StoredState savedState) {
        this.job = job;
        this.inputIdentity = inputIdentity;
        policy = new MergePolicy(job.config(), job.init(), inputIdentity.partitionCount());
        offsets = new long[inputIdentity.partitionCount()];
        Arrays.fill(offsets, UNKNOWN_OFFSET);
        if (savedState != null) {
            StateSerializer.load(savedState, this::serialize);
        }
    }

    private void serialize(StateSerializer serializer) {
        serializer.readOrWriteSection("merger", this::serializeFields);
    }

    private void serializeFields(StateSerializer serializer) {
        version = serializer.readOrWrite(version);
        offsets = serializer.readOrWrite(offsets);
        serializer.readOrWriteSection("merge-policy", policy);
    }

    @Override
    public void processRecords(RecordRange range, Pipeline pipeline) {
        range.records().forEach(this::applyUpdate);
        pipeline.markApplied(range.nextOffset());
    }

    void applyUpdate(ConsumerRecord<byte[], ByteBuffer> update) {
        ByteBuffer value = requireNonNullElse(update.value(), ByteBuffer.allocate(0));
        byte[] bytes = new byte[value.remaining()];
        value.get(bytes);
        Matcher keyMatcher =
                SAMPLE_KEY_PATTERN.matcher(new String(requireNonNullElse(update.key(), new byte[0]), UTF_8));
        if (keyMatcher.matches() && Integer.parseInt(keyMatcher.group(1)) < offsets.length) {
            addSampledRecords(Integer.parseInt(keyMatcher.group(1)), bytes, update);
            return;
        }
        StartOffsetMessage.decode(bytes)
                .filter(start -> start.partition() < offsets.length)
                .ifPresentOrElse(
                        start -> offsets[start.partition()] = start.offset(),
                        () -> mergeModel(decodeModel(bytes, update)));
    }

    private void mergeModel(Snapshot contribution) {
        Map.Entry<Integer, Long> offsetEntry =
                contribution.offsets().entrySet().iterator().next();
        offsets[offsetEntry.getKey()] = offsetEntry.getValue();
        policy.addContribution(offsetEntry.getKey(), contribution);
        hasUnpublishedModel = true;
    }

    /** Sampled records are optional, so a message that cannot be decoded is logged and skipped. */
    private void addSampledRecords(int partition, byte[] sampledRecords, ConsumerRecord<byte[], ByteBuffer> update) {
        try {
            policy.addSamples(partition, sampledRecords);
        } catch (InputException e) {
            LOG.warn(
                    "Skipping the sampled records at offset {} of {}: {}.",
                    update.offset(),
                    update.topic(),
                    KafkaErrors.describeRootCause(e));
        }
    }

    private Snapshot decodeModel(byte[] bytes, ConsumerRecord<byte[], ByteBuffer> update) {
        try {
            Snapshot contribution = SnapshotCodec.decode(bytes);
            job.config().requireSameAs(contribution.config());
            return contribution;
        } catch (InputException e) {
            String description = "the model at offset " + update.offset() + " of " + update.topic();
            throw SnapshotCodec.hasNewerFormat(bytes)
                    ? job.createResumeError(description + " has a newer format", RecoveryHint.UPGRADE)
                    : job.createResumeError(
                            description + " cannot be merged (" + KafkaErrors.describeRootCause(e) + ")",
                            RecoveryHint.REPLACE_FROM_SNAPSHOT_OFFSETS);
        }
    }

    @Override
    public void initializePublisher(Optional<Snapshot> latestSnapshot) {
        version = Math.max(version, latestSnapshot.map(Snapshot::version).orElse(0L));
        hasUnpublishedModel = latestSnapshot.filter(job::ownsSnapshot).isEmpty();
    }

    /**
     * False until every partition's start offset is known, because a successor job would read an omitted partition from
     * its earliest offset.
     */
    @Override
    public boolean hasModelFor(CommitTrigger trigger) {
        return hasUnpublishedModel
                && (policy.hasContribution() || job.init().isPresent())
                && LongStream.of(offsets).noneMatch(offset -> offset == UNKNOWN_OFFSET);
    }

    /** True while the initial model is unpublished, so that it is committed without waiting for the interval. */
    @Override
    public boolean isFull() {
        return !policy.hasContribution() && hasModelFor(CommitTrigger.OVERFLOW);
    }

    @Override
    public Optional<CommitPayload> prepareCommit(CommitTrigger trigger, long nextOffset) {
        Optional<Snapshot> model = Optional.empty();
        // On a backlog the merger commits after every model, so defer the correction until the round is complete.
        if (hasUnpublishedModel && trigger != CommitTrigger.ROUND) {
            policy.updateCorrection();
        }
        if (hasModelFor(trigger)) {
            version++;
            model = Optional.of(
                    policy.hasContribution()
                            ? createSnapshot()
                            : job.createInitialSnapshot(version, inputIdentity, getOffsetsByPartition()));
            hasUnpublishedModel = false;
        }
        return Optional.of(new CommitPayload(StateSerializer.save(this::serialize), model, new byte[0], List.of()));
    }

    private Snapshot createSnapshot() {
        return new Snapshot(
                version,
                job.name(),
                Instant.now(),
                policy.getSampleCount(),
                inputIdentity.topicId(),
                getOffsetsByPartition(),
                job.config(),
                policy.getSchema(),
                policy.buildModel(),
                policy.getPartitionSummaries());
    }

    private Map<Integer, Long> getOffsetsByPartition() {
        return IntStream.range(0, offsets.length).boxed().collect(toMap(it -> it, it -> offsets[it]));
    }
}

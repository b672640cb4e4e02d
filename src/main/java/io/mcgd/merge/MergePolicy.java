package io.mcgd.merge;

import static java.util.Objects.requireNonNull;

import io.mcgd.config.MemoryBudget;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.FieldSchema;
import io.mcgd.scoring.SnapshotEncoder;
import io.mcgd.snapshot.CategoryCentering;
import io.mcgd.snapshot.PartitionSummary;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotCodec;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import io.mcgd.typing.SchemaMerger;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Computes a job's model from its learners' contributions: it weights them, averages them in order of arrival, corrects
 * the average with their sampled records, and projects the result onto the feasible set.
 */
public final class MergePolicy implements Checkpointed {
    private final TrainingConfig config;
    private final ContributionWeighter weighter;
    private final ParameterAverager averager;
    private final MergeCorrector corrector;
    private final Map<Integer, PartitionSummary> partitionSummaries = new TreeMap<>();

    /** The uncorrected average; null before the first contribution. */
    private @Nullable ServedModel average;

    private FieldSchema schema = FieldSchema.EMPTY;

    public MergePolicy(TrainingConfig config, Optional<Snapshot> initialSnapshot, int partitionCount) {
        this.config = config;
        weighter = new ContributionWeighter(partitionCount);
        MemoryBudget budget = MemoryBudget.forTopic(config, partitionCount);
        averager = new ParameterAverager(budget);
        corrector = new MergeCorrector(config, initialSnapshot, partitionCount, budget);
    }

    public void addContribution(int partition, Snapshot contribution) {
        double weight = weighter.updateWeight(partition, contribution.sampleCount());
        partitionSummaries.putAll(contribution.partitionSummaries());
        schema = SchemaMerger.merge(schema, contribution.schema());
        average = average == null ? contribution.model() : averager.merge(average, contribution.model(), weight);
    }

    /**
     * Adds the result of {@link PrioritySampler#drain}, which precedes the contribution that it belongs to.
     *
     * @throws InputException if {@code encodedSamples} cannot be decoded
     */
    public void addSamples(int partition, byte[] encodedSamples) {
        corrector.addSamples(partition, encodedSamples, average);
    }

    /** Trains the correction on the samples that have been added since the last call. */
    public void updateCorrection() {
        if (average != null) {
            corrector.trainOnPendingSamples(average);
        }
    }

    public boolean hasContribution() {
        return average != null;
    }

    /** Returns the model to publish. Requires {@link #hasContribution}. */
    public ServedModel buildModel() {
        ServedModel corrected = corrector.correctAverage(requireNonNull(average));
        // Priority samples are too few to show that a field is always present, so the learners' frequencies are used.
        return MergedModelProjector.projectModel(
                config, CategoryCentering.centerCategories(corrected, average.features()));
    }

    /** Returns the number of samples that the latest contributions of all partitions have been trained on. */
    public long getSampleCount() {
        return weighter.getTotalSampleCount();
    }

    public FieldSchema getSchema() {
        return schema;
    }

    public Map<Integer, PartitionSummary> getPartitionSummaries() {
        return Map.copyOf(partitionSummaries);
    }

    @Override
    public void serialize(StateSerializer serializer) {
        serializer.readOrWriteSection("weighter", weighter);
        serializer.readOrWriteSection("averager", averager);
        serializer.readOrWriteSection("corrector", corrector);
        byte[] encodedAverage = serializer.readOrWrite(encodeAverage());
        if (serializer.isLoading() && encodedAverage.length > 0) {
            Snapshot stored = SnapshotCodec.decode(encodedAverage);
            average = stored.model();
            schema = stored.schema();
            partitionSummaries.putAll(stored.partitionSummaries());
        }
    }

    /** Encodes the average as a snapshot, of which only the model, the schema and the partition summaries are read back. */
    private byte[] encodeAverage() {
        return average == null
                ? new byte[0]
                : SnapshotEncoder.encode(new Snapshot(
                        1,
                        "",
                        Instant.EPOCH,
                        getSampleCount(),
                        "",
                        Map.of(),
                        config,
                        schema,
                        average,
                        partitionSummaries));
    }
}

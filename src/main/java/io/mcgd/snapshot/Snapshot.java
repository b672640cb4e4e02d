package io.mcgd.snapshot;

import io.mcgd.config.TrainingConfig;
import io.mcgd.data.FieldSchema;
import java.time.Instant;
import java.util.Map;

/**
 * A published model with its provenance.
 *
 * @param version increases with each snapshot of a job, across restarts
 * @param sampleCount the number of samples the model was trained on
 * @param topicId Kafka's id of the topic that {@code offsets} refer to; empty for a file
 * @param offsets for each input partition, the first offset not included in the model; empty for a file
 * @param schema empty with {@code --typing value}, and for a sparse format
 * @param partitionSummaries keyed by input partition; a file is partition 0
 */
public record Snapshot(
        long version,
        String job,
        Instant created,
        long sampleCount,
        String topicId,
        Map<Integer, Long> offsets,
        TrainingConfig config,
        FieldSchema schema,
        ServedModel model,
        Map<Integer, PartitionSummary> partitionSummaries) {

    /** Returns the summary aggregated over all partitions. */
    public PartitionSummary getCombinedSummary() {
        return PartitionSummary.of(partitionSummaries.values());
    }
}

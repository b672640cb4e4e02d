package io.mcgd.snapshot;

import io.mcgd.config.TrainingConfig;
import io.mcgd.data.FieldSchema;
import java.time.Instant;
import java.util.Map;

/** Creates snapshots with placeholder provenance for tests. */
public final class SnapshotFixtures {
    private SnapshotFixtures() {}

    public static Snapshot of(long version, long sampleCount, TrainingConfig settings, ServedModel model) {
        return of(version, sampleCount, Map.of(), settings, model);
    }

    public static Snapshot of(
            long version, long sampleCount, Map<Integer, Long> offsets, TrainingConfig settings, ServedModel model) {
        return new Snapshot(
                version, "job", Instant.EPOCH, sampleCount, "", offsets, settings, FieldSchema.EMPTY, model, Map.of());
    }
}

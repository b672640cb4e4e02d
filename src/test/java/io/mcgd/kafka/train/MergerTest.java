package io.mcgd.kafka.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.scoring.SnapshotEncoder;
import io.mcgd.scoring.StatefulPredictor;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotFixtures;
import io.mcgd.state.StoredState;
import io.mcgd.train.Trainer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Tests the merger's weighting, checkpointing and publishing without a broker. */
class MergerTest {
    private static final JobConfig JOB = InProcessTrainer.createJob("events", Duration.ofSeconds(1));

    private Merger merger = InProcessTrainer.createMerger(JOB, 3);

    @Test
    void weightsPartitionsByNewSampleCount() {
        mergeModel(0, 300, 1);
        mergeModel(1, 100, 5);

        Snapshot merged = prepareCommit().model().orElseThrow();

        assertThat(predictValue(merged))
                .isCloseTo(
                        0.75 * predictValue(createTrainedSnapshot(0, 300, 1))
                                + 0.25 * predictValue(createTrainedSnapshot(1, 100, 5)),
                        within(1e-9));
        assertThat(merged.sampleCount()).isEqualTo(400);
        assertThat(merged.offsets()).isEqualTo(Map.of(0, 300L, 1, 100L, 2, 0L));
    }

    @Test
    void idlePartitionLosesItsWeight() {
        mergeModel(0, 1_000_000, 1);
        for (int round = 1; round <= 22; round++) {
            mergeModel(1, round, 5);
        }

        assertThat(predictValue(prepareCommit().model().orElseThrow()))
                .isCloseTo(predictValue(createTrainedSnapshot(1, 22, 5)), within(1e-9));
    }

    @Test
    void resumedMergerMatchesUninterruptedRun() {
        mergeModel(0, 300, 1);
        mergeModel(1, 100, 5);
        StoredState checkpoint = prepareCommit().state();
        mergeModel(2, 200, 3);
        Snapshot uninterrupted = prepareCommit().model().orElseThrow();

        merger = new Merger(JOB, InProcessTrainer.createInputIdentity(3), checkpoint);
        assertThat(prepareCommit().model()).isEmpty();
        mergeModel(2, 200, 3);
        Snapshot resumed = prepareCommit().model().orElseThrow();

        assertThat(resumed.version()).isEqualTo(2);
        assertThat(resumed.offsets()).isEqualTo(uninterrupted.offsets());
        assertThat(predictValue(resumed)).isEqualTo(predictValue(uninterrupted));
    }

    @Test
    void publishesOnlyAfterAllStartOffsetsAreKnown() {
        merger = new Merger(JOB, InProcessTrainer.createInputIdentity(2), null);
        mergeModel(0, 300, 1);
        PartitionProcessor.CommitPayload pendingPayload = prepareCommit();
        assertThat(pendingPayload.model()).isEmpty();

        merger = new Merger(JOB, InProcessTrainer.createInputIdentity(2), pendingPayload.state());
        merger.initializePublisher(Optional.empty());
        merger.applyUpdate(InProcessTrainer.createUpdateRecord(new StartOffsetMessage(1, 70).encode()));
        Snapshot merged = prepareCommit().model().orElseThrow();
        assertThat(merged.offsets()).isEqualTo(Map.of(0, 300L, 1, 70L));
        assertThat(predictValue(merged)).isEqualTo(predictValue(createTrainedSnapshot(0, 300, 1)));
    }

    @Test
    void skipsUndecodableSampledRecords() {
        Snapshot sent = createTrainedSnapshot(0, 300, 1);
        InProcessTrainer.deliverPayload(
                new PartitionProcessor.CommitPayload(
                        StoredState.of(new byte[0]), Optional.of(sent), new byte[] {1, 2, 3}, List.of()),
                merger);

        assertThat(predictValue(prepareCommit().model().orElseThrow())).isEqualTo(predictValue(sent));
    }

    private void mergeModel(int partition, long sampleCount, int label) {
        merger.applyUpdate(InProcessTrainer.createUpdateRecord(
                SnapshotEncoder.encode(createTrainedSnapshot(partition, sampleCount, label))));
    }

    private PartitionProcessor.CommitPayload prepareCommit() {
        return merger.prepareCommit(PartitionProcessor.CommitTrigger.INTERVAL, 0)
                .orElseThrow();
    }

    /** Returns a snapshot that predicts approximately {@code label} and reports {@code sampleCount} samples. */
    private static Snapshot createTrainedSnapshot(int partition, long sampleCount, int label) {
        Trainer trainer = InProcessTrainer.createTrainedTrainer(Collections.nCopies(100, "{\"y\":" + label + "}"));
        return SnapshotFixtures.of(
                1,
                sampleCount,
                Map.of(partition, sampleCount),
                JOB.config(),
                trainer.buildServedModel().orElseThrow());
    }

    private static double predictValue(Snapshot snapshot) {
        return new StatefulPredictor(snapshot)
                .score(InProcessTrainer.decodeRecords(List.of("{}")).get(0))
                .getValue();
    }
}

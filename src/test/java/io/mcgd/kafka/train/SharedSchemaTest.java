package io.mcgd.kafka.train;

import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.snapshot.Snapshot;
import io.mcgd.task.TrainingListener;
import io.mcgd.train.TrainerHarness;
import java.time.Duration;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

class SharedSchemaTest {
    private static void trainAndDeliver(
            PartitionLearner learner, IntFunction<String> recordFactory, long nextOffset, Merger merger) {
        learner.train(
                InProcessTrainer.decodeRecords(
                        TrainerHarness.createRecords(50, recordFactory),
                        InProcessTrainer.CONFIG,
                        learner.getTrainer().getTyper()),
                TrainingListener.NONE);
        InProcessTrainer.deliverPayload(
                learner.prepareCommit(PartitionProcessor.CommitTrigger.LAST, nextOffset)
                        .orElseThrow(),
                merger);
    }

    @Test
    void learnerAdoptsDateOrderThatOnlyAnotherPartitionShows() {
        JobConfig job = InProcessTrainer.createJob("events", Duration.ofSeconds(1));
        Merger merger = InProcessTrainer.createMerger(job, 2);
        PartitionLearner first = new PartitionLearner(job, InProcessTrainer.createInputIdentity(2), 0, null);
        PartitionLearner second = new PartitionLearner(job, InProcessTrainer.createInputIdentity(2), 1, null);
        IntFunction<String> ambiguousRecords = i -> TrainerHarness.createRecord("d", (1 + i % 12) + "/03/2024", "y", 1);
        trainAndDeliver(first, ambiguousRecords, 50, merger);
        trainAndDeliver(second, i -> TrainerHarness.createRecord("d", (13 + i % 12) + "/03/2024", "y", 1), 50, merger);
        assertThat(first.getTrainer().getSchema().getWarnings()).hasSize(1);

        PartitionProcessor.CommitPayload payload =
                merger.prepareCommit(PartitionProcessor.CommitTrigger.LAST, 1).orElseThrow();
        Snapshot merged = payload.model().orElseThrow();
        first.offerMergedSnapshot(merged);
        Merger restoredMerger = new Merger(job, InProcessTrainer.createInputIdentity(2), payload.state());
        trainAndDeliver(first, ambiguousRecords, 100, restoredMerger);

        assertThat(merged.schema().describe(1)).containsExactly("time (date order dmy): d");
        assertThat(first.getTrainer().getSchema()).isEqualTo(merged.schema());
        assertThat(restoredMerger
                        .prepareCommit(PartitionProcessor.CommitTrigger.LAST, 2)
                        .orElseThrow()
                        .model()
                        .orElseThrow()
                        .schema())
                .isEqualTo(merged.schema());
    }
}

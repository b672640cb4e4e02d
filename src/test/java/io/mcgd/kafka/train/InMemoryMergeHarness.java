package io.mcgd.kafka.train;

import io.mcgd.kafka.TopicIdentity;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.task.TrainingListener;
import io.mcgd.train.TrainerHarness;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Runs the real learners and merger without a broker. Record i belongs to partition i % 6. */
final class InMemoryMergeHarness {
    static final Integer[] ALL_PARTITIONS = {0, 1, 2, 3, 4, 5};

    private static final TopicIdentity INPUT = InProcessTrainer.createInputIdentity(HeterogeneousDataset.MACHINE_COUNT);

    private final TrainerHarness trainerHarness;
    private final JobConfig job;
    private final List<String> records;
    private final int roundCount;
    private final List<PartitionLearner> learners;
    private final int[] nextIndexes = new int[HeterogeneousDataset.MACHINE_COUNT];
    private final Random random = new Random(3);
    private Merger merger;
    private PartitionProcessor.CommitPayload mergerPayload;

    InMemoryMergeHarness(HeterogeneousDataset dataset, int recordCount, int roundCount) {
        this(dataset.options, dataset.generateRecords(recordCount, 1), roundCount);
    }

    InMemoryMergeHarness(String options, List<String> records, int roundCount) {
        this.records = records;
        this.roundCount = roundCount;
        trainerHarness = new TrainerHarness(options);
        job = new JobConfig("job", "events", trainerHarness.config, Duration.ofSeconds(1), true);
        merger = InProcessTrainer.createMerger(job, HeterogeneousDataset.MACHINE_COUNT);
        learners = IntStream.range(0, HeterogeneousDataset.MACHINE_COUNT)
                .mapToObj(it -> new PartitionLearner(job, INPUT, it, null))
                .toList();
    }

    /**
     * Each of {@code partitions}, in random order, trains to the end of {@code round} and commits; then the merger
     * commits.
     */
    void runRound(int round, PartitionProcessor.CommitTrigger trigger, Integer... partitions) {
        int endIndex = records.size() * round / roundCount;
        List<Integer> order = new ArrayList<>(List.of(partitions));
        Collections.shuffle(order, random);
        for (int partition : order) {
            List<String> partitionRecords = IntStream.range(nextIndexes[partition], endIndex)
                    .filter(i -> i % HeterogeneousDataset.MACHINE_COUNT == partition)
                    .mapToObj(records::get)
                    .toList();
            nextIndexes[partition] = endIndex;
            PartitionLearner learner = learners.get(partition);
            learner.train(
                    trainerHarness.decodeRecords(partitionRecords, trainerHarness.config.getFieldMapping()),
                    TrainingListener.NONE);
            InProcessTrainer.deliverPayload(
                    learner.prepareCommit(trigger, endIndex).orElseThrow(), merger);
        }
        mergerPayload = merger.prepareCommit(trigger, 0).orElseThrow();
        learners.forEach(learner -> learner.offerMergedSnapshot(getPublishedSnapshot()));
    }

    void restoreMerger() {
        merger = new Merger(job, INPUT, mergerPayload.state());
    }

    private Snapshot getPublishedSnapshot() {
        return mergerPayload.model().orElseThrow();
    }

    ServedModel getModel() {
        return getPublishedSnapshot().model();
    }

    /** Returns the published model's prediction for each record. */
    List<double[]> scoreRecords(List<String> heldOutRecords) {
        return trainerHarness.predictRecords(getModel(), heldOutRecords);
    }

    double computeRelativeLoss(HeterogeneousDataset dataset) {
        return dataset.computeRelativeLoss(getModel(), records);
    }
}

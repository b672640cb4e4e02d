package io.mcgd.kafka.train;

import static io.mcgd.kafka.train.InMemoryMergeHarness.ALL_PARTITIONS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.train.TrainerHarness;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the merged model of six learners with a single learner, under different datasets and commit schedules. */
class MergedLossTest {
    /** The backlog is much larger than the capacity of the priority samples. */
    @ParameterizedTest
    @EnumSource
    void mergedLossIsCloseToSingleLearner(HeterogeneousDataset dataset) {
        InMemoryMergeHarness harness = new InMemoryMergeHarness(dataset, 100_000, 16);
        for (int round = 1; round <= 16; round++) {
            harness.runRound(
                    round,
                    round < 16 ? PartitionProcessor.CommitTrigger.ROUND : PartitionProcessor.CommitTrigger.LAST,
                    ALL_PARTITIONS);
            if (round == 8) {
                harness.restoreMerger();
            }
        }

        double ratio = harness.computeRelativeLoss(dataset);
        System.out.printf("%s: %.4f times one learner's held-out loss%n", dataset, ratio);
        // The sampled records are too few to correct thousands of rare tokens; see docs/scaling.md.
        assertThat(ratio).isLessThan(dataset == HeterogeneousDataset.SPARSE_TOKENS ? 1.05 : 1.02);
    }

    @Test
    void singleRoundMergeIsCorrected() {
        InMemoryMergeHarness harness = new InMemoryMergeHarness(HeterogeneousDataset.DISJOINT_CLASSES, 1200, 1);
        harness.runRound(1, PartitionProcessor.CommitTrigger.LAST, ALL_PARTITIONS);

        assertThat(harness.computeRelativeLoss(HeterogeneousDataset.DISJOINT_CLASSES))
                .isLessThan(1.02);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void latePartitionsDoNotBiasModel(boolean restoreMerger) {
        InMemoryMergeHarness harness = new InMemoryMergeHarness(HeterogeneousDataset.DISJOINT_CLASSES, 40_000, 20);
        for (int round = 1; round <= 8; round++) {
            harness.runRound(round, PartitionProcessor.CommitTrigger.INTERVAL, ALL_PARTITIONS);
        }
        if (restoreMerger) {
            harness.restoreMerger();
        }
        for (int round = 9; round <= 20; round++) {
            harness.runRound(round, PartitionProcessor.CommitTrigger.INTERVAL, 2, 3, 4, 5);
        }
        harness.runRound(20, PartitionProcessor.CommitTrigger.INTERVAL, 0);
        harness.runRound(15, PartitionProcessor.CommitTrigger.INTERVAL, 1);
        harness.runRound(20, PartitionProcessor.CommitTrigger.INTERVAL, 1);

        assertThat(harness.computeRelativeLoss(HeterogeneousDataset.DISJOINT_CLASSES))
                .isLessThan(1.02);
    }

    @Test
    void staggeredBurstCommitsDoNotBiasModel() {
        InMemoryMergeHarness harness = new InMemoryMergeHarness(HeterogeneousDataset.DISJOINT_CLASSES, 60_000, 50);
        for (int round = 1; round <= 24; round++) {
            harness.runRound(round, PartitionProcessor.CommitTrigger.INTERVAL, ALL_PARTITIONS);
        }
        harness.runRound(25, PartitionProcessor.CommitTrigger.INTERVAL, 1, 2, 3, 5);
        harness.runRound(50, PartitionProcessor.CommitTrigger.INTERVAL, 0, 4);
        harness.runRound(50, PartitionProcessor.CommitTrigger.INTERVAL, 1, 2, 3, 5);

        assertThat(harness.computeRelativeLoss(HeterogeneousDataset.DISJOINT_CLASSES))
                .isLessThan(1.02);
    }

    static IntStream provideSeeds() {
        return IntStream.range(0, Integer.getInteger("schedules", 6));
    }

    /** A backlog consumed in rounds and then a burst, with the merger restored from its checkpoint at random. */
    @ParameterizedTest
    @MethodSource("provideSeeds")
    void randomCommitOrderIsCloseToSingleLearner(int seed) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        InMemoryMergeHarness harness = new InMemoryMergeHarness(HeterogeneousDataset.DISJOINT_CLASSES, 60_000, 50);
        List<Integer> order = new ArrayList<>(List.of(ALL_PARTITIONS));
        for (int round = 1; round <= 24; round++) {
            Collections.shuffle(order, random);
            for (int partition : order) {
                harness.runRound(round, PartitionProcessor.CommitTrigger.ROUND, partition);
                if (random.nextInt(round < 3 ? 6 : 100) == 0) {
                    harness.restoreMerger();
                }
            }
        }
        for (boolean isFinalRound : List.of(false, true)) {
            Collections.shuffle(order, random);
            for (int partition : order) {
                harness.runRound(
                        isFinalRound ? 50 : random.nextInt(25, 50),
                        PartitionProcessor.CommitTrigger.INTERVAL,
                        partition);
            }
        }

        assertThat(harness.computeRelativeLoss(HeterogeneousDataset.DISJOINT_CLASSES))
                .isLessThan(1.02);
    }

    @Test
    void idlePartitionsDoNotDelayUpdatesOrRetainWeight() {
        InMemoryMergeHarness harness = new InMemoryMergeHarness(HeterogeneousDataset.DISJOINT_CLASSES, 60_000, 100);
        harness.runRound(1, PartitionProcessor.CommitTrigger.INTERVAL, ALL_PARTITIONS);
        double initialProbability = computeFirstClassProbability(harness);

        harness.runRound(2, PartitionProcessor.CommitTrigger.INTERVAL, 0);
        assertThat(computeFirstClassProbability(harness)).isGreaterThan(initialProbability + 0.02);

        for (int round = 3; round <= 100; round++) {
            harness.runRound(round, PartitionProcessor.CommitTrigger.INTERVAL, 0);
        }
        assertThat(computeFirstClassProbability(harness)).isGreaterThan(0.95);
    }

    @Test
    void tracksDriftWithinOneCommit() {
        InMemoryMergeHarness harness = new InMemoryMergeHarness("", generateSignFlipRecords(100_000, 70_000), 20);
        for (int round = 1; round <= 8; round++) {
            harness.runRound(round, PartitionProcessor.CommitTrigger.INTERVAL, ALL_PARTITIONS);
        }
        harness.runRound(20, PartitionProcessor.CommitTrigger.INTERVAL, ALL_PARTITIONS);

        assertThat(harness.scoreRecords(List.of("{\"x\":1}")).getFirst()[0]).isCloseTo(-2, within(0.4));
    }

    @Test
    void tracksDriftWhilePartitionIsIdle() {
        InMemoryMergeHarness harness = new InMemoryMergeHarness("", generateSignFlipRecords(130_000, 115_000), 26);
        for (int round = 1; round <= 26; round++) {
            harness.runRound(
                    round,
                    PartitionProcessor.CommitTrigger.INTERVAL,
                    round <= 8 ? ALL_PARTITIONS : new Integer[] {0, 1, 2, 3});
        }

        assertThat(harness.scoreRecords(List.of("{\"x\":1}")).getFirst()[0]).isCloseTo(-2, within(0.4));
    }

    private static List<String> generateSignFlipRecords(int recordCount, int driftIndex) {
        Random random = new Random(1);
        return TrainerHarness.createRecords(recordCount, i -> {
            double x = random.nextGaussian();
            return TrainerHarness.createRecord(
                    "x", x, "y", (i < driftIndex ? 2 : -2) * x + 0.5 * random.nextGaussian());
        });
    }

    @ParameterizedTest
    @CsvSource({"simplex=true no-intercept=true, 1", "l1-radius=1, 1", "radius=1, 2"})
    void mergedModelStaysFeasibleWithDisjointFeatures(String constraintOptions, int normOrder) {
        List<String> records = TrainerHarness.createRecords(
                12_000,
                i -> TrainerHarness.createRecord("machine", "m" + i % HeterogeneousDataset.MACHINE_COUNT, "y", 3));
        InMemoryMergeHarness harness = new InMemoryMergeHarness(constraintOptions, records, 4);
        for (int round = 1; round <= 4; round++) {
            harness.runRound(round, PartitionProcessor.CommitTrigger.INTERVAL, ALL_PARTITIONS);

            double[] weights = harness.getModel().layers().getFirst().toArray();
            assertThat(Arrays.stream(weights)
                            .map(it -> Math.pow(Math.abs(it), normOrder))
                            .sum())
                    .isBetween(0.9, 1 + 1e-9);
        }
    }

    /** Returns the mean predicted probability of the first machine's class on that machine's records. */
    private static double computeFirstClassProbability(InMemoryMergeHarness harness) {
        List<double[]> predictions =
                harness.scoreRecords(HeterogeneousDataset.DISJOINT_CLASSES.generateRecords(3000, -1));
        int classIndex = harness.getModel().classes().indexOf("class0");
        return IntStream.range(0, predictions.size())
                .filter(i -> i % HeterogeneousDataset.MACHINE_COUNT == 0)
                .mapToDouble(i -> predictions.get(i)[classIndex])
                .average()
                .orElseThrow();
    }
}

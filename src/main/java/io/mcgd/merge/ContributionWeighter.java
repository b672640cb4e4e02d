package io.mcgd.merge;

import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.stream.LongStream;

/**
 * Weights a partition's model by that partition's fraction of all samples since its previous model. An idle partition
 * therefore does not slow the others, and a slow or late one does not get full weight. After a long absence, the window
 * halves with each model.
 */
final class ContributionWeighter implements Checkpointed {
    /**
     * For each partition, the sample count of its last model. {@code totalSampleCounts} has the job's sample count at
     * that time, and {@code windowSizes} the denominator of that model's weight.
     */
    private long[] sampleCounts;

    private long[] totalSampleCounts;
    private long[] windowSizes;

    ContributionWeighter(int partitionCount) {
        sampleCounts = new long[partitionCount];
        totalSampleCounts = new long[partitionCount];
        windowSizes = new long[partitionCount];
    }

    /** Records a model that has been trained on {@code sampleCount} samples in total, and returns its weight. */
    double updateWeight(int partition, long sampleCount) {
        long newSampleCount = sampleCount - sampleCounts[partition];
        sampleCounts[partition] = sampleCount;
        long totalSampleCount = getTotalSampleCount();
        windowSizes[partition] = Math.max(totalSampleCount - totalSampleCounts[partition], windowSizes[partition] / 2);
        totalSampleCounts[partition] = totalSampleCount;
        return (double) newSampleCount / (double) Math.max(1, windowSizes[partition]);
    }

    long getTotalSampleCount() {
        return LongStream.of(sampleCounts).sum();
    }

    @Override
    public void serialize(StateSerializer serializer) {
        sampleCounts = serializer.readOrWrite(sampleCounts);
        totalSampleCounts = serializer.readOrWrite(totalSampleCounts);
        windowSizes = serializer.readOrWrite(windowSizes);
    }
}

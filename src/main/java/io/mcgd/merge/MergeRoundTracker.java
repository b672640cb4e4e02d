package io.mcgd.merge;

import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Groups the samples that a {@link MergeCorrector} receives into rounds, using the number of samples that each
 * partition contributes. A round ends only when its partition mix matches that of the previous round and the pending
 * samples match its own, so an outage or a burst stays within one round.
 */
final class MergeRoundTracker implements Checkpointed {
    /** Maximum fraction of samples that may come from other partitions than in the expected mix. */
    private static final double MAX_MIX_DISTANCE = 0.1;

    /**
     * Number of extensions after which a round's partition mix is accepted as permanent. With default settings this
     * takes longer than a partition failover.
     */
    private static final int MAX_ROUND_EXTENSIONS = 30;

    private final long[] pendingCounts;
    private long[] roundCounts;
    private long[] referenceCounts;
    private int extensionCount = MAX_ROUND_EXTENSIONS;

    MergeRoundTracker(int partitionCount) {
        pendingCounts = new long[partitionCount];
        roundCounts = new long[partitionCount];
        referenceCounts = new long[partitionCount];
    }

    void addPendingSamples(int partition, long sampleCount) {
        pendingCounts[partition] += sampleCount;
    }

    boolean hasPendingSamples(int partition) {
        return pendingCounts[partition] > 0;
    }

    /** Adds the pending samples to the current round or to a new one, and returns true if a new round was started. */
    boolean assignPendingSamplesToRound() {
        boolean startsNewRound = extensionCount == MAX_ROUND_EXTENSIONS
                || (matchesPartitionMix(roundCounts, referenceCounts)
                        && matchesPartitionMix(pendingCounts, roundCounts));
        if (startsNewRound) {
            referenceCounts = LongStream.of(roundCounts).sum() > 0 ? roundCounts : referenceCounts;
            roundCounts = new long[pendingCounts.length];
        }
        extensionCount = startsNewRound ? 0 : extensionCount + 1;
        Arrays.setAll(roundCounts, partition -> roundCounts[partition] + pendingCounts[partition]);
        Arrays.fill(pendingCounts, 0);
        return startsNewRound;
    }

    /** Discards the current round, so that the next pending samples start a new one. */
    void discardRound() {
        Arrays.fill(roundCounts, 0);
        extensionCount = MAX_ROUND_EXTENSIONS;
    }

    private static boolean matchesPartitionMix(long[] counts, long[] expectedCounts) {
        double totalCount = Math.max(1, LongStream.of(counts).sum());
        double expectedTotalCount = Math.max(1, LongStream.of(expectedCounts).sum());
        double missingFraction = IntStream.range(0, counts.length)
                .mapToDouble(partition ->
                        Math.max(0, expectedCounts[partition] / expectedTotalCount - counts[partition] / totalCount))
                .sum();
        return missingFraction <= MAX_MIX_DISTANCE;
    }

    /**
     * Serializes only {@code referenceCounts}. A restored instance starts a new round, because the samples of the
     * current round are not stored.
     */
    @Override
    public void serialize(StateSerializer serializer) {
        referenceCounts = serializer.readOrWrite(referenceCounts);
    }
}

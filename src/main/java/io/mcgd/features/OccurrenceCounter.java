package io.mcgd.features;

import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Counts the separate samples that had each feature or class, up to {@link #MIN_PUBLIC_COUNT}. Until then its name is
 * <em>private</em>: it is trained on, but not published.
 */
public final class OccurrenceCounter implements Checkpointed {
    public static final int MIN_PUBLIC_COUNT = 3;

    /** The only memory that is read for a public index, and small enough to stay in the first-level cache. */
    private final BitSet publicIndices = new BitSet();

    /**
     * By index: the number of the last sample that had it, above a byte for its count, so that both take one cache miss.
     * The sample number is not stored, because no checkpoint is taken within a sample.
     */
    private long[] entries = new long[0];

    private long sampleNumber = 1;
    /** The indices from 1 to this are known to be public, so that a dense sample costs nothing. Not stored. */
    private int publicLeadingCount;

    public void beginSample() {
        sampleNumber++;
    }

    /** Records that the current sample has {@code index}. */
    public void recordOccurrence(int index) {
        if (!publicIndices.get(index)) {
            recordPrivateOccurrence(index);
        }
    }

    private void recordPrivateOccurrence(int index) {
        if (index >= entries.length) {
            entries = Arrays.copyOf(entries, index + index / 2 + 1);
        }
        if (entries[index] >>> Byte.SIZE != sampleNumber) {
            int count = (byte) entries[index] + 1;
            entries[index] = sampleNumber << Byte.SIZE | count;
            if (count == MIN_PUBLIC_COUNT) {
                publicIndices.set(index);
            }
        }
    }

    /** Records that the current sample has every index from 1 to {@code count}. */
    void recordLeadingOccurrences(int count) {
        for (int index = publicLeadingCount + 1; index <= count; index++) {
            recordOccurrence(index);
            if (index == publicLeadingCount + 1 && publicIndices.get(index)) {
                publicLeadingCount++;
            }
        }
    }

    public boolean isPublic(int index) {
        return publicIndices.get(index);
    }

    /** Makes the indices in [{@code from}, {@code to}) public, whatever their counts. */
    public void markPublic(int from, int to) {
        publicIndices.set(from, to);
    }

    @Override
    public void serialize(StateSerializer serializer) {
        byte[] counts = new byte[entries.length];
        for (int index = 0; index < counts.length; index++) {
            counts[index] = (byte) entries[index];
        }
        byte[] storedCounts = serializer.readOrWrite(counts);
        long[] publicWords = serializer.readOrWrite(publicIndices.toLongArray());
        if (serializer.isLoading()) {
            publicIndices.or(BitSet.valueOf(publicWords));
            entries = new long[storedCounts.length];
            Arrays.setAll(entries, index -> storedCounts[index]);
        }
    }
}

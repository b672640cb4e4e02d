package io.mcgd.math;

import java.util.Arrays;

/**
 * A reusable vector of (index, value) entries. The first {@link #denseSize} entries have the indices 0, 1, 2 and so on;
 * the remaining entries are in any order and may repeat an index.
 */
public final class SparseVector {
    public int[] indices = new int[16];
    public double[] values = new double[16];
    public int denseSize;
    public int size;

    private int identityIndexCount;

    public static SparseVector of(double... values) {
        SparseVector vector = new SparseVector();
        vector.reset(values.length);
        System.arraycopy(values, 0, vector.values, 0, values.length);
        return vector;
    }

    /** Resets the vector to a dense prefix of {@code denseLength} entries, whose values the caller must set. */
    public void reset(int denseLength) {
        ensureCapacity(denseLength);
        for (int i = identityIndexCount; i < denseLength; i++) {
            indices[i] = i;
        }
        identityIndexCount = denseSize = size = denseLength;
    }

    public void add(int index, double value) {
        ensureCapacity(size + 1);
        indices[size] = index;
        values[size++] = value;
    }

    /** Appends an entry with the value 1 for each of the first {@code count} of {@code newIndices}. */
    public void addOnes(int[] newIndices, int count) {
        ensureCapacity(size + count);
        System.arraycopy(newIndices, 0, indices, size, count);
        Arrays.fill(values, size, size + count, 1);
        size += count;
    }

    /** Copies the indices of {@code other}; the caller must set the values. */
    public void copyIndicesFrom(SparseVector other) {
        copyIndicesFrom(other, other.denseSize);
    }

    private void copyIndicesFrom(SparseVector other, int denseLength) {
        reset(denseLength);
        ensureCapacity(other.size);
        System.arraycopy(other.indices, denseSize, indices, denseSize, other.size - denseSize);
        size = other.size;
    }

    /**
     * Appends each entry after the dense prefix to {@code lower} if its index is below {@code indexLimit}, else to
     * {@code upper}.
     */
    public void partitionSparseEntries(int indexLimit, SparseVector lower, SparseVector upper) {
        lower.ensureCapacity(lower.size + size - denseSize + 1);
        upper.ensureCapacity(upper.size + size - denseSize + 1);
        int lowerSize = lower.size;
        int upperSize = upper.size;
        // Write each entry to both vectors and increment only one size, because a branch would often be mispredicted.
        for (int k = denseSize; k < size; k++) {
            int index = indices[k];
            lower.indices[lowerSize] = upper.indices[upperSize] = index;
            lower.values[lowerSize] = upper.values[upperSize] = values[k];
            int isBelow = (index - indexLimit) >>> 31;
            lowerSize += isBelow;
            upperSize += 1 - isBelow;
        }
        lower.size = lowerSize;
        upper.size = upperSize;
    }

    public void copyFrom(SparseVector other) {
        copyFrom(other, other.denseSize);
    }

    /** Copies {@code other}, treating only its first {@code denseLength} entries as dense. */
    void copyFrom(SparseVector other, int denseLength) {
        copyIndicesFrom(other, denseLength);
        System.arraycopy(other.values, 0, values, 0, size);
    }

    private void ensureCapacity(int capacity) {
        if (capacity > values.length) {
            indices = Arrays.copyOf(indices, 2 * capacity);
            values = Arrays.copyOf(values, 2 * capacity);
        }
    }
}

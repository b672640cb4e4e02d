package io.mcgd.math;

import io.mcgd.state.StateSerializer;
import java.util.Arrays;

/**
 * A copy-on-write view of a matrix as of the last {@link #freeze}. A row is copied on first access, so an untouched row
 * costs nothing. The owner must call {@link #copyRowIfAbsent} before it modifies a row.
 */
public final class CopyOnWriteMatrix {
    /** Supplies the frozen values of a row. It is called before the first modification of that row. */
    public interface RowSource {
        void copyRow(int row, WeightStore destination, int destinationRow);

        static RowSource of(WeightStore matrix) {
            return (row, destination, destinationRow) -> destination.copyRowFrom(destinationRow, matrix, row, 0);
        }
    }

    private final RowSource source;
    private final WeightStore copies;
    private final SparseVector view = new SparseVector();

    /** For each row, the index of its copy plus 1; 0 if the row has no copy. */
    private int[] copyIndexByRow = new int[0];

    private int[] rowByCopyIndex = new int[0];
    private int[] uncopiedEntries = new int[0];
    private int frozenRowCount;
    private int leadingRowCount;

    /**
     * Creates an empty view.
     *
     * @param copies an empty matrix that will hold the copied rows
     */
    public CopyOnWriteMatrix(WeightStore copies, RowSource source) {
        this.source = source;
        this.copies = copies;
    }

    /**
     * Discards all copies and freezes the current contents. Rows that are added later read as zeros.
     *
     * @param eagerRowCount the number of leading rows to copy immediately, so that they are contiguous for a dense
     *     input
     */
    public void freeze(int rowCount, int eagerRowCount) {
        for (int copyIndex = 0; copyIndex < copies.getRowCount(); copyIndex++) {
            copyIndexByRow[rowByCopyIndex[copyIndex]] = 0;
        }
        copies.resize(0);
        frozenRowCount = rowCount;
        leadingRowCount = Math.min(eagerRowCount, rowCount);
        for (int row = 0; row < leadingRowCount; row++) {
            copyRowIfAbsent(row);
        }
    }

    /** Copies {@code row} unless it already has a copy, and returns the index of the copy. */
    public int copyRowIfAbsent(int row) {
        return isCopied(row) ? copyIndexByRow[row] - 1 : appendCopy(row);
    }

    public boolean isCopied(int row) {
        return getCopyIndex(row) >= 0;
    }

    /** Returns the index of the copy of {@code row}, or -1 if it has none. */
    public int getCopyIndex(int row) {
        return row < copyIndexByRow.length ? copyIndexByRow[row] - 1 : -1;
    }

    public boolean isEmpty() {
        return copies.getRowCount() == 0;
    }

    private int appendCopy(int row) {
        int copyIndex = copies.getRowCount();
        copies.resize(copyIndex + 1);
        if (row < frozenRowCount) {
            source.copyRow(row, copies, copyIndex);
        }
        if (row >= copyIndexByRow.length) {
            copyIndexByRow = Arrays.copyOf(copyIndexByRow, 2 * row + 1);
        }
        if (copyIndex == rowByCopyIndex.length) {
            rowByCopyIndex = Arrays.copyOf(rowByCopyIndex, 2 * copyIndex + 1);
        }
        rowByCopyIndex[copyIndex] = row;
        copyIndexByRow[row] = copyIndex + 1;
        return copyIndex;
    }

    public void copyAllRows() {
        for (int row = 0; row < frozenRowCount; row++) {
            copyRowIfAbsent(row);
        }
    }

    public double get(int row, int column) {
        return copies.get(copyRowIfAbsent(row), column);
    }

    /** Like {@link WeightStore#multiply}, on the frozen values. Also copies every row that {@code x} indexes. */
    public void multiply(SparseVector x, double[] out) {
        if (x.denseSize == x.size && x.size <= leadingRowCount) {
            copies.multiply(x, out);
            return;
        }
        view.copyFrom(x, Math.min(x.denseSize, leadingRowCount));
        if (uncopiedEntries.length < x.size) {
            uncopiedEntries = new int[2 * x.size];
        }
        // Two passes, because a branch on whether a row has a copy would often be mispredicted.
        int uncopiedCount = 0;
        for (int k = view.denseSize; k < x.size; k++) {
            int copyIndex = getCopyIndex(x.indices[k]);
            view.indices[k] = copyIndex;
            uncopiedEntries[uncopiedCount] = k;
            uncopiedCount += copyIndex >>> 31;
        }
        for (int i = 0; i < uncopiedCount; i++) {
            view.indices[uncopiedEntries[i]] = copyRowIfAbsent(x.indices[uncopiedEntries[i]]);
        }
        copies.multiply(view, out);
    }

    /** See {@link WeightStore#appendColumnPerGroup}. */
    public void appendColumnPerGroup(int groupCount) {
        copies.appendColumnPerGroup(groupCount);
    }

    public void serialize(StateSerializer serializer) {
        copies.serialize(serializer);
        frozenRowCount = serializer.readOrWrite(frozenRowCount);
        leadingRowCount = serializer.readOrWrite(leadingRowCount);
        rowByCopyIndex = serializer.readOrWrite(Arrays.copyOf(rowByCopyIndex, copies.getRowCount()));
        if (serializer.isLoading()) {
            copyIndexByRow = new int[Arrays.stream(rowByCopyIndex).max().orElse(0) + 1];
            for (int copyIndex = 0; copyIndex < rowByCopyIndex.length; copyIndex++) {
                copyIndexByRow[rowByCopyIndex[copyIndex]] = copyIndex + 1;
            }
        }
    }
}

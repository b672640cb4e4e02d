package io.mcgd.decode;

import java.util.List;

/** Reads a file of rows below a header. Its own methods must be called before any row is read. */
public interface TableReader extends RecordFileReader {
    /** Replaces the names that {@link #getColumns} returns. */
    void renameColumns(List<String> columns);

    /** Reads a last row of totals like any other row. By default it is skipped. */
    void includeTotalsRow();
}

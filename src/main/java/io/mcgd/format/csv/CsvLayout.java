package io.mcgd.format.csv;

import io.mcgd.decode.DecimalSeparator;
import java.util.List;

/**
 * The dialect and columns of one CSV file.
 *
 * @param columns the names of the columns that contain fields
 * @param leadingCellCount the number of cells before those columns: 1 for row names or an index, otherwise 0
 */
record CsvLayout(char delimiter, DecimalSeparator decimalSeparator, int leadingCellCount, List<String> columns) {
    /** Returns the number of cells in a row. */
    int getCellCount() {
        return leadingCellCount + columns.size();
    }
}

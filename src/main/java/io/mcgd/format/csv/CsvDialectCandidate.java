package io.mcgd.format.csv;

import io.mcgd.decode.TextChunk;
import io.mcgd.decode.TextChunker;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The first rows of a CSV file as split by one candidate delimiter, with the header row that this implies. */
final class CsvDialectCandidate {
    record Row(long lineNumber, List<String> cells) {
        long countNonEmptyCells() {
            return cells.stream().filter(cell -> !cell.isEmpty()).count();
        }

        boolean hasNumber() {
            return cells.stream().anyMatch(CsvDialectCandidate::isNumber);
        }

        /** Returns the number of cells, excluding trailing empty cells. */
        int getUsedWidth() {
            int width = cells.size();
            while (width > 0 && cells.get(width - 1).isEmpty()) {
                width--;
            }
            return width;
        }
    }

    static final int MAX_ROWS = 200;
    static final String COMMENT_PREFIX = "# ";

    private static final int MAX_TITLE_ROWS = 30;
    private static final Pattern NUMBER = Pattern.compile("[+-]?[.,]?\\d[\\d.,]*(?:[eE][+-]?\\d+)?");

    final char delimiter;
    private final List<Row> rows = new ArrayList<>();
    private final int width;
    private final int headerIndex;

    CsvDialectCandidate(TextChunker chunker, char delimiter, long firstLineNumber) {
        this.delimiter = delimiter;
        TextChunk preview = chunker.preview(new CsvSplitter(delimiter, CsvSplitter.UNKNOWN_CELL_COUNT));
        for (int i = 0; i < Math.min(preview.size(), MAX_ROWS); i++) {
            byte[] row = preview.getRecord(i);
            List<String> cells = CsvRowTokenizer.parseQuotedCells(delimiter, row, 0, row.length);
            if (preview.getLineNumber(i) >= firstLineNumber) {
                rows.add(new Row(
                        preview.getLineNumber(i),
                        cells.stream().map(String::strip).toList()));
            }
        }
        width = findModalWidth();
        headerIndex = IntStream.range(0, Math.min(rows.size(), MAX_TITLE_ROWS))
                .filter(this::mayBeHeader)
                .findFirst()
                .orElse(rows.size());
    }

    static boolean isNumber(String cell) {
        return NUMBER.matcher(cell).matches();
    }

    /**
     * Returns the most frequent cell count. Ties go to the earliest, unless that is the width of a title or of a header
     * that omits the row-name column.
     */
    private int findModalWidth() {
        Map<Integer, Integer> counts = new LinkedHashMap<>();
        rows.forEach(row -> counts.merge(row.cells.size(), 1, Integer::sum));
        int bestWidth = 0;
        int bestCount = 0;
        for (Map.Entry<Integer, Integer> entry : counts.entrySet()) {
            if (entry.getValue() > bestCount
                    || (entry.getValue() == bestCount && (bestWidth <= 1 || entry.getKey() == bestWidth + 1))) {
                bestWidth = entry.getKey();
                bestCount = entry.getValue();
            }
        }
        return bestWidth;
    }

    private boolean mayBeHeader(int index) {
        Row row = rows.get(index);
        List<Row> followingRows = rows.subList(index + 1, rows.size());
        int maxUsedWidth = followingRows.stream()
                .filter(other -> other.cells.size() == width)
                .mapToInt(Row::getUsedWidth)
                .max()
                .orElse(row.getUsedWidth());
        if (2 * row.countNonEmptyCells() <= maxUsedWidth) {
            return false;
        }
        // NumPy writes the header as a comment, directly above the data.
        if (row.cells.getFirst().startsWith(COMMENT_PREFIX)
                && (followingRows.isEmpty()
                        || !followingRows.getFirst().hasNumber()
                        || followingRows.getFirst().cells.getFirst().startsWith(COMMENT_PREFIX))) {
            return false;
        }
        // A header may omit the name of the row-name column. A title may also be one cell short, but the real header
        // follows it.
        boolean headerFollows = followingRows.size() > 1
                && followingRows.getFirst().getUsedWidth() > row.getUsedWidth()
                && !followingRows.getFirst().hasNumber()
                && followingRows.get(1).hasNumber();
        return !headerFollows && (row.cells.size() >= width - 1 || row.getUsedWidth() >= maxUsedWidth);
    }

    boolean hasHeader() {
        return headerIndex < rows.size();
    }

    Row getHeader() {
        return rows.get(headerIndex);
    }

    List<Row> getDataRows() {
        return rows.subList(Math.min(headerIndex + 1, rows.size()), rows.size());
    }

    /**
     * Returns whether the data rows have one more cell than the header and distinct first cells, as R writes row names.
     */
    boolean hasRowNames() {
        List<Row> fullRows =
                getDataRows().stream().filter(row -> row.cells.size() == width).toList();
        return getHeader().cells.size() == width - 1
                && fullRows.stream().anyMatch(row -> row.getUsedWidth() == width)
                && fullRows.stream().map(row -> row.cells.getFirst()).distinct().count() == fullRows.size();
    }

    /** Scores the delimiter by the number of rows, starting at the header, that it splits into the modal cell count. */
    long computeScore() {
        if (!hasHeader() || width < 2 || isDecimalCommaColumn()) {
            return 0;
        }
        return 1
                + getDataRows().stream()
                        .filter(row -> row.cells.size() == width)
                        .count();
    }

    /** Returns the number of rows, header or not, that have the modal cell count and several non-empty cells. */
    long countDelimitedRows() {
        return rows.stream()
                .filter(row -> row.cells.size() == width && row.countNonEmptyCells() > 1)
                .count();
    }

    /** A single name above rows such as 1,5 is one column of decimal-comma numbers, not a title above two columns. */
    private boolean isDecimalCommaColumn() {
        return delimiter == ','
                && width == 2
                && headerIndex == 1
                && getHeader().cells.stream().allMatch(CsvDialectCandidate::isNumber);
    }
}

package io.mcgd.format.csv;

import io.mcgd.decode.ByteScanner;
import io.mcgd.decode.PastedText;
import io.mcgd.decode.RecordSplitter;

/** Splits CSV rows at line breaks outside quotes. An unmatched quote invalidates only its own line. */
final class CsvSplitter implements RecordSplitter {
    /** The cell count to use before the header has been detected. */
    static final int UNKNOWN_CELL_COUNT = 0;

    private static final int MAX_LINES_PER_CELL = 200;
    private static final int UNMATCHED_QUOTE = -1;

    private final char delimiter;
    private final int expectedCellCount;
    private boolean hasQuotedCell;

    CsvSplitter(char delimiter, int expectedCellCount) {
        this.delimiter = delimiter;
        this.expectedCellCount = expectedCellCount;
    }

    @Override
    public int findRecordEnd(byte[] bytes, int from, int to, boolean isEndOfInput) {
        hasQuotedCell = false;
        int index = from;
        while (true) {
            index = ByteScanner.find(bytes, index, to, '\n', '\r', '"');
            if (index >= to || bytes[index] != '"') {
                return index;
            }
            if (index == from || bytes[index - 1] == delimiter) {
                hasQuotedCell = true;
                int closingIndex = findClosingQuote(bytes, from, index, to);
                if (closingIndex == UNMATCHED_QUOTE || (closingIndex == to && isEndOfInput)) {
                    return RecordSplitter.findLineEnd(bytes, index, to);
                }
                index = closingIndex;
            }
            index = Math.min(index + 1, to);
        }
    }

    private int findClosingQuote(byte[] bytes, int rowStart, int openingIndex, int to) {
        int lineStart = rowStart;
        int lineCount = 0;
        int completeRowCount = 0;
        for (int index = openingIndex + 1;
                (index = ByteScanner.find(bytes, index, to, '\n', '\r', '"')) < to;
                index++) {
            if (bytes[index] != '"') {
                boolean endsLine = bytes[index] == '\r' || bytes[index - 1] != '\r';
                completeRowCount += endsLine && countCells(bytes, lineStart, index) == expectedCellCount ? 1 : 0;
                lineCount += endsLine ? 1 : 0;
                lineStart = index + 1;
                // Two lines that each have the header's cell count are separate rows, not the text of one cell.
                if (lineCount > MAX_LINES_PER_CELL || (lineCount == 2 && completeRowCount == 2)) {
                    return UNMATCHED_QUOTE;
                }
            } else if (index + 1 < to && bytes[index + 1] == '"') {
                index++;
            } else {
                return index + 1 == to || bytes[index + 1] == delimiter || ByteScanner.isWhitespace(bytes[index + 1])
                        ? index
                        : UNMATCHED_QUOTE;
            }
        }
        return to;
    }

    private int countCells(byte[] bytes, int from, int to) {
        int cellCount = 1;
        for (int index = from; (index = ByteScanner.find(bytes, index, to, delimiter)) < to; index++) {
            cellCount++;
        }
        return cellCount;
    }

    /** Spreadsheets save an empty row as its delimiters. */
    @Override
    public boolean isIgnorable(byte[] bytes, int from, int to) {
        if (PastedText.isCodeFence(bytes, from, to)) {
            return true;
        }
        while (from < to && (bytes[from] == delimiter || ByteScanner.isWhitespace(bytes[from]))) {
            from++;
        }
        return from == to;
    }

    @Override
    public boolean maySpanLines() {
        return hasQuotedCell;
    }
}

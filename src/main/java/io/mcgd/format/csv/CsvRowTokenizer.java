package io.mcgd.format.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import io.mcgd.data.CacheLinePadded;
import io.mcgd.decode.ByteScanner;
import io.mcgd.decode.DecimalParser;
import io.mcgd.decode.DecimalSeparator;
import io.mcgd.decode.InvalidRecordException;
import io.mcgd.decode.SampleBuilder;
import java.io.IOException;
import java.util.List;

/** Splits a CSV row into cells and normalizes locale-specific numbers to plain decimal notation. */
final class CsvRowTokenizer extends CacheLinePadded {
    /** Receives a row's cells in order. */
    interface CellHandler {
        void onText(int column, byte[] bytes, int from, int to);

        /**
         * Returns how many consecutive cells, starting at {@code column}, may be passed to {@link #onNumbers} if they
         * are decimals.
         */
        default int getNumericRunLength(int column) {
            return 0;
        }

        /** Receives consecutive numeric cells. No magnitude exceeds {@link SampleBuilder#MAX_MAGNITUDE}. */
        default void onNumbers(int column, double[] values, int count) {}
    }

    private final CsvLayout layout;
    private final CellHandler handler;
    private final char delimiter;
    private final int cellCount;
    private final double[] numbers;
    private int nextCellIndex;

    CsvRowTokenizer(CsvLayout layout, CellHandler handler) {
        this.layout = layout;
        this.handler = handler;
        delimiter = layout.delimiter();
        cellCount = layout.getCellCount();
        numbers = new double[cellCount];
    }

    /**
     * Returns the unquoted cells, decoded as Latin-1 to preserve every byte, or an empty list if the quoting is
     * invalid.
     */
    static List<String> parseQuotedCells(char delimiter, byte[] bytes, int from, int to) {
        try (CsvReader<CsvRecord> reader = CsvReader.builder()
                .fieldSeparator(delimiter)
                .ofCsvRecord(new String(bytes, from, to - from, ISO_8859_1) + delimiter)) {
            // The appended delimiter starts an empty cell, unless a quote is unclosed.
            List<String> cells = reader.iterator().next().getFields();
            int lastIndex = cells.size() - 1;
            return cells.get(lastIndex).isEmpty() ? cells.subList(0, lastIndex) : List.of();
        } catch (CsvParseException | IOException e) {
            return List.of();
        }
    }

    void splitRow(byte[] bytes, int from, int to) {
        nextCellIndex = 0;
        int offset = readNumbers(bytes, from, to);
        while (offset <= to) {
            offset = readNumbers(bytes, readText(bytes, offset, to), to);
        }
        if (nextCellIndex < cellCount) {
            throw InvalidRecordException.malformed(
                    "the row has " + nextCellIndex + " cells, but the header defines " + cellCount);
        }
    }

    /** Emits the consecutive decimal cells at {@code from}, and returns the offset of the next cell. */
    private int readNumbers(byte[] bytes, int from, int to) {
        int column = nextCellIndex - layout.leadingCellCount();
        int maxCount = column < 0 || nextCellIndex >= cellCount || layout.decimalSeparator() == DecimalSeparator.COMMA
                ? 0
                : handler.getNumericRunLength(column);
        int offset = from;
        int count = 0;
        for (; count < maxCount && offset < to; count++) {
            int end = DecimalParser.parseNext(bytes, offset, to, numbers, count);
            if (end == offset || (end < to && bytes[end] != delimiter)) {
                break;
            }

            if (Math.abs(numbers[count]) > SampleBuilder.MAX_MAGNITUDE) {
                break;
            }
            offset = end + 1;
        }
        if (count > 0) {
            handler.onNumbers(column, numbers, count);
            nextCellIndex += count;
        }
        return offset;
    }

    /**
     * Emits one cell or, if its quoting needs the full CSV parser, all remaining cells. Returns the offset of the next
     * cell.
     */
    private int readText(byte[] bytes, int from, int to) {
        int end = ByteScanner.find(bytes, from, to, delimiter, '"', '"');
        if (end == to || bytes[end] == delimiter) {
            emitCell(nextCellIndex++, bytes, from, end);
            return end + 1;
        }
        int closingQuote = ByteScanner.find(bytes, end + 1, to, '"');
        if (end == from && closingQuote < to && (closingQuote + 1 == to || bytes[closingQuote + 1] == delimiter)) {
            emitCell(nextCellIndex++, bytes, from + 1, closingQuote);
            return closingQuote + 2;
        }
        List<String> cells = parseQuotedCells(delimiter, bytes, from, to);
        if (cells.isEmpty()) {
            throw InvalidRecordException.malformed("a quote in the row is not closed, or text follows a closing quote");
        }
        for (String cell : cells) {
            emitCell(nextCellIndex++, cell.getBytes(ISO_8859_1), 0, cell.length());
        }
        return to + 1;
    }

    private void emitCell(int cellIndex, byte[] bytes, int from, int to) {
        int column = cellIndex - layout.leadingCellCount();
        if (cellIndex >= cellCount) {
            if (ByteScanner.trimStart(bytes, from, to) < to) {
                throw InvalidRecordException.malformed(
                        "the row has more cells than the " + cellCount + " that the header defines");
            }
        } else if (column >= 0) {
            if (needsNormalization(bytes, from, to)) {
                String text = new String(bytes, from, to - from, ISO_8859_1);
                byte[] normalized =
                        layout.decimalSeparator().normalizeNumber(text).getBytes(ISO_8859_1);
                handler.onText(column, normalized, 0, normalized.length);
            } else {
                handler.onText(column, bytes, from, to);
            }
        }
    }

    private boolean needsNormalization(byte[] bytes, int from, int to) {
        return DecimalSeparator.mayBeNumber(bytes, from, to)
                && (layout.decimalSeparator() == DecimalSeparator.COMMA
                        || DecimalParser.findNumberEnd(bytes, from, to) < to);
    }
}

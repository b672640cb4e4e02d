package io.mcgd.format.csv;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.mcgd.decode.ByteScanner;
import io.mcgd.decode.TextChunk;
import io.mcgd.decode.TextChunker;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drops a last row of totals from the chunks of a CSV file. Its first non-empty cell is a caption such as "Total", which
 * no earlier row starts with: a value that recurs is a category.
 */
final class TotalsRowFilter {
    private static final List<String> CAPTIONS =
            List.of("total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totale", "totaal");
    private static final byte[][] CAPTION_BYTES =
            CAPTIONS.stream().map(caption -> caption.getBytes(US_ASCII)).toArray(byte[][]::new);
    private static final Pattern EXACT_CAPTION =
            Pattern.compile("(?i)\\W*(" + String.join("|", CAPTIONS) + ")\\W*(\\(.*\\))?");
    private static final int HASH_MASK = (1 << 16) - 1;
    private static final int NO_CAPTION = -1;
    private static final Logger LOG = LoggerFactory.getLogger(TotalsRowFilter.class);

    private final TextChunker chunker;
    private final CsvSplitter splitter;
    private final char delimiter;
    private final String fileName;
    private final BitSet seenCaptionHashes = new BitSet();

    /** The newest row, while it would be the row of totals if the file ended after it. */
    private @Nullable TextChunk deferredRow;
    /** The chunk that was read to determine that {@link #deferredRow} is not the last row. */
    private @Nullable TextChunk nextChunk;
    /** The line number of the newest row if it starts with a caption but is read as a sample, otherwise 0. */
    private long ambiguousLineNumber;

    private boolean newestRowStartsWithDigit;

    TotalsRowFilter(TextChunker chunker, CsvSplitter splitter, char delimiter, String fileName) {
        this.chunker = chunker;
        this.splitter = splitter;
        this.delimiter = delimiter;
        this.fileName = fileName;
    }

    /** Returns the next non-empty chunk, or null at the end of the file. */
    @Nullable
    TextChunk readChunk() throws IOException {
        TextChunk chunk = nextChunk != null ? nextChunk : chunker.readChunk(splitter);
        TextChunk previousRow = deferredRow;
        nextChunk = null;
        deferredRow = null;
        if (chunk == null) {
            warnOfLastRow(previousRow);
            return null;
        }
        if (previousRow != null) {
            nextChunk = chunk;
            return previousRow;
        }
        deferTotalsRow(chunk);
        return chunk.size() > 0 ? chunk : readChunk();
    }

    private void warnOfLastRow(@Nullable TextChunk totalsRow) {
        if (totalsRow != null) {
            LOG.warn(
                    "{}, line {}, was skipped as a row of totals; if it is a sample, move it above another row.",
                    fileName,
                    totalsRow.getLineNumber(0));
        } else if (ambiguousLineNumber > 0) {
            LOG.warn(
                    "{}, line {}, was read as a sample; if it holds totals, remove it.", fileName, ambiguousLineNumber);
        }
    }

    private void deferTotalsRow(TextChunk chunk) {
        int hash = NO_CAPTION;
        boolean isNewCaption = false;
        boolean followsNumber = false;
        byte[] bytes = chunk.getBytes();
        for (int i = 0; i < chunk.size(); i++) {
            int start = findFirstCell(bytes, chunk.getStart(i), chunk.getEnd(i));
            followsNumber = newestRowStartsWithDigit;
            newestRowStartsWithDigit = bytes[start] >= '0' && bytes[start] <= '9';
            hash = newestRowStartsWithDigit ? NO_CAPTION : hashCaption(bytes, start, chunk.getEnd(i));
            if (hash != NO_CAPTION) {
                isNewCaption = !seenCaptionHashes.get(hash);
                seenCaptionHashes.set(hash);
            }
        }
        int lastIndex = chunk.size() - 1;
        ambiguousLineNumber = hash == NO_CAPTION ? 0 : chunk.getLineNumber(lastIndex);
        if (hash != NO_CAPTION && isNewCaption && (followsNumber || hasTotals(chunk.getRecord(lastIndex)))) {
            ambiguousLineNumber = 0;
            deferredRow = chunk.removeLast();
        }
    }

    /** In a column of text, further words may form a name such as "Total Energies", so they require an empty cell. */
    private boolean hasTotals(byte[] row) {
        List<String> cells = CsvRowTokenizer.parseQuotedCells(delimiter, row, 0, row.length);
        return cells.stream()
                .anyMatch(cell -> cell.isBlank() || EXACT_CAPTION.matcher(cell).matches());
    }

    /** Returns the start of the first non-empty cell's text, or the row's last byte if it has none. */
    private int findFirstCell(byte[] bytes, int from, int to) {
        int start = from;
        while (start < to - 1 && (bytes[start] == delimiter || bytes[start] == '"' || bytes[start] == ' ')) {
            start++;
        }
        return start;
    }

    /** Returns a hash of the cell at {@code start} if it starts with a caption, otherwise {@link #NO_CAPTION}. */
    private int hashCaption(byte[] bytes, int start, int to) {
        if (!startsWithCaption(bytes, start, to)) {
            return NO_CAPTION;
        }
        int hash = 0;
        for (int index = start, end = ByteScanner.find(bytes, start, to, delimiter, '"', '"'); index < end; index++) {
            hash = 31 * hash + bytes[index];
        }
        return hash & HASH_MASK;
    }

    private static boolean startsWithCaption(byte[] bytes, int from, int to) {
        for (byte[] caption : CAPTION_BYTES) {
            int end = from;
            while (end < to && end - from < caption.length && toLowerCase(bytes[end]) == caption[end - from]) {
                end++;
            }
            if (end - from == caption.length && (end == to || !isWordByte(bytes[end]))) {
                return true;
            }
        }
        return false;
    }

    private static int toLowerCase(byte letter) {
        return letter | 0x20;
    }

    private static boolean isWordByte(byte value) {
        return value < 0 || value == '_' || Character.isLetterOrDigit(value);
    }
}

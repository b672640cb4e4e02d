package io.mcgd.decode;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Splits a stream of UTF-8 text into chunks of complete records, and tracks their line numbers. */
public final class TextChunker {
    public static final int CHUNK_BYTES = 192 << 10;

    /** Bounds the batch size when the records are very short. */
    public static final int CHUNK_RECORDS = 4096;

    /** An oversized record is truncated to this length, which still exceeds the decoder's limit. */
    private static final int OVERSIZED_RECORD_BYTES = InputLimits.MAX_RECORD_BYTES + 1;

    private final InputStream in;
    private byte[] buffer = new byte[CHUNK_BYTES];
    private int start;
    private int limit;
    private long readByteCount;
    private boolean isEndOfInput;
    private long lineNumber = 1;
    private boolean afterCarriageReturn;
    private boolean inOversizedLine;

    public TextChunker(InputStream in) {
        this.in = in;
    }

    /** Creates a chunker over already buffered text, for {@link #preview}. It reads no input. */
    private TextChunker(byte[] text, int length, boolean isEndOfInput) {
        in = InputStream.nullInputStream();
        buffer = text;
        limit = length;
        this.isEndOfInput = isEndOfInput;
    }

    /**
     * Returns the first complete records in the buffer without consuming them. Must be called before {@link
     * #readChunk}.
     */
    public TextChunk preview(RecordSplitter splitter) {
        return new TextChunker(buffer, limit, isEndOfInput).splitChunk(splitter);
    }

    /** Previews at least {@code minLineCount} non-blank lines, as {@link #previewRecords} does. */
    public TextChunk previewLines(int minLineCount) throws IOException {
        return previewRecords(RecordSplitter.LINES, minLineCount);
    }

    /** Reads until {@code minRecordCount} records are buffered, the input ends, or the preview size limit is reached. */
    public TextChunk previewRecords(RecordSplitter splitter, int minRecordCount) throws IOException {
        while (preview(splitter).size() < minRecordCount && canExtendPreview()) {
            fillBuffer();
        }
        return preview(splitter);
    }

    /** Returns whether more input can be read into a preview. */
    public boolean canExtendPreview() {
        return !isEndOfInput && limit < OVERSIZED_RECORD_BYTES;
    }

    /** Returns the next chunk, or null at the end of the input. */
    public @Nullable TextChunk readChunk(RecordSplitter splitter) throws IOException {
        while (true) {
            TextChunk chunk = splitChunk(splitter);
            if (chunk.size() > 0) {
                return chunk;
            }
            if (isEndOfInput) {
                return null;
            }
            fillBuffer();
        }
    }

    /** Returns the fraction of the bytes read from the stream that have been consumed. */
    public double getFractionConsumed() {
        return 1 - (double) (limit - start) / Math.max(1, readByteCount);
    }

    /** Consumes the lines before {@code targetLineNumber}, which must already be buffered. */
    public void skipToLine(long targetLineNumber) {
        while (lineNumber < targetLineNumber && start < limit) {
            advanceTo(start + 1);
        }
    }

    /** Blocks until more bytes are available, and reads as many of them as fit in the buffer. */
    private void fillBuffer() throws IOException {
        if (limit == buffer.length) {
            // Allocate a new array, because existing chunks still reference the old one.
            int remainingBytes = limit - start;
            buffer = Arrays.copyOfRange(buffer, start, start + Math.max(CHUNK_BYTES, 2 * remainingBytes));
            start = 0;
            limit = remainingBytes;
        }
        do {
            int count = in.read(buffer, limit, buffer.length - limit);
            isEndOfInput = count < 0;
            limit += Math.max(count, 0);
            readByteCount += Math.max(count, 0);
        } while (!isEndOfInput && limit < buffer.length && in.available() > 0);
    }

    private TextChunk splitChunk(RecordSplitter splitter) {
        TextChunk chunk = new TextChunk(buffer);
        while (start < limit && chunk.size() < CHUNK_RECORDS) {
            if (inOversizedLine) {
                start = RecordSplitter.findLineEnd(buffer, start, limit);
                inOversizedLine = start == limit;
            } else if (buffer[start] == '\n' || buffer[start] == '\r') {
                advanceTo(start + 1);
            } else if (!consumeRecord(splitter, chunk)) {
                break;
            }
        }
        return chunk;
    }

    private boolean consumeRecord(RecordSplitter splitter, TextChunk chunk) {
        int end = splitter.findRecordEnd(buffer, start, limit, isEndOfInput);
        if (end == limit && !isEndOfInput) {
            if (end - start < OVERSIZED_RECORD_BYTES) {
                return false;
            }
            inOversizedLine = true;
        }
        if (!splitter.isIgnorable(buffer, start, end)) {
            chunk.add(start, Math.min(end, start + OVERSIZED_RECORD_BYTES), lineNumber);
        }
        if (splitter.maySpanLines()) {
            advanceTo(end);
        }
        start = end;
        afterCarriageReturn = false;
        return true;
    }

    /** Advances {@code start} to {@code end}, counting LF, CR and CRLF as one line break each. */
    private void advanceTo(int end) {
        while (start < end) {
            int lineEnd = RecordSplitter.findLineEnd(buffer, start, end);
            afterCarriageReturn &= lineEnd == start;
            if (lineEnd < end) {
                lineNumber += afterCarriageReturn && buffer[lineEnd] == '\n' ? 0 : 1;
                afterCarriageReturn = buffer[lineEnd] == '\r';
            }
            start = Math.min(lineEnd + 1, end);
        }
    }
}

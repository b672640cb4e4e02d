package io.mcgd.decode.json;

import static io.mcgd.base.InputException.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.decode.ByteScanner;
import io.mcgd.decode.InputLimits;
import io.mcgd.decode.PastedText;
import io.mcgd.decode.RecordSplitter;
import io.mcgd.decode.TextChunk;
import io.mcgd.decode.TextChunker;
import java.io.IOException;
import java.util.BitSet;
import java.util.regex.Pattern;

/** Finds the object boundaries in a JSON file that is one large array or is pretty-printed over many lines. */
final class JsonSplitter implements RecordSplitter {
    /** One record per line, ignoring comments. */
    private static final RecordSplitter JSON_LINES = new RecordSplitter() {
        @Override
        public int findRecordEnd(byte[] bytes, int from, int to, boolean isEndOfInput) {
            return RecordSplitter.findLineEnd(bytes, from, to);
        }

        @Override
        public boolean isIgnorable(byte[] bytes, int from, int to) {
            return bytes[from] != '{' && (isComment(bytes, from, to) || LINES.isIgnorable(bytes, from, to));
        }
    };

    /** A comma after an object or after an array's last element, or two objects on one line. */
    private static final Pattern SEPARATOR_OUTSIDE_VALUE = Pattern.compile("}\\s*,\\s*]?$|}\\s*\\{\\s*\"");

    private final String fileName;

    private JsonSplitter(String fileName) {
        this.fileName = fileName;
    }

    /** Returns a splitter of lines, unless the first line is not exactly one value or is a long array. */
    static RecordSplitter selectSplitter(TextChunker chunker, String fileName) throws IOException {
        TextChunk lines = chunker.previewRecords(JSON_LINES, 1);
        String firstLine = lines.size() == 0 ? "" : new String(lines.getRecord(0), UTF_8).strip();
        boolean needsSplitting;
        if (!firstLine.startsWith("[") && !firstLine.startsWith("{")) {
            needsSplitting = false;
        } else if (SEPARATOR_OUTSIDE_VALUE.matcher(firstLine).find()) {
            needsSplitting = true;
        } else if (firstLine.startsWith("[")) {
            needsSplitting = !firstLine.endsWith("]") || firstLine.length() > TextChunker.CHUNK_BYTES;
        } else if (firstLine.endsWith("}")) {
            needsSplitting = false;
        } else {
            // If the next line starts an object, the first record is malformed rather than multi-line.
            lines = chunker.previewRecords(JSON_LINES, 2);
            needsSplitting = lines.size() > 1 && lines.getRecord(1)[0] != '{';
        }
        return needsSplitting ? new JsonSplitter(fileName) : JSON_LINES;
    }

    /** Returns whether the range, after its indentation, starts with # or //, or is a Markdown code fence. */
    private static boolean isComment(byte[] bytes, int from, int to) {
        int start = ByteScanner.trimStart(bytes, from, to);
        return (start < to && bytes[start] == '#')
                || (start + 1 < to && bytes[start] == '/' && bytes[start + 1] == '/')
                || PastedText.isCodeFence(bytes, start, to);
    }

    @Override
    public int findRecordEnd(byte[] bytes, int from, int to, boolean isEndOfInput) {
        if (isSeparator(bytes[from])) {
            return from + 1;
        }
        int end = bytes[from] == '{'
                ? findObjectEnd(bytes, from, to)
                : isComment(bytes, from, to)
                        ? RecordSplitter.findLineEnd(bytes, from, to)
                        : ByteScanner.find(bytes, from + 1, to, '{', '\n', '\r');
        require(
                end - from <= InputLimits.MAX_RECORD_BYTES,
                "%s has a JSON value of more than %d bytes; write one object per line, or one array of objects.",
                fileName,
                InputLimits.MAX_RECORD_BYTES);
        return end;
    }

    /**
     * A malformed object ends at the next opening brace that cannot start a value, so that it does not consume later
     * records.
     */
    private static int findObjectEnd(byte[] bytes, int from, int to) {
        BitSet isArray = new BitSet();
        int depth = 0;
        byte previous = ':';
        for (int index = from; index < to; index++) {
            byte current = bytes[index];
            if (current == '"') {
                index = findStringEnd(bytes, index + 1, to);
            } else if (current == '{' && previous != ':' && !isArray.get(depth)) {
                return index;
            } else if (current == '{' || current == '[') {
                isArray.set(++depth, current == '[');
            } else if ((current == '}' || current == ']') && --depth == 0) {
                return index + 1;
            }
            previous = ByteScanner.isWhitespace(current) ? previous : current;
        }
        return to;
    }

    private static int findStringEnd(byte[] bytes, int from, int to) {
        int index = ByteScanner.find(bytes, from, to, '"', '\\', '\n');
        while (index < to && bytes[index] == '\\') {
            index = ByteScanner.find(bytes, Math.min(index + 2, to), to, '"', '\\', '\n');
        }
        return index;
    }

    @Override
    public boolean isIgnorable(byte[] bytes, int from, int to) {
        return isSeparator(bytes[from]) || isComment(bytes, from, to);
    }

    private static boolean isSeparator(byte value) {
        return value == '[' || value == ']' || value == ',' || ByteScanner.isWhitespace(value);
    }

    @Override
    public boolean maySpanLines() {
        return true;
    }
}

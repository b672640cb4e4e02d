package io.mcgd.decode;

/** Finds the record boundaries of a text format. */
public interface RecordSplitter {
    /** One record per line. */
    RecordSplitter LINES = (bytes, from, to, isEndOfInput) -> findLineEnd(bytes, from, to);

    /** One record per line, ignoring lines that start with #. */
    RecordSplitter LINES_AND_COMMENTS = new RecordSplitter() {
        @Override
        public int findRecordEnd(byte[] bytes, int from, int to, boolean isEndOfInput) {
            return findLineEnd(bytes, from, to);
        }

        @Override
        public boolean isIgnorable(byte[] bytes, int from, int to) {
            return bytes[from] == '#' || LINES.isIgnorable(bytes, from, to);
        }
    };

    /**
     * Returns the end of the record that starts at {@code from}, or {@code to} if the record may continue past the
     * range.
     *
     * @param isEndOfInput whether the range ends at the end of the input
     */
    int findRecordEnd(byte[] bytes, int from, int to, boolean isEndOfInput);

    /** Returns whether the range contains only separators, whitespace or comments rather than a record. */
    default boolean isIgnorable(byte[] bytes, int from, int to) {
        return ByteScanner.trimStart(bytes, from, to) == to;
    }

    /** Returns whether the most recently found record may contain line breaks. */
    default boolean maySpanLines() {
        return false;
    }

    static int findLineEnd(byte[] bytes, int from, int to) {
        return ByteScanner.find(bytes, from, to, '\n', '\r', '\r');
    }
}

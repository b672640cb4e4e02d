package io.mcgd.file;

import static io.mcgd.base.InputException.require;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.decode.FileContent;
import io.mcgd.decode.TextChunk;
import io.mcgd.decode.TextChunker;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.util.function.DoubleSupplier;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/** The content of an input stream, which is transcoded to UTF-8 if it is read as text. */
final class StreamContent implements FileContent {
    private static final Pattern UTF_16_TEXT = Pattern.compile("\\x00?([ -~]\\x00){2}");

    private static final int BUFFER_BYTES = 256 << 10;

    private final String name;
    private final InputStream in;
    private DoubleSupplier fractionConsumed = () -> 1;

    StreamContent(String name, InputStream in) {
        this.name = name;
        this.in = in;
    }

    @Override
    public String getName() {
        return name;
    }

    @Override
    public InputStream openBytes() {
        BufferedBytes bytes = new BufferedBytes(in);
        fractionConsumed = bytes::getFractionConsumed;
        return bytes;
    }

    /** Returns the fraction of the bytes read from the stream that are no longer waiting in a buffer. */
    double getFractionConsumed() {
        return fractionConsumed.getAsDouble();
    }

    @Override
    public TextChunker openText() throws IOException {
        TextChunker chunker = new TextChunker(transcodeToUtf8());
        fractionConsumed = chunker::getFractionConsumed;
        rejectBinaryFile(chunker.previewLines(1));
        return chunker;
    }

    private static final class BufferedBytes extends BufferedInputStream {
        private final BoundedInputStream source;

        BufferedBytes(InputStream in) {
            this(Uncheck.get(BoundedInputStream.builder().setInputStream(in)));
        }

        private BufferedBytes(BoundedInputStream source) {
            super(source, BUFFER_BYTES);
            this.source = source;
        }

        double getFractionConsumed() {
            return 1 - (double) (count - pos) / Math.max(1, source.getCount());
        }
    }

    private InputStream transcodeToUtf8() throws IOException {
        BOMInputStream text = TextFiles.skipByteOrderMark(in);
        if (!text.hasBOM() || text.hasBOM(ByteOrderMark.UTF_8)) {
            return text;
        }
        return ReaderInputStream.builder()
                .setReader(new InputStreamReader(text, Charset.forName(text.getBOMCharsetName())))
                .setCharset(UTF_8)
                .get();
    }

    /** Fails early on binary input, which would otherwise have every line rejected with a misleading cause. */
    private void rejectBinaryFile(TextChunk lines) {
        String firstLine = lines.size() == 0 ? "" : new String(lines.getRecord(0), ISO_8859_1);
        require(!firstLine.startsWith("\037\213"), "%s is gzipped; decompress it, or end its name with .gz.", name);
        require(!firstLine.startsWith("PK\3\4"), "%s is a zip archive or a workbook; save its data as CSV.", name);
        require(!firstLine.startsWith("Obj\1"), "%s is an Avro container file; set --format avro.", name);
        require(
                !UTF_16_TEXT.matcher(firstLine).lookingAt(),
                "%s is not UTF-8 text, perhaps UTF-16; save it as UTF-8.",
                name);
    }
}

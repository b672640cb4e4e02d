package io.mcgd.decode;

import io.mcgd.data.Decoder;
import io.mcgd.data.FieldMapping;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a text file without a header, whose records stand alone and are sent to a topic unchanged. */
public final class TextFileReader implements RecordFileReader {
    private final InputFormat format;
    private final TextChunker chunker;
    private final RecordSplitter splitter;

    public TextFileReader(InputFormat format, TextChunker chunker, RecordSplitter splitter) {
        this.format = format;
        this.chunker = chunker;
        this.splitter = splitter;
    }

    @Override
    public Supplier<Decoder> createDecoderSupplier(FieldMapping fieldMapping) {
        return format.createDecoders(fieldMapping);
    }

    @Override
    public @Nullable TextChunk readChunk() throws IOException {
        return chunker.readChunk(splitter);
    }

    @Override
    public List<byte[]> readRecords() throws IOException {
        TextChunk chunk = readChunk();
        return chunk == null ? List.of() : chunk.getRecords();
    }
}

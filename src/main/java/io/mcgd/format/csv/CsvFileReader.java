package io.mcgd.format.csv;

import io.mcgd.data.Decoder;
import io.mcgd.data.FieldMapping;
import io.mcgd.decode.TableReader;
import io.mcgd.decode.TextChunk;
import io.mcgd.decode.TextChunker;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a CSV file, in the dialect that its first rows indicate. */
final class CsvFileReader implements TableReader {
    private final TextChunker chunker;
    private final CsvSplitter splitter;
    private CsvLayout layout;
    private CsvToJson jsonConverter;
    private @Nullable TotalsRowFilter totalsRowFilter;

    CsvFileReader(TextChunker chunker, String fileName) throws IOException {
        this.chunker = chunker;
        layout = CsvDialectDetector.detectLayout(chunker, fileName);
        splitter = new CsvSplitter(layout.delimiter(), layout.getCellCount());
        jsonConverter = new CsvToJson(layout);
        totalsRowFilter = new TotalsRowFilter(chunker, splitter, layout.delimiter(), fileName);
    }

    @Override
    public void renameColumns(List<String> columns) {
        layout = new CsvLayout(layout.delimiter(), layout.decimalSeparator(), layout.leadingCellCount(), columns);
        jsonConverter = new CsvToJson(layout);
    }

    @Override
    public void includeTotalsRow() {
        totalsRowFilter = null;
    }

    @Override
    public Supplier<Decoder> createDecoderSupplier(FieldMapping fieldMapping) {
        return () -> new CsvDecoder(layout, fieldMapping);
    }

    @Override
    public @Nullable TextChunk readChunk() throws IOException {
        return totalsRowFilter != null ? totalsRowFilter.readChunk() : chunker.readChunk(splitter);
    }

    @Override
    public List<byte[]> readRecords() throws IOException {
        TextChunk chunk = readChunk();
        return chunk == null
                ? List.of()
                : chunk.getRecords().stream().map(jsonConverter::convert).toList();
    }

    @Override
    public List<String> getColumns() {
        return layout.columns();
    }
}

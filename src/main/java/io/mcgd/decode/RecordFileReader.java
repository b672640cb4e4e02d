package io.mcgd.decode;

import io.mcgd.data.Chunk;
import io.mcgd.data.Decoder;
import io.mcgd.data.FieldMapping;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the records of an open file in one format. */
public interface RecordFileReader {
    /** Returns a supplier of decoders, one for each thread, for this file's chunks. */
    Supplier<Decoder> createDecoderSupplier(FieldMapping fieldMapping);

    /** Returns the next chunk, or null at the end of the file. */
    @Nullable
    Chunk readChunk() throws IOException;

    /** Returns the next records, encoded in {@link InputFormat#getTopicFormat}, or an empty list at the end of the file. */
    List<byte[]> readRecords() throws IOException;

    /** Returns the column names in the header, or an empty list if the format has no header. */
    default List<String> getColumns() {
        return List.of();
    }
}

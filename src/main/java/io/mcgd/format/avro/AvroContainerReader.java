package io.mcgd.format.avro;

import static io.mcgd.base.InputException.require;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.mcgd.base.InputException;
import io.mcgd.base.WireNamed;
import io.mcgd.data.Chunk;
import io.mcgd.data.Decoder;
import io.mcgd.data.FieldMapping;
import io.mcgd.decode.InputLimits;
import io.mcgd.decode.RecordFileReader;
import io.mcgd.decode.TextChunker;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** Reads an Avro container file. Unlike Avro's own reader, it validates every size before allocating memory for it. */
final class AvroContainerReader implements RecordFileReader {

    private static final int CHUNK_BYTES = 128 << 10;

    /** Bounds memory use: a block is decoded as a unit, and several blocks are in flight at once. */
    private static final int MAX_BLOCK_BYTES = 16 << 20;

    private static final int MAX_BLOCK_RECORDS = 250_000;

    private final String fileName;
    private final InputStream in;
    private final BinaryDecoder containerDecoder;
    private final byte[] syncMarker;
    private final AvroCodec codec;
    private final Schema schema;
    private final AvroToJson jsonConverter;
    private long recordCount;

    AvroContainerReader(InputStream raw, String fileName) throws IOException {
        this.fileName = fileName;
        in = raw.markSupported() ? raw : new BufferedInputStream(raw);
        byte[] magic = in.readNBytes(DataFileConstants.MAGIC.length);
        require(Arrays.equals(magic, DataFileConstants.MAGIC), "%s is not an Avro container file.", fileName);
        containerDecoder = DecoderFactory.get().directBinaryDecoder(in, null);
        try {
            Map<String, String> header = readHeader();
            syncMarker = readBytes(DataFileConstants.SYNC_SIZE);
            codec = findCodec(header.getOrDefault(DataFileConstants.CODEC, DataFileConstants.NULL_CODEC));
            String schemaText = header.getOrDefault(DataFileConstants.SCHEMA, "");
            require(!schemaText.isEmpty(), "%s has no schema in its header.", fileName);
            schema = AvroSchemaParser.parseSchema(schemaText, List.of());
            jsonConverter = new AvroToJson(schema);
        } catch (AvroRuntimeException | UnsupportedOperationException e) {
            throw createCorruptDataException(e);
        }
    }

    private Map<String, String> readHeader() throws IOException {
        Map<String, String> header = new HashMap<>();
        long remainingBytes = InputLimits.MAX_RECORD_BYTES;
        for (long remainingCount = containerDecoder.readMapStart();
                remainingCount > 0;
                remainingCount = remainingCount > 1 ? remainingCount - 1 : containerDecoder.mapNext()) {
            byte[] key = readHeaderText(remainingBytes);
            byte[] value = readHeaderText(remainingBytes - key.length);
            remainingBytes -= key.length + value.length + 2;
            header.put(new String(key, UTF_8), new String(value, UTF_8));
        }
        return header;
    }

    private byte[] readHeaderText(long remainingBytes) throws IOException {
        long length = containerDecoder.readLong();
        require(
                length >= 0 && length <= remainingBytes,
                "%s has a header that is corrupt or exceeds the limit of %d MiB.",
                fileName,
                InputLimits.MAX_RECORD_BYTES >> 20);
        return readBytes((int) length);
    }

    private AvroCodec findCodec(String name) {
        return WireNamed.find(List.of(AvroCodec.values()), name)
                .orElseThrow(
                        () -> new InputException("%s is compressed with %.20s; use deflate, snappy, zstandard or bzip2."
                                .formatted(fileName, name.replaceAll("\\p{Cc}", " "))));
    }

    private byte[] readBytes(int length) throws IOException {
        byte[] bytes = new byte[length];
        containerDecoder.readFixed(bytes);
        return bytes;
    }

    @Override
    public Supplier<Decoder> createDecoderSupplier(FieldMapping fieldMapping) {
        return () -> new AvroBlockDecoder(schema, fieldMapping);
    }

    /**
     * Blocks are often too small to amortize a handoff between threads, so the available blocks are combined into one
     * chunk.
     */
    @Override
    public @Nullable Chunk readChunk() throws IOException {
        List<AvroBlock> blocks = new ArrayList<>();
        long initialRecordCount = recordCount;
        int byteCount = 0;
        for (AvroBlock block = readBlock(); block != null; block = readBlock()) {
            blocks.add(block);
            byteCount += block.bytes().limit();
            if (byteCount >= CHUNK_BYTES
                    || recordCount - initialRecordCount >= TextChunker.CHUNK_RECORDS
                    || in.available() == 0) {
                break;
            }
        }
        return blocks.isEmpty() ? null : (decoder, batch) -> blocks.forEach(block -> block.decodeInto(decoder, batch));
    }

    private @Nullable AvroBlock readBlock() throws IOException {
        // An empty block is valid, and must not be treated as the end of the file.
        while (!isAtEnd()) {
            long blockRecordCount = containerDecoder.readLong();
            long size = containerDecoder.readLong();
            requireWithinLimit(size, MAX_BLOCK_BYTES, "bytes");
            requireWithinLimit(blockRecordCount, MAX_BLOCK_RECORDS, "records");
            byte[] compressed = readBytes((int) size);
            if (!Arrays.equals(readBytes(syncMarker.length), syncMarker)) {
                throw createCorruptBlockException("it does not end with the file's sync marker");
            }
            byte[] bytes = decompress(compressed);
            requireWithinLimit(bytes.length, MAX_BLOCK_BYTES, "bytes when decompressed");
            if (blockRecordCount > bytes.length || (blockRecordCount == 0 && bytes.length > 0)) {
                throw createCorruptBlockException("its record count is inconsistent with its size");
            }
            if (blockRecordCount > 0) {
                AvroBlock block = AvroBlock.of(recordCount + 1, (int) blockRecordCount, ByteBuffer.wrap(bytes));
                recordCount += blockRecordCount;
                return block;
            }
        }
        return null;
    }

    private boolean isAtEnd() throws IOException {
        in.mark(1);
        boolean atEnd = in.read() < 0;
        in.reset();
        return atEnd;
    }

    private void requireWithinLimit(long amount, int limit, String unit) throws IOException {
        if (amount < 0) {
            throw createCorruptBlockException("its count of " + unit + " is negative");
        }
        require(
                amount <= limit,
                "%s has a block of more than %d %s, after record %d; if it is not corrupt, write it with a smaller sync interval.",
                fileName,
                limit,
                unit,
                recordCount);
    }

    private byte[] decompress(byte[] compressed) throws IOException {
        try {
            return codec.decompress(compressed, MAX_BLOCK_BYTES);
        } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException e) {
            throw createCorruptBlockException(
                    e instanceof EOFException ? "unexpected end of data" : getCauseMessage(e));
        }
    }

    @Override
    public List<byte[]> readRecords() throws IOException {
        AvroBlock block = readBlock();
        try {
            return block == null ? List.of() : jsonConverter.convert(block);
        } catch (AvroRuntimeException | IndexOutOfBoundsException | UnsupportedOperationException e) {
            throw createCorruptDataException(e);
        }
    }

    private IOException createCorruptBlockException(String description) {
        return new IOException("an Avro block is corrupt after record " + recordCount + " (" + description + ")");
    }

    private static IOException createCorruptDataException(RuntimeException e) {
        return new IOException("its Avro data is truncated, corrupt or not supported (" + getCauseMessage(e) + ")", e);
    }

    private static String getCauseMessage(Exception e) {
        Throwable cause = requireNonNullElse(e.getCause(), e);
        return String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
    }
}

package io.mcgd.file;

import static io.mcgd.base.InputException.require;

import io.mcgd.base.InputException;
import io.mcgd.data.Chunk;
import io.mcgd.data.Decoder;
import io.mcgd.data.FieldMapping;
import io.mcgd.decode.InputFormat;
import io.mcgd.decode.InputFormats;
import io.mcgd.decode.RecordFileReader;
import io.mcgd.decode.TableReader;
import java.io.EOFException;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file of samples, uncompressed or gzipped, or standard input. Every read failure throws an {@link InputException}.
 */
public final class InputFile implements AutoCloseable {
    static final String STANDARD_INPUT = "-";
    private static final String GZIP_EXTENSION = ".gz";
    private static final int GZIP_BUFFER_BYTES = 64 << 10;

    private static final Path STANDARD_INPUT_PATH = Path.of("/dev/stdin");

    /** Exposes how much of the compressed input has been read but not yet inflated. */
    private static final class GzipStream extends GZIPInputStream {
        GzipStream(InputStream in) throws IOException {
            super(in, GZIP_BUFFER_BYTES);
        }

        int getBufferedByteCount() {
            return inf.getRemaining();
        }
    }

    private final String name;
    private final long size;
    private final BoundedInputStream countingStream;
    private final InputStream in;
    private final StreamContent content;
    private final RecordFileReader recordReader;

    private InputFile(String name, InputStream raw, long size, InputFormat format) throws IOException {
        this.name = name;
        this.size = size;
        countingStream = BoundedInputStream.builder().setInputStream(raw).get();
        in = isGzipped(name) ? new GzipStream(countingStream) : countingStream;
        content = new StreamContent(name, in);
        recordReader = format.openFile(content);
    }

    static boolean isGzipped(String name) {
        return name.toLowerCase(Locale.ROOT).endsWith(GZIP_EXTENSION);
    }

    /** Returns the format that the extension of {@code name} indicates. */
    public static InputFormat detectFormat(String name) {
        if (name.equals(STANDARD_INPUT)) {
            return InputFormats.JSON;
        }
        String lowerCase = name.toLowerCase(Locale.ROOT);
        String uncompressedName = isGzipped(name) ? FilenameUtils.removeExtension(lowerCase) : lowerCase;
        return InputFormats.findByExtension(FilenameUtils.getExtension(uncompressedName))
                .orElseThrow(() -> new InputException(
                        "The extension of %s does not identify its format; set --format to one of %s."
                                .formatted(name, String.join(", ", InputFormats.getNames()))));
    }

    /** Opens the file and reads its header, if the format has one. A {@code fileName} of "-" means standard input. */
    public static InputFile open(String fileName, InputFormat format) {
        if (fileName.equals(STANDARD_INPUT)) {
            return open(
                    "standard input",
                    CloseShieldInputStream.wrap(System.in),
                    getSize(STANDARD_INPUT_PATH.toFile()),
                    format);
        }
        File file = new File(fileName);
        require(file.exists(), "%s does not exist.", fileName);
        require(!file.isDirectory(), "%s is a directory, not a file.", fileName);
        try {
            return open(fileName, new FileInputStream(file), getSize(file), format);
        } catch (FileNotFoundException e) {
            throw new InputException("Cannot read " + e.getMessage() + ".", e);
        }
    }

    private static long getSize(File file) {
        return file.isFile() ? file.length() : 0;
    }

    /** @param size the size of a regular file in bytes, or 0 for a pipe or a device */
    static InputFile open(String name, InputStream raw, long size, InputFormat format) {
        try {
            return new InputFile(name, raw, size, format);
        } catch (IOException e) {
            IOUtils.closeQuietly(raw);
            throw createReadException(name, e);
        } catch (InputException e) {
            IOUtils.closeQuietly(raw);
            throw e;
        }
    }

    private static InputException createReadException(String name, IOException cause) {
        if (cause instanceof EOFException) {
            return new InputException(name + " is truncated: it ends in the middle of its data.", cause);
        }
        String description = cause instanceof ZipException ? " is not valid gzip: " : " cannot be read: ";
        return new InputException(name + description + cause.getMessage() + ".", cause);
    }

    /** Returns a supplier of decoders for this file's chunks. */
    public Supplier<Decoder> createDecoderSupplier(FieldMapping fieldMapping) {
        return recordReader.createDecoderSupplier(fieldMapping);
    }

    /**
     * Blocks until at least one record is available and returns the available records, or null at the end of the file.
     * Not thread-safe.
     */
    public @Nullable Chunk readChunk() {
        try {
            return recordReader.readChunk();
        } catch (IOException e) {
            throw createReadException(name, e);
        }
    }

    List<byte[]> readRecords() {
        try {
            return recordReader.readRecords();
        } catch (IOException e) {
            throw createReadException(name, e);
        }
    }

    /** Returns the name to use in messages. */
    public String getName() {
        return name;
    }

    /** Returns whether the input has a known end: a regular file, also one that is redirected to standard input. */
    public boolean isRegularFile() {
        return size > 0;
    }

    /**
     * Returns the fraction of the file that is in the chunks read so far, from 0 to 1, or NaN for a pipe. Call it on the
     * thread that reads.
     */
    public double getFractionRead() {
        if (!isRegularFile()) {
            return Double.NaN;
        }
        long byteCount = countingStream.getCount() - (in instanceof GzipStream gzip ? gzip.getBufferedByteCount() : 0);
        return Math.min(1, content.getFractionConsumed() * byteCount / size);
    }

    /**
     * Gives each column the spelling of the one name in {@code expectedNames} that differs from it only in case or in
     * Unicode form. Call it before {@link #createDecoderSupplier}.
     */
    public void matchColumns(Stream<String> expectedNames) {
        if (recordReader instanceof TableReader table) {
            table.renameColumns(
                    ColumnNameMatcher.matchColumns(getColumns(), expectedNames.collect(Collectors.toSet())));
        }
    }

    /** Reads a table's last row even if it holds totals. Call it before {@link #readChunk}. */
    public void includeTotalsRow() {
        if (recordReader instanceof TableReader table) {
            table.includeTotalsRow();
        }
    }

    /** Returns the column names in the header, or an empty list if the format has no header. */
    public List<String> getColumns() {
        return recordReader.getColumns();
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(in);
    }
}

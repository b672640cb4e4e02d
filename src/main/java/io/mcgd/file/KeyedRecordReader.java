package io.mcgd.file;

import io.mcgd.base.InputException;
import io.mcgd.decode.InputFormat;
import io.mcgd.decode.RecordKeyExtractor;
import java.util.Collections;
import java.util.Iterator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a file's records for sending to a topic, encoded in {@link InputFormat#getTopicFormat}. */
public final class KeyedRecordReader implements AutoCloseable {
    /**
     * A record and the text of its key field. {@code key} is null if no key field was requested or the record has none.
     */
    @SuppressWarnings("ArrayRecordComponent") // Passed directly to a producer, which takes an array.
    public record KeyedRecord(byte[] value, @Nullable String key) {}

    private final InputFile file;
    private final @Nullable RecordKeyExtractor keyExtractor;
    private Iterator<byte[]> bufferedRecords = Collections.emptyIterator();

    private KeyedRecordReader(InputFile file, @Nullable RecordKeyExtractor keyExtractor) {
        this.file = file;
        this.keyExtractor = keyExtractor;
    }

    public static KeyedRecordReader open(String fileName, InputFormat format, @Nullable String keyField) {
        InputFile file = InputFile.open(fileName, format);
        if (keyField == null) {
            return new KeyedRecordReader(file, null);
        }
        file.matchColumns(Stream.of(keyField));
        if (!file.getColumns().isEmpty() && !file.getColumns().contains(keyField)) {
            file.close();
            throw new InputException(fileName + " has no column '" + keyField + "' for --key; it has "
                    + String.join(", ", file.getColumns()) + ".");
        }
        return new KeyedRecordReader(file, new RecordKeyExtractor(format.getTopicFormat(), keyField));
    }

    /** Blocks until the next record is available; returns null at the end of the file. */
    public @Nullable KeyedRecord next() {
        if (!bufferedRecords.hasNext()) {
            bufferedRecords = file.readRecords().iterator();
            if (!bufferedRecords.hasNext()) {
                return null;
            }
        }
        byte[] value = bufferedRecords.next();
        return new KeyedRecord(value, keyExtractor == null ? null : keyExtractor.extractKey(value));
    }

    @Override
    public void close() {
        file.close();
    }
}

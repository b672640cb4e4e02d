package io.mcgd.file;

import com.alibaba.fastjson2.JSONWriter;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.commons.io.function.IOSupplier;

/** Writes a JSON Lines file: one JSON object per line. */
public final class JsonLinesWriter implements AutoCloseable {
    private static final int BUFFER_BYTES = 1 << 16;

    private final OutputFile file;
    private final OutputFile.Transaction transaction;
    private final OutputStream out;
    private final JSONWriter json = JSONWriter.ofUTF8(JSONWriter.Feature.LargeObject);

    private JsonLinesWriter(OutputFile file, IOSupplier<OutputFile.Transaction> opener) {
        this.file = file;
        try {
            transaction = opener.get();
        } catch (IOException e) {
            throw file.createWriteException(e);
        }
        out = transaction.getStream();
    }

    /** Opens a writer whose lines are visible after each {@link #flush}. */
    public static JsonLinesWriter openDirect(OutputFile file) {
        return new JsonLinesWriter(file, file::openDirect);
    }

    /** Opens a writer that leaves a regular file unchanged until {@link #commit}. */
    public static JsonLinesWriter openAtomic(OutputFile file) {
        return new JsonLinesWriter(file, file::openAtomic);
    }

    /** Begins a line, whose fields the caller then writes. */
    public JsonLinesWriter beginLine() {
        json.startObject();
        return this;
    }

    /** Returns the underlying writer, for a caller that writes the line's fields directly. */
    public JSONWriter getWriter() {
        return json;
    }

    /** Writes a field name, and returns the writer for its value. */
    public JSONWriter writeFieldName(String name) {
        json.writeName(name);
        json.writeColon();
        return json;
    }

    public void endLine() {
        json.endObject();
        json.writeRaw('\n');
        if (json.size() >= BUFFER_BYTES) {
            flush();
        }
    }

    public void flush() {
        try {
            json.flushTo(out);
        } catch (IOException e) {
            throw file.createWriteException(e);
        }
    }

    /** Completes the file. No line may follow. */
    public void commit() {
        flush();
        try {
            transaction.commit();
        } catch (IOException e) {
            throw file.createWriteException(e);
        }
    }

    @Override
    public void close() {
        try (transaction;
                json) {
            if (json.size() > 0) {
                flush();
            }
        } catch (IOException e) {
            throw file.createWriteException(e);
        }
    }
}

package io.mcgd.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.mcgd.base.InputException;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;

/** Reads a text file as characters, in UTF-8 or in the encoding that its byte-order mark names. */
public final class TextFiles {
    private static final int PREVIEW_CHARS = 1 << 16;

    private TextFiles() {}

    /**
     * Parses a plain or gzipped file, or standard input for "-", and converts a read failure to an {@link
     * InputException}.
     */
    public static <T> T read(String file, Parser<T> parser) {
        try (InputStream raw = file.equals(InputFile.STANDARD_INPUT) ? System.in : new FileInputStream(file)) {
            BOMInputStream bytes = skipByteOrderMark(InputFile.isGzipped(file) ? new GZIPInputStream(raw) : raw);
            String charset = requireNonNullElse(bytes.getBOMCharsetName(), UTF_8.name());
            BufferedReader reader = new BufferedReader(
                    new InputStreamReader(bytes, Charset.forName(charset).newDecoder()));
            return parser.parse(reader);
        } catch (IOException | UncheckedIOException e) {
            throw new InputException("cannot read " + file + ": " + describeFailure(e) + ".", e);
        }
    }

    public interface Parser<T> {
        T parse(BufferedReader reader) throws IOException;
    }

    private static String describeFailure(Throwable failure) {
        if (failure.getCause() != null) {
            return describeFailure(failure.getCause());
        }
        return failure instanceof CharacterCodingException
                ? "it is not text in UTF-8; save it as CSV in that encoding"
                : String.valueOf(failure.getMessage()).replaceFirst(".* \\((.*)\\)$", "$1");
    }

    /** Returns up to {@code PREVIEW_CHARS} characters from {@code reader} without consuming them. */
    public static String peekText(BufferedReader reader) throws IOException {
        char[] buffer = new char[PREVIEW_CHARS];
        reader.mark(PREVIEW_CHARS);
        int length = IOUtils.read(reader, buffer);
        reader.reset();
        return new String(buffer, 0, length);
    }

    static BOMInputStream skipByteOrderMark(InputStream in) throws IOException {
        return BOMInputStream.builder()
                .setInputStream(in)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
    }
}

package io.mcgd.decode;

import java.io.IOException;
import java.io.InputStream;

/** The decompressed content of an open input file. A format reads it either as bytes or as text, and only once. */
public interface FileContent {
    /** Returns the name to use in messages. */
    String getName();

    InputStream openBytes();

    /**
     * Returns the content as UTF-8 text without a byte-order mark.
     *
     * @throws InputException if the content starts with the signature of a binary format
     */
    TextChunker openText() throws IOException;
}

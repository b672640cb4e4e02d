package io.mcgd.format.avro;

import io.mcgd.base.WireNamed;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.deflate.DeflateCompressorInputStream;
import org.apache.commons.compress.compressors.deflate.DeflateParameters;
import org.xerial.snappy.Snappy;

/** Decompresses the blocks of an Avro container file. Avro's own codecs cannot limit the decompressed size. */
enum AvroCodec implements WireNamed {
    NULL("null"),
    DEFLATE("deflate"),
    SNAPPY("snappy"),
    ZSTANDARD("zstandard"),
    BZIP2("bzip2");

    private final String wireName;

    AvroCodec(String wireName) {
        this.wireName = wireName;
    }

    @Override
    public String getWireName() {
        return wireName;
    }

    /**
     * Decompresses a block. If it exceeds {@code maxBytes}, the result is longer than {@code maxBytes} but is not the
     * full data.
     */
    byte[] decompress(byte[] compressed, int maxBytes) throws IOException {
        InputStream in = new ByteArrayInputStream(compressed);
        return switch (this) {
            case NULL -> compressed;
            case SNAPPY -> decompressSnappy(compressed, maxBytes);
            case DEFLATE -> {
                DeflateParameters parameters = new DeflateParameters();
                parameters.setWithZlibHeader(false);
                yield readBounded(new DeflateCompressorInputStream(in, parameters), maxBytes);
            }
            case ZSTANDARD ->
                readBounded(
                        new CompressorStreamFactory()
                                .createCompressorInputStream(CompressorStreamFactory.ZSTANDARD, in),
                        maxBytes);
            case BZIP2 -> readBounded(new BZip2CompressorInputStream(in), maxBytes);
        };
    }

    private static byte[] readBounded(InputStream in, int maxBytes) throws IOException {
        try (in) {
            return in.readNBytes(maxBytes + 1);
        }
    }

    /** A Snappy block starts with its uncompressed size, and Avro appends a CRC-32 checksum. */
    private static byte[] decompressSnappy(byte[] compressed, int maxBytes) throws IOException {
        int length = compressed.length - Integer.BYTES;
        int expectedChecksum = ByteBuffer.wrap(compressed).getInt(length);
        int size = Snappy.uncompressedLength(compressed, 0, length);
        if (size < 0 || size > maxBytes) {
            return new byte[maxBytes + 1];
        }
        byte[] bytes = new byte[size];
        Snappy.uncompress(compressed, 0, length, bytes, 0);
        CRC32 checksum = new CRC32();
        checksum.update(bytes);
        if (expectedChecksum != (int) checksum.getValue()) {
            throw new IOException("CRC-32 checksum mismatch");
        }
        return bytes;
    }
}

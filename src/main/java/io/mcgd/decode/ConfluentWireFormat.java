package io.mcgd.decode;

import java.nio.ByteBuffer;

/** The Confluent schema-registry wire format: a zero magic byte and a four-byte schema id, followed by the payload. */
public final class ConfluentWireFormat {
    public static final int HEADER_LENGTH = 5;

    private ConfluentWireFormat() {}

    public static boolean hasHeader(byte[] bytes, int from, int to) {
        return to - from >= HEADER_LENGTH && bytes[from] == 0;
    }

    public static int readSchemaId(byte[] bytes, int from) {
        return ByteBuffer.wrap(bytes).getInt(from + 1);
    }

    /** Rejects a record that starts with the header. Used by the decoders of text formats. */
    public static void rejectIfFramed(byte[] bytes, int from, int to) {
        if (hasHeader(bytes, from, to)) {
            throw InvalidRecordException.malformed("this looks like schema-registry framing, id "
                    + readSchemaId(bytes, from) + "; for Avro records, set --format avro");
        }
    }
}

package io.mcgd.format.avro;

import io.mcgd.data.FieldMapping;
import io.mcgd.decode.ByteScanner;
import io.mcgd.decode.ConfluentWireFormat;
import io.mcgd.decode.FieldNode;
import io.mcgd.decode.InvalidRecordException;
import io.mcgd.decode.RecordDecoder;

/** Decodes a topic's Avro records, which use the Confluent schema-registry wire format. */
final class AvroDecoder extends RecordDecoder {
    private final AvroSchemaProvider schemaProvider;
    private final AvroReader reader = new AvroReader(builder);

    AvroDecoder(AvroSchemaProvider schemaProvider, FieldMapping fieldMapping) {
        super(fieldMapping);
        this.schemaProvider = schemaProvider;
    }

    @Override
    protected void readRecord(FieldNode root, byte[] bytes, int from, int to) {
        if (!ConfluentWireFormat.hasHeader(bytes, from, to)) {
            throw InvalidRecordException.malformed(
                    "not in schema-registry framing, which starts with a zero byte and a schema id: "
                            + ByteScanner.quote(bytes, from, to));
        }
        reader.setInput(bytes, from + ConfluentWireFormat.HEADER_LENGTH, to);
        reader.readSample(schemaProvider.getSchema(ConfluentWireFormat.readSchemaId(bytes, from)), root);
        if (reader.getRemainingByteCount() > 0) {
            throw AvroReader.createMismatchException();
        }
    }
}

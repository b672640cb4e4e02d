package io.mcgd.format.avro;

import io.mcgd.base.InputException;
import io.mcgd.data.Decoder;
import io.mcgd.data.FieldMapping;
import io.mcgd.decode.FileContent;
import io.mcgd.decode.InputFormat;
import io.mcgd.decode.InputFormats;
import io.mcgd.decode.RecordFileReader;
import io.mcgd.decode.SchemaSource;
import java.io.IOException;
import java.util.function.Supplier;

/** Avro container files, and stand-alone Avro records in the Confluent wire format. */
public final class AvroFormat implements InputFormat {
    @Override
    public String getWireName() {
        return "avro";
    }

    @Override
    public Supplier<Decoder> createDecoders(FieldMapping fieldMapping) {
        throw new InputException("Avro records on a topic need --schema FILE or --schema-registry URL.");
    }

    @Override
    public Supplier<Decoder> createDecoders(FieldMapping fieldMapping, SchemaSource schemas) {
        AvroSchemaProvider schemaProvider = AvroSchemaProvider.of(schemas);
        return () -> new AvroDecoder(schemaProvider, fieldMapping);
    }

    @Override
    public RecordFileReader openFile(FileContent file) throws IOException {
        return new AvroContainerReader(file.openBytes(), file.getName());
    }

    @Override
    public InputFormat getTopicFormat() {
        return InputFormats.JSON;
    }
}

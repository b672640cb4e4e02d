package io.mcgd.format.avro;

import static io.mcgd.base.InputException.require;

import io.mcgd.base.InputException;
import io.mcgd.decode.SchemaSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;

/** Provides the writer schemas of a topic's Avro records. Decoders on several threads share one instance. */
interface AvroSchemaProvider {
    /** Returns the writer schema of the records with schema id {@code id}. */
    Schema getSchema(int id);

    static AvroSchemaProvider of(SchemaSource source) {
        return switch (source) {
            case SchemaSource.SchemaFile(Path path) -> readFile(path);
            case SchemaSource.Registry registry -> new AvroSchemaCache(registry);
        };
    }

    /** Returns a provider that uses the schema in {@code file} for every schema id. */
    private static AvroSchemaProvider readFile(Path file) {
        require(Files.isRegularFile(file), "The schema file %s does not exist.", file);
        try {
            Schema schema = AvroSchemaParser.parseSchema(Files.readString(file), List.of());
            return id -> schema;
        } catch (IOException | AvroRuntimeException e) {
            String cause = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
            throw new InputException(file + " is not an Avro schema: " + cause + ".", e);
        }
    }
}

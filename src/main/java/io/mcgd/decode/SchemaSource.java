package io.mcgd.decode;

import java.nio.file.Path;
import java.util.List;

/** The location of the writer schemas of a topic's records. Each format parses the schema text itself. */
public sealed interface SchemaSource {
    /** One schema for every record, whatever its schema id. */
    record SchemaFile(Path path) implements SchemaSource {}

    /** Schemas by id. An implementation is thread-safe. */
    non-sealed interface Registry extends SchemaSource {
        /**
         * Returns the schema with {@code id}, without caching it.
         *
         * @param typeName the expected schema type, such as "Avro"; compared case-insensitively
         * @throws InvalidRecordException if the registry has no schema of that type with {@code id}
         */
        SchemaText fetchSchema(int id, String typeName);

        /** Returns the registry's URL without credentials, for use in messages. */
        String getDisplayUrl();
    }

    /** A schema and the schemas that it references transitively, each once and after its own references. */
    record SchemaText(String text, List<Reference> references) {}

    /** A referenced schema, and the name by which it is imported. */
    record Reference(String name, String text) {}
}

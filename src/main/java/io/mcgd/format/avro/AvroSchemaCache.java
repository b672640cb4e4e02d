package io.mcgd.format.avro;

import io.mcgd.base.InputException;
import io.mcgd.decode.SchemaSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;

/** Fetches and parses a registry's schema when its id first occurs. */
final class AvroSchemaCache implements AvroSchemaProvider {
    private static final int MAX_CACHED_SCHEMAS = 1000;

    private final SchemaSource.Registry registry;
    private final Map<Integer, Schema> schemas = new ConcurrentHashMap<>();

    AvroSchemaCache(SchemaSource.Registry registry) {
        this.registry = registry;
    }

    @Override
    public Schema getSchema(int id) {
        Schema schema = schemas.get(id);
        if (schema == null) {
            schema = fetchSchema(id);
            if (schemas.size() >= MAX_CACHED_SCHEMAS) {
                schemas.clear();
            }
            schemas.put(id, schema);
        }
        return schema;
    }

    private Schema fetchSchema(int id) {
        SchemaSource.SchemaText schema = registry.fetchSchema(id, "Avro");
        try {
            return AvroSchemaParser.parseSchema(schema.text(), schema.references());
        } catch (AvroRuntimeException e) {
            throw new InputException(registry.getDisplayUrl() + " did not return an Avro schema for id " + id + ".", e);
        }
    }
}

package io.mcgd.format.avro;

import io.mcgd.decode.SchemaSource;
import java.util.List;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;

/**
 * Parses writer schemas. Names and default values are not validated, because other implementations accept more of them
 * than Avro's Java library does, and neither affects the binary encoding.
 */
final class AvroSchemaParser {
    private AvroSchemaParser() {}

    /** @throws AvroRuntimeException if {@code text} or one of {@code references} is not a schema */
    static Schema parseSchema(String text, List<SchemaSource.Reference> references) {
        Schema.Parser parser = new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
        try {
            references.forEach(reference -> parser.parse(reference.text()));
            return parser.parse(text);
        } catch (AvroRuntimeException e) {
            throw e;
        } catch (RuntimeException e) {
            // Avro throws a NullPointerException for an undefined type name.
            throw new AvroRuntimeException(
                    e instanceof NullPointerException ? "it references an undefined type" : e.getMessage(), e);
        }
    }
}

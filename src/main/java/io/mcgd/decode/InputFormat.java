package io.mcgd.decode;

import io.mcgd.base.InputException;
import io.mcgd.base.WireNamed;
import io.mcgd.data.Decoder;
import io.mcgd.data.FieldMapping;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Supplier;

/**
 * An encoding of input records, which {@code --format} selects by its lower-case wire name. To add one, list its class
 * in {@code META-INF/services/io.mcgd.decode.InputFormat}. The defaults describe UTF-8 text with one record per line.
 *
 * <p>Every provider is instantiated when any of them is looked up, so its constructor and static initializer must not
 * load an optional library.
 */
public interface InputFormat extends WireNamed {
    /** Returns the file name extensions that identify this format, in lower case and without the dot. */
    default List<String> getFileExtensions() {
        return List.of(getWireName());
    }

    /**
     * Returns whether each record is a line that contains its own label and omits zero-valued features. A served model
     * of a sparse format reads such lines; any other served model reads JSON.
     */
    default boolean isSparse() {
        return false;
    }

    /**
     * Returns a supplier of decoders, one for each thread, for records that stand alone, such as those of a topic.
     *
     * @throws InputException if a record cannot be decoded without a header or a schema
     */
    Supplier<Decoder> createDecoders(FieldMapping fieldMapping);

    /**
     * Returns a supplier of decoders for stand-alone records whose writer schemas are in {@code schemas}.
     *
     * @throws InputException if this format does not use schemas
     */
    default Supplier<Decoder> createDecoders(FieldMapping fieldMapping, SchemaSource schemas) {
        throw new InputException("--schema and --schema-registry need --format avro.");
    }

    /** Reads the header of {@code file}, if this format has one, and returns a reader of its records. */
    default RecordFileReader openFile(FileContent file) throws IOException {
        return new TextFileReader(this, file.openText(), RecordSplitter.LINES);
    }

    /** Returns the format of the records that {@link RecordFileReader#readRecords} produces for a topic. */
    default InputFormat getTopicFormat() {
        return this;
    }

    /**
     * Returns an unlabelled record for a snapshot's test vectors: a value that is stored in the snapshot's JSON, and
     * whose {@code toString()} is the record's text. If it is empty, the snapshot has no test vectors.
     *
     * @param features the values by feature name, in record order; a categorical feature has no value
     */
    default Optional<Object> createTestRecord(Map<String, OptionalDouble> features) {
        return Optional.empty();
    }
}

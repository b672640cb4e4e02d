package io.mcgd.cli;

import static io.mcgd.base.InputException.require;

import io.mcgd.data.Decoder;
import io.mcgd.data.FieldMapping;
import io.mcgd.decode.InputFormat;
import io.mcgd.decode.SchemaSource;
import io.mcgd.format.registry.SchemaRegistryClient;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Options that select the source of the schemas for a topic's records. */
final class SchemaOptions {
    /** The format of a topic to score if a schema source is given without {@code --format}. */
    static final String DEFAULT_FORMAT = "avro";

    private static final Duration REGISTRY_RETRY_TIMEOUT = Duration.ofSeconds(45);

    @Option(names = "--schema", paramLabel = "FILE", description = "The Avro schema of every record on the topic.")
    private @Nullable Path schemaFile;

    @Option(
            names = "--schema-registry",
            paramLabel = "URL",
            description = "The registry that holds the Avro schemas of the topic's records.")
    private @Nullable URI registryUrl;

    boolean isSpecified() {
        return schemaFile != null || registryUrl != null;
    }

    Supplier<Decoder> createDecoderSupplier(InputFormat format, FieldMapping fieldMapping) {
        require(schemaFile == null || registryUrl == null, "give either --schema or --schema-registry, not both.");
        if (schemaFile != null) {
            return format.createDecoders(fieldMapping, new SchemaSource.SchemaFile(schemaFile));
        }
        return registryUrl == null
                ? format.createDecoders(fieldMapping)
                : format.createDecoders(fieldMapping, new SchemaRegistryClient(registryUrl, REGISTRY_RETRY_TIMEOUT));
    }
}

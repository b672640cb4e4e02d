package io.mcgd.cli;

import static io.mcgd.base.InputException.require;

import io.mcgd.base.InputException;
import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.KafkaClientFactory;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Options for the Kafka connection. */
final class KafkaOptions {
    /** Sentinel value for a pair without '=', which picocli would otherwise quote in its error message. */
    private static final String NO_VALUE = "\0";

    @Option(names = "--bootstrap", paramLabel = "HOST:PORT", description = "Kafka brokers, separated by commas.")
    private @Nullable String bootstrap;

    @Option(
            names = "--kafka-config",
            paramLabel = "FILE",
            description = "A file of Kafka client properties, such as those for TLS and SASL.")
    private @Nullable Path configFile;

    @Option(
            names = {"-X", "--kafka-property"},
            paramLabel = "KEY=VALUE",
            mapFallbackValue = NO_VALUE,
            description = "A Kafka client property, which overrides --kafka-config. May be repeated.")
    private Map<String, String> properties = new LinkedHashMap<>();

    boolean isSpecified() {
        return bootstrap != null;
    }

    KafkaAdmin connect() {
        if (bootstrap == null) {
            throw new InputException("--bootstrap HOST:PORT is required to connect to Kafka.");
        }
        require(!properties.containsValue(NO_VALUE), "--kafka-property takes KEY=VALUE.");
        Map<String, String> mergedProperties = configFile == null ? new HashMap<>() : readProperties(configFile);
        mergedProperties.putAll(properties);
        return KafkaAdmin.connect(new KafkaClientFactory(bootstrap, mergedProperties));
    }

    private static Map<String, String> readProperties(Path configFile) {
        Properties loadedProperties = new Properties();
        // Load from a byte stream, as Kafka's own tools do.
        try (InputStream in = Files.newInputStream(configFile)) {
            loadedProperties.load(in);
        } catch (IOException | IllegalArgumentException e) {
            String cause = e instanceof NoSuchFileException ? "there is no such file" : e.getMessage();
            throw new InputException("cannot read Kafka properties from " + configFile + ": " + cause + ".", e);
        }
        Map<String, String> result = new HashMap<>();
        loadedProperties.stringPropertyNames().forEach(key -> result.put(key, loadedProperties.getProperty(key)));
        return result;
    }
}

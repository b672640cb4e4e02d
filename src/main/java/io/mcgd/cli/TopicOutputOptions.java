package io.mcgd.cli;

import io.mcgd.base.InputException;
import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.TopicWriter;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of a command that writes records to a topic. */
final class TopicOutputOptions {
    @Mixin
    private KafkaOptions kafka = new KafkaOptions();

    @Option(names = "--topic", paramLabel = "TOPIC", description = "The destination topic. Created if it is missing.")
    private @Nullable String topic;

    @Option(names = "--partitions", paramLabel = "N", description = "Partition count of a new topic. Default: 1.")
    private @Nullable Integer partitionCount;

    boolean isSpecified() {
        return kafka.isSpecified() || topic != null || partitionCount != null;
    }

    TopicWriter openWriter() {
        if (topic == null) {
            throw new InputException("--topic must name the topic to write to.");
        }
        try (KafkaAdmin admin = kafka.connect()) {
            return new TopicWriter(admin, topic, partitionCount, Map.of());
        }
    }
}

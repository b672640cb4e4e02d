package io.mcgd.cli;

import static java.util.Objects.requireNonNullElse;

import io.mcgd.base.InputException;
import io.mcgd.client.Model;
import io.mcgd.client.ModelProvider;
import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Decoder;
import io.mcgd.decode.InputFormat;
import io.mcgd.decode.InputFormats;
import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.predict.PartitionPredictor;
import io.mcgd.kafka.predict.TopicPredictor;
import java.io.PrintWriter;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Holds the Kafka options of {@code predict}, and runs topic scoring. */
final class TopicScoring {
    @Option(names = "--topic", paramLabel = "TOPIC", description = "The Kafka topic to score.")
    private @Nullable String topic;

    @Option(
            names = "--output-topic",
            paramLabel = "TOPIC",
            description = "Receives a prediction for each sample, with its record's key.")
    private @Nullable String outputTopic;

    @Option(
            names = "--group",
            paramLabel = "GROUP",
            description = "The consumer group, which a restart resumes. Default: mcgd-predict-TOPIC-OUTPUT.")
    private @Nullable String group;

    @Option(
            names = "--until-end",
            description = "Stops once the topic is scored up to the end offsets read at startup.")
    private boolean untilEnd;

    @Mixin
    private SchemaOptions schemaOptions = new SchemaOptions();

    boolean isSpecified() {
        return topic != null || outputTopic != null;
    }

    void run(ModelSource source, @Nullable InputFormat format, PrintWriter err) throws InterruptedException {
        if (topic == null || outputTopic == null) {
            throw new InputException("scoring on Kafka needs both --topic and --output-topic.");
        }
        TopicPredictor.Config predictorConfig = new TopicPredictor.Config(
                topic,
                outputTopic,
                requireNonNullElse(group, TopicPredictor.Config.getDefaultGroupId(topic, outputTopic)),
                untilEnd);
        // The partitions share a decoder, because its buffers grow to the size of the largest record.
        Map<Map<String, String>, Decoder> decodersBySettings = new HashMap<>();
        BooleanSupplier stopRequested = ShutdownHandler.enableGracefulStop();
        try (ModelProvider models =
                        untilEnd ? ModelProvider.of(new Model(source.readSnapshot())) : source.openModelProvider();
                KafkaAdmin admin = source.getKafkaOptions().connect()) {
            TopicPredictor predictor = new TopicPredictor(
                    admin,
                    predictorConfig,
                    () -> new PartitionPredictor(
                            models,
                            config -> decodersBySettings.computeIfAbsent(
                                    config.getSettings(), _ -> createDecoder(config, format))));
            err.println("Scoring " + topic + " into " + outputTopic + " with " + source.getDisplayName()
                    + (models.model().isPresent() ? "." : ", once it has a model."));
            while (models.model().isEmpty() && !stopRequested.getAsBoolean()) {
                Thread.sleep(100);
            }
            predictor.run(stopRequested);
            err.printf(
                    Locale.ROOT,
                    "Scored %,d samples, and answered %,d with an error.%n",
                    predictor.getScoredCount(),
                    predictor.getRejectedCount());
        }
    }

    private Decoder createDecoder(TrainingConfig config, @Nullable InputFormat explicitFormat) {
        InputFormat defaultFormat = schemaOptions.isSpecified()
                ? InputFormats.get(SchemaOptions.DEFAULT_FORMAT)
                : InputFormats.get(config.get(Options.FORMAT)).getTopicFormat();
        return schemaOptions
                .createDecoderSupplier(
                        requireNonNullElse(explicitFormat, defaultFormat), config.getScoringFieldMapping())
                .get();
    }
}

package io.mcgd.typing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Batch;
import io.mcgd.data.Decoder;
import io.mcgd.data.Sample;
import io.mcgd.decode.InputFormats;
import io.mcgd.state.StateSerializer;
import io.mcgd.state.StoredState;
import io.mcgd.train.TrainerHarness;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Decodes records in order under an inferred schema, as a trainer does. */
final class InferenceHarness {
    final TrainingConfig config;
    SchemaInference inference;
    private final Decoder decoder;

    InferenceHarness(String options) {
        config = new TrainerHarness(options).config;
        inference = createInference();
        decoder = InputFormats.get(config.get(Options.FORMAT))
                .createDecoders(config.getFieldMapping())
                .get();
    }

    private SchemaInference createInference() {
        return new SchemaInference(
                config.getFieldMapping().typeOptions().dateOrder(),
                !config.getFeatureConfig().sparse());
    }

    /** Decodes each value as the field {@code name} of its own record. */
    InferenceHarness addValues(String name, List<?> values) {
        values.forEach(value -> decode(TrainerHarness.createRecord(name, value)));
        return this;
    }

    /** Returns the features of {@code record}, a number as {@code name:value}; or "rejected: " and the cause. */
    String decode(String record) {
        return describeFeatures(decodeSample(record));
    }

    static String describeFeatures(Sample sample) {
        if (sample.rejection != null) {
            return "rejected: " + sample.rejection.cause();
        }
        return Stream.concat(
                        IntStream.range(sample.numbersFrom, sample.numbersTo)
                                .mapToObj(entry -> sample.numbers.getName(entry) + ":"
                                        + sample.numbers.getValues()[entry]),
                        IntStream.range(sample.categoriesFrom, sample.categoriesTo)
                                .mapToObj(sample.categories::getName))
                .collect(Collectors.joining(" "));
    }

    Sample decodeSample(String record) {
        Batch batch = new Batch();
        batch.setTyper(inference.getTyper());
        decoder.decode(0, null, ByteBuffer.wrap(record.getBytes(UTF_8)), batch);
        return batch.get(0);
    }

    String describeType(String name) {
        return inference.getSchema().findType(name).describe();
    }

    void restart() {
        StoredState state = StateSerializer.save(inference);
        inference = createInference();
        StateSerializer.load(state, inference);
    }
}

package io.mcgd.features;

import static io.mcgd.features.SampleFixtures.createSample;
import static io.mcgd.features.SampleFixtures.formatSample;
import static io.mcgd.state.CheckpointAssertions.assertResumesIdentically;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

/** Tests which labels become the lags of a sample. */
class LagStageTest {
    private static final LagFeatureAppender TWO_LAGS = new LagFeatureAppender(List.of("y1", "y2"), null);

    /** Returns a stage that retains the histories of two keys. */
    private static LagStage<LabelHistory> createStage(LagFeatureAppender appender, boolean isForecast) {
        return new LagStage<>(
                appender, new LruKeyedState<>(2, () -> new LabelHistory(2)), sample -> sample.label, isForecast);
    }

    /** Processes one sample for each of {@code labels}, whose key is the corresponding character of {@code keys}. */
    private static List<String> processLabels(LagStage<LabelHistory> stage, String keys, double... labels) {
        List<String> outputs = new ArrayList<>();
        for (int i = 0; i < labels.length; i++) {
            stage.process(
                    createSample(keys.substring(i, i + 1), 0, labels[i]), sample -> outputs.add(formatSample(sample)));
        }
        return outputs;
    }

    @Test
    void lagsAreEarlierLabelsOfTheSameKey() {
        LagStage<LabelHistory> stage = createStage(TWO_LAGS, false);

        assertThat(processLabels(stage, "abaaaa", 1, 2, Double.NaN, 3, 4, 5))
                .containsExactly(
                        "x=0.0 -> 1.0",
                        "x=0.0 -> 2.0",
                        "x=0.0 y1=1.0 -> NaN",
                        "x=0.0 y2=1.0 -> 3.0",
                        "x=0.0 y1=3.0 -> 4.0",
                        "x=0.0 y1=4.0 y2=3.0 -> 5.0");
        assertThat(stage.getLastLabel()).isEqualTo(4);
    }

    @Test
    void forecastHasItsOwnLabelAsNewestLag() {
        assertThat(processLabels(createStage(TWO_LAGS, true), "aa", 1, 2))
                .containsExactly("x=0.0 y1=1.0 -> 1.0", "x=0.0 y1=2.0 y2=1.0 -> 2.0");
    }

    @Test
    void classLagIsCategorical() {
        LagFeatureAppender appender = new LagFeatureAppender(List.of("y1"), new ClassIndex(List.of("low", "high")));

        assertThat(processLabels(createStage(appender, false), "aa", 1, 0)).endsWith("x=0.0 y1=high -> 0.0");
    }

    @Test
    void fieldOfSampleOverridesLagOfSameName() {
        LagFeatureAppender appender = new LagFeatureAppender(List.of("x", "y2"), null);

        assertThat(processLabels(createStage(appender, false), "aaa", 1, 2, 3)).endsWith("x=0.0 y2=1.0 -> 3.0");
    }

    @Test
    void leastRecentlyUsedKeyLosesItsLags() {
        assertThat(processLabels(createStage(TWO_LAGS, false), "abacab", 1, 2, 3, 4, 5, 6))
                .endsWith("x=0.0 y1=3.0 y2=1.0 -> 5.0", "x=0.0 -> 6.0");
    }

    @Test
    void resumesIdentically() {
        assertResumesIdentically(() -> createStage(TWO_LAGS, false), 40, (stage, random, step) -> {
            DoubleStream.Builder features = DoubleStream.builder();
            stage.process(
                    createSample("key" + random.nextInt(3), 0, step),
                    sample -> Arrays.stream(sample.numbers.getValues(), 0, sample.numbersTo)
                            .forEach(features));
            return features.build().toArray();
        });
    }
}

package io.mcgd.task.supervised;

import static io.mcgd.features.SampleFixtures.createSample;
import static io.mcgd.features.SampleFixtures.formatSample;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.data.Sample;
import io.mcgd.features.LagFeatureAppender;
import io.mcgd.features.LagStage;
import io.mcgd.features.LruKeyedState;
import io.mcgd.state.StateSerializer;
import io.mcgd.state.StoredState;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the pairing of features with the label two samples later, with and without a restore after each sample. */
class ForecastStageTest {
    private final List<String> events = new ArrayList<>();

    private ForecastStage createStage() {
        LagStage<KeyHistory> lagStage = new LagStage<>(
                new LagFeatureAppender(List.of("y1"), null),
                new LruKeyedState<>(2, () -> new KeyHistory(1)),
                sample -> sample.label,
                true);
        return new ForecastStage(
                lagStage,
                2,
                forecast -> forecast.liveOutputs =
                        new double[] {-forecast.sample.numbers.getValues()[0]},
                sample -> events.add("unpaired " + formatSample(sample)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void featuresArePairedWithLaterLabelOfSameKey(boolean restoresAfterEachSample) {
        ForecastStage stage = createStage();
        for (Sample input : List.of(
                createSample("a", 1, 10),
                createSample("a", 2, 20),
                createSample("b", 3, 30),
                createSample("a", 4, 40),
                createSample("a", 5, Double.NaN),
                createSample("a", 6, 60),
                createSample("a", 7, 70))) {
            Supplier<Forecast> forecast = stage::getCurrentForecast;
            stage.process(
                    input,
                    sample -> events.add("%s, predicted %s, last label %s"
                            .formatted(formatSample(sample), forecast.get().liveOutputs[0], forecast.get().lastLabel)));
            if (restoresAfterEachSample) {
                StoredState state = StateSerializer.save(stage);
                stage = createStage();
                StateSerializer.load(state, stage);
            }
        }

        assertThat(events)
                .containsExactly(
                        "unpaired x=1.0 -> 10.0",
                        "unpaired x=2.0 -> 20.0",
                        "unpaired x=3.0 -> 30.0",
                        "x=1.0 y1=10.0 -> 40.0, predicted -1.0, last label 10.0",
                        "unpaired x=5.0 -> NaN",
                        "x=4.0 y1=40.0 -> 60.0, predicted -4.0, last label 40.0",
                        "x=5.0 -> 70.0, predicted -5.0, last label NaN");
    }
}

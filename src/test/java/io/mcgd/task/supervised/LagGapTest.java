package io.mcgd.task.supervised;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.train.TrainerHarness;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that an unlabelled or rejected record is a step of its trajectory. */
class LagGapTest {
    /** Returns y[t] = -0.9 y[t-1] + noise, with {@code gapRecord} in place of a fifth of the records. */
    private static List<String> createSeries(String gapRecord) {
        Random random = new Random(1);
        double[] level = {0};
        return TrainerHarness.createRecords(6000, _ -> {
            level[0] = -0.9 * level[0] + random.nextGaussian();
            return random.nextInt(5) == 0 ? gapRecord : TrainerHarness.createRecord("y", level[0]);
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
lags=1         | {"y":null} | -1.8
lags=1         | {"y":      | -1.8
lags=1 ahead=1 | {"y":null} | -1.8
lags=1 ahead=2 | {"y":"a"}  | 1.62
""")
    void gapMakesLagMissing(String options, String gapRecord, double expectedPrediction) {
        List<String> records = createSeries(gapRecord);

        double prediction = new TrainerHarness(options).train(records).predict("{\"y_lag1\":2}");

        assertThat(prediction).isCloseTo(expectedPrediction, within(0.15));
        assertThat(new TrainerHarness(options).trainWithRestarts(records).predict("{\"y_lag1\":2}"))
                .isEqualTo(prediction);
    }

    @Test
    void scoringHasNoLagAfterUnlabelledRecord() {
        TrainerHarness harness = new TrainerHarness("lags=1").train(createSeries("{}"));

        List<double[]> predictions =
                harness.predictRecords(harness.buildServedModel(), List.of("{\"y\":2}", "{}", "{}"));

        assertThat(predictions.get(1)[0]).isCloseTo(-1.8, within(0.15));
        assertThat(predictions.get(2)[0]).isEqualTo(predictions.get(0)[0]);
    }

    @Test
    void jobWithValueTypingSkipsGaps() {
        List<String> records = createSeries("{}");

        assertThat(new TrainerHarness("lags=1 typing=value").train(records).predict("{\"y_lag1\":2}"))
                .isEqualTo(new TrainerHarness("lags=1 typing=value")
                        .train(records.stream()
                                .filter(record -> !record.equals("{}"))
                                .toList())
                        .predict("{\"y_lag1\":2}"));
    }
}

package io.mcgd.features;

import static io.mcgd.train.TrainerHarness.createRecords;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.config.MemoryBudget;
import io.mcgd.merge.MergedModelApplier;
import io.mcgd.merge.ParameterAverager;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.snapshot.SnapshotCodec;
import io.mcgd.train.TrainerHarness;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that the features of VW and LIBSVM lines mean what they mean to those tools. */
class ImplicitValuesTest {
    private final Random random = new Random(1);

    private static double[] predictLines(TrainerHarness harness, ServedModel model, String... lines) {
        return harness.predictRecords(model, List.of(lines)).stream()
                .mapToDouble(values -> values[0])
                .toArray();
    }

    private List<String> generateCenteredLines(int count) {
        return createRecords(count, _ -> {
            double a = 4 + random.nextGaussian();
            double b = 1 + random.nextGaussian();
            return "%s 1:%s 2:%s".formatted(a + b, a, b);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "step=0.1 decay=0", "max-features=16"})
    void bareTokenIsOneAndRepeatedNamesAddUp(String options) {
        List<String> tokens = List.of("", "cat", "cat:2", "cat:2 cat");
        TrainerHarness harness = new TrainerHarness("format=vw " + options)
                .train(createRecords(15, i -> "0 | filler" + i))
                .trainWithRestarts(createRecords(3000, _ -> {
                    int count = random.nextInt(4);
                    return count + " | " + tokens.get(count);
                }));

        assertThat(predictLines(
                        harness, harness.buildServedModel(), "|", "| cat", "| cat:1", "| cat cat", "| cat:1 cat:2"))
                .containsExactly(new double[] {0, 1, 1, 2, 3}, within(0.1));
    }

    @ParameterizedTest
    @ValueSource(doubles = {2, 0.5, 5})
    void tokenBecomesNumericWithoutJump(double value) {
        TrainerHarness harness =
                new TrainerHarness("format=vw").train(createRecords(2000, i -> i % 2 == 0 ? "3 | cat" : "0 | dog:0"));
        assertThat(harness.predict("| cat:2")).isCloseTo(6, within(0.05));

        harness.train(List.of(3 * value + " | cat:" + value, "3 | cat"));

        assertThat(harness.livePredictions.getLast()[0]).isCloseTo(3, within(0.15));
        assertThat(harness.servedPredictions.getLast()[0]).isCloseTo(3, within(0.15));
        assertThat(harness.predict("| cat")).isCloseTo(3, within(0.15));
    }

    @Test
    void omittedFeatureIsZeroEvenIfCentered() {
        TrainerHarness harness = new TrainerHarness("format=libsvm").trainWithRestarts(generateCenteredLines(3000));
        assertThat(harness.predict("0 2:1"))
                .isEqualTo(harness.predict("0 2:1 1:0"))
                .isCloseTo(1, within(0.01));

        harness.train(List.of("1 2:1"));

        assertThat(harness.livePredictions.getLast()[0]).isCloseTo(1, within(0.01));
        assertThat(harness.servedPredictions.getLast()[0]).isCloseTo(1, within(0.01));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            ''           ; a b b         ; a         ; false
            ''           ; a x:2         ; y:3       ; false
            ''           ; x:2           ; x:3       ; true
            ''           ; x:2 x:1       ; a         ; true
            ''           ; x             ; x:3       ; true
            ''           ; x:3           ; x         ; true
            scaling=none ; x:3 x:1       ; x         ; false
            typing=value ; x:2 x:1       ; x:3       ; false
            """)
    void format2IsRequiredOnlyIfRulesDiffer(String options, String evenLine, String oddLine, boolean expected) {
        TrainerHarness harness = new TrainerHarness("format=vw " + options)
                .train(createRecords(100, i -> i % 2 + " | " + (i % 2 == 0 ? evenLine : oddLine)));

        assertThat(harness.buildServedModel().requiresFormat2()).isEqualTo(expected);
        assertThat(SnapshotCodec.decode(harness.encodeSnapshot()).model().requiresFormat2())
                .isEqualTo(expected);
    }

    @Test
    void mergingMatchesTokensWithNumbersAndKeepsOmittedZero() {
        TrainerHarness first = new TrainerHarness("format=vw").train(createRecords(3000, i -> {
            double x = 4 + random.nextGaussian();
            return (x + 2 * (i % 2)) + " | x:" + x + (i % 2 == 0 ? "" : " cat");
        }));
        TrainerHarness second = new TrainerHarness("format=vw")
                .train(createRecords(3000, i -> 4 * (1 + i % 3) + " | cat:" + (1 + i % 3)));
        ServedModel merged = new ParameterAverager(MemoryBudget.forTopic(first.config, 2))
                .merge(first.buildServedModel(), second.buildServedModel(), 0.5);
        MergedModelApplier.apply(first.trainer, first.buildServedModel(), merged);

        for (ServedModel model : List.of(merged, first.buildServedModel())) {
            assertThat(predictLines(first, model, "|", "| x:5", "| cat", "| cat:2"))
                    .containsExactly(new double[] {0, 5, 3, 6}, within(0.1));
        }
    }
}

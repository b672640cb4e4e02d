package io.mcgd.merge;

import static io.mcgd.train.TrainerHarness.createRecord;
import static io.mcgd.train.TrainerHarness.createRecords;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.config.MemoryBudget;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.train.TrainerHarness;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests parameter averaging across models with different feature spaces and classes. */
class ParameterAveragerTest {
    private final Random random = new Random(4);

    /** The two partitions differ in feature scaling, feature order, and which numeric features are dense. */
    private TrainerHarness trainPartition(String options, boolean isSecond) {
        return new TrainerHarness(options).train(createRecords(3000, i -> {
            double a = (isSecond ? 3 : 1) + random.nextGaussian();
            Double b =
                    random.nextInt(3) == 0 || (isSecond && i == 0) ? null : random.nextGaussian() * (isSecond ? 2 : 1);
            b = !isSecond && i == 0 ? Double.valueOf(0) : b;
            String category = random.nextBoolean() ? "up" : "down";
            double y = (isSecond ? 2 : -1) * a + (b == null ? 4 : b) + (category.equals("up") ? 1 : 0);
            return isSecond
                    ? createRecord("word", category, "b", b, "a", a, "y", y)
                    : createRecord("a", a, "b", b, "word", category, "y", y);
        }));
    }

    private static final List<String> QUERIES = List.of(
            "{\"a\":2,\"b\":1,\"word\":\"up\"}",
            "{\"a\":0.5,\"word\":\"down\"}",
            "{\"a\":3,\"b\":-2,\"word\":\"down\"}");

    @ParameterizedTest
    @ValueSource(strings = {"", "step=0.05"})
    void linearModelsAverageInRawUnits(String options) {
        TrainerHarness first = trainPartition(options, false);
        TrainerHarness second = trainPartition(options, true);

        for (String query : QUERIES) {
            double expected = 0.75 * first.predict(query) + 0.25 * second.predict(query);
            for (ServedModel merged : List.of(
                    new ParameterAverager(MemoryBudget.forTopic(first.config, 2))
                            .merge(first.buildServedModel(), second.buildServedModel(), 0.25),
                    new ParameterAverager(MemoryBudget.forTopic(first.config, 2))
                            .merge(second.buildServedModel(), first.buildServedModel(), 0.75))) {
                assertThat(first.predictRecords(merged, List.of(query)).get(0)[0])
                        .isCloseTo(expected, within(1e-9));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "step=0.05", "hidden=4,3", "step=0.01 hidden=4"})
    void learnerServesAdoptedModel(String options) {
        TrainerHarness first = trainPartition(options, false);
        ServedModel merged = new ParameterAverager(MemoryBudget.forTopic(first.config, 2))
                .merge(first.buildServedModel(), trainPartition(options, true).buildServedModel(), 0.5);

        MergedModelApplier.apply(first.trainer, first.buildServedModel(), merged);

        for (String query : QUERIES) {
            assertThat(first.predict(query))
                    .isCloseTo(first.predictRecords(merged, List.of(query)).get(0)[0], within(0.05));
        }
    }

    @Test
    void classesAreMatchedByName() {
        IntFunction<String> recordGenerator = i -> createRecord("word", "w" + i % 3, "y", "c" + i % 3);
        TrainerHarness first =
                new TrainerHarness("task=multiclass").train(createRecords(600, i -> recordGenerator.apply(i % 2)));
        TrainerHarness second =
                new TrainerHarness("task=multiclass").train(createRecords(600, i -> recordGenerator.apply(2 - i % 2)));

        ServedModel merged = new ParameterAverager(MemoryBudget.forTopic(first.config, 2))
                .merge(first.buildServedModel(), second.buildServedModel(), 0.5);

        assertThat(merged.classes()).containsExactly("c0", "c1", "c2");
        for (int i = 0; i < 3; i++) {
            assertThat(first.predictRecords(merged, List.of(recordGenerator.apply(i)))
                            .get(0)[i])
                    .isGreaterThan(0.7);
        }
    }
}

package io.mcgd.task;

import static io.mcgd.train.TrainerHarness.createRecord;
import static io.mcgd.train.TrainerHarness.createRecords;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.config.MemoryBudget;
import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.RejectionReason;
import io.mcgd.features.FeatureIndex;
import io.mcgd.merge.ParameterAverager;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.train.TrainerCheckpoints;
import io.mcgd.train.TrainerHarness;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that no input makes a model exceed {@code --model-memory}, or takes every feature index. */
class ModelGrowthLimiterTest {
    private static final int BOUND_BYTES = 16 << 20;

    private final Random random = new Random(1);

    private static FeatureIndex getFeatureIndex(TrainerHarness harness) {
        return harness.trainer.getModel().getFeatureScaler().getFeatureSpace().getFeatureIndex();
    }

    private static void assertWithinBound(TrainerHarness harness) {
        // The state, its checkpoint and a snapshot exist at the same time.
        assertThat(2 * TrainerCheckpoints.save(harness.trainer).length + harness.encodeSnapshot().length)
                .isLessThan(BOUND_BYTES);
    }

    private List<String> generateLinearRecords(int count) {
        return createRecords(count, _ -> {
            double x = random.nextGaussian();
            return createRecord("x", x, "y", 2 * x);
        });
    }

    private static List<String> generateWordRecords(String prefix) {
        return createRecords(
                120,
                i -> createRecord(
                        "tags",
                        IntStream.range(0, 200)
                                .mapToObj(word -> prefix + i / 3 + "_" + word)
                                .toList(),
                        "y",
                        "c0"));
    }

    private static List<String> generateClassRecords(int count) {
        return createRecords(3 * count, i -> createRecord("y", "c" + i / 3));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "hidden=8", "step=0.1"})
    void featuresAfterManyClassesAreIgnored(String options) {
        TrainerHarness harness = new TrainerHarness("task=multiclass model-memory=16 " + options)
                .train(generateClassRecords(50))
                .trainWithRestarts(generateWordRecords("w"))
                .train(List.of(createRecord("y", "late")));

        assertThat(harness.rejections).isEmpty();
        assertThat(harness.trainer.getModel().getMemoryWarning().orElseThrow()).contains("--model-memory (16 MiB)");
        assertWithinBound(harness);
    }

    @Test
    void classesAfterManyFeaturesAreRejected() {
        TrainerHarness harness = new TrainerHarness("task=multiclass model-memory=16")
                .train(generateWordRecords("w"))
                .train(generateClassRecords(50));

        assertThat(harness.rejections)
                .isNotEmpty()
                .allMatch(it ->
                        it.reason() == RejectionReason.TOO_LARGE && it.cause().contains("--model-memory"));
        assertThat(harness.buildServedModel().classes()).contains("c0", "c1", "c2");
        assertWithinBound(harness);
    }

    @Test
    void statesAndActionsBeyondBoundAreRejected() {
        TrainerHarness harness = new TrainerHarness("task=control label=reward model-memory=16")
                .train(createRecords(
                        1200, i -> createRecord("obs", i, "action", i % 100, "reward", 1, "next_obs", i + 1)))
                .train(createRecords(
                        100, i -> createRecord("obs", 0, "action", 100 + i, "reward", 1, "terminated", true)));

        assertThat(harness.rejections)
                .allMatch(it -> it.cause().contains("--model-memory"))
                .anyMatch(it -> it.cause().startsWith("a new state"))
                .anyMatch(it -> it.cause().startsWith("the action"));
        assertThat(harness.trainer.getModel().getMemoryWarning()).isEmpty();
        assertWithinBound(harness);
    }

    @Test
    void mergedModelStaysWithinBound() {
        String options = "task=multiclass model-memory=16";
        TrainerHarness words = new TrainerHarness(options).configureForMerging().train(generateWordRecords("w"));
        TrainerHarness classes =
                new TrainerHarness(options).configureForMerging().train(generateClassRecords(100));
        MemoryBudget budget = MemoryBudget.forTopic(words.config, 2);

        for (List<TrainerHarness> order : List.of(List.of(words, classes), List.of(classes, words))) {
            ServedModel merged = new ParameterAverager(budget)
                    .merge(order.getFirst().buildServedModel(), order.getLast().buildServedModel(), 0.5);
            assertThat(budget.canHold(merged.features().getFeatureIndex().getSize(), merged.getOutputCount()))
                    .isTrue();
        }
    }

    @Test
    void longValuesAreHashed() {
        String padding = "z".repeat(2000);
        TrainerHarness harness = new TrainerHarness("model-memory=16 max-features=2048 categorical=body")
                .trainWithRestarts(createRecords(9000, i -> createRecord("body", padding + i % 600, "y", i % 2)));

        assertThat(getFeatureIndex(harness).hasOverflowed()).isTrue();
        assertThat(getFeatureIndex(harness).getNames()).hasSizeLessThan(400);
        assertThat(harness.predict(createRecord("body", padding + 599))
                        - harness.predict(createRecord("body", padding + 598)))
                .isCloseTo(1, within(0.2));
        assertWithinBound(harness);
    }

    @Test
    void longLabelIsRejected() {
        TrainerHarness harness =
                new TrainerHarness("task=multiclass").train(List.of(createRecord("y", "z".repeat(1025))));

        assertThat(harness.rejections).singleElement().matches(it -> it.reason() == RejectionReason.TOO_LARGE);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 75})
    void wideRecordAddsNoNames(int position) {
        String wideRecord = createRecord("\u6f22".repeat(400), Collections.nCopies(3000, 1), "y", 0);
        TrainerHarness harness = new TrainerHarness("max-features=2048")
                .train(generateLinearRecords(position))
                .trainWithRestarts(List.of(wideRecord))
                .train(generateLinearRecords(150));

        assertThat(getFeatureIndex(harness).getNames()).hasSizeLessThan(4);
        assertThat(harness.predict(createRecord("x", 2))).isCloseTo(4, within(0.2));
    }

    @Test
    void recurringWideRecordsAreLearned() {
        TrainerHarness harness = new TrainerHarness("max-features=2048").train(createRecords(300, _ -> {
            double x = random.nextGaussian();
            return createRecord("x", x, "v", Collections.nCopies(1500, 1), "y", 2 * x);
        }));

        assertThat(harness.rejections).isEmpty();
        assertThat(harness.buildServedModel().features().getDenseCount()).isEqualTo(1501);
        assertThat(harness.predict(createRecord("x", 2, "v", Collections.nCopies(1500, 1))))
                .isCloseTo(4, within(0.2));
    }

    @Test
    void wideFirstObservationIsRejected() {
        TrainerHarness harness = new TrainerHarness("task=value label=reward")
                .train(List.of(createRecord("obs", Collections.nCopies(2000, 1), "reward", 0, "terminated", true)))
                .train(createRecords(
                        300, i -> createRecord("obs", List.of(i % 2), "reward", i % 2, "terminated", true)));

        assertThat(harness.rejections).singleElement().matches(it -> it.cause().contains("2000 values"));
        assertThat(harness.predict(createRecord("obs", List.of(1)))).isCloseTo(1, within(0.1));
    }

    @Test
    void lagsLimitKeyCount() {
        assertThat(MemoryBudget.computeMaxKeyCount(new TrainerHarness("lags=2 model-memory=256").config, 1))
                .isEqualTo(262_144);
        assertThat(MemoryBudget.computeMaxKeyCount(new TrainerHarness("lags=1000 model-memory=256").config, 1))
                .isBetween(1000, (256 << 20) / 16_000);
    }

    @Test
    void storedBoundIsKeptUnlessHeapIsTooSmall() {
        Map<String, String> settings = new HashMap<>(new TrainerHarness("").config.getSettings());
        settings.put("model-memory", "32");
        assertThat(TrainingConfig.restore(settings, List.of("model-memory"))
                        .resumeWith(Map.of())
                        .get(Options.MODEL_MEMORY))
                .isEqualTo(32);

        settings.put("model-memory", "750000");
        TrainingConfig stored = TrainingConfig.restore(settings, List.of("model-memory"));
        assertThat(stored.resumeWith(Map.of()).get(Options.MODEL_MEMORY))
                .isEqualTo(new TrainerHarness("").config.get(Options.MODEL_MEMORY));
        assertThatThrownBy(MemoryBudget.forTopic(
                        TrainingConfig.restore(settings, List.of()).resumeWith(Map.of()), 1)::requireSufficientHeap)
                .hasMessageContaining("JAVA_OPTS=-Xmx1000112m");
        assertThat(stored.resumeWith(Map.of("model-memory", "64")).get(Options.MODEL_MEMORY))
                .isEqualTo(64);
        assertThat(stored.getSnapshotSettings()).doesNotContainKey("model-memory");
    }
}

package io.mcgd.task;

import static io.mcgd.train.TrainerHarness.createRecord;
import static io.mcgd.train.TrainerHarness.createRecords;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.config.MemoryBudget;
import io.mcgd.merge.MergedModelApplier;
import io.mcgd.merge.ParameterAverager;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.snapshot.SnapshotCodec;
import io.mcgd.train.TrainerHarness;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that a name is published only after three separate samples had it. */
class PrivacyFilterTest {
    private final Random random = new Random(1);

    private static String encodeText(TrainerHarness harness) {
        return new String(harness.encodeSnapshot(), UTF_8);
    }

    private static List<String> getNames(ServedModel model) {
        return model.features().getFeatureIndex().getNames();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "hidden=4", "step=0.02 decay=0", "max-features=512", "cross=email:site,email:x"})
    void rareValuesAndMapKeysAreOmitted(String options) {
        TrainerHarness harness = new TrainerHarness(options).trainWithRestarts(createRecords(2000, i -> {
            double x = random.nextGaussian();
            String email = "user" + i / 2 + "@example";
            return createRecord(
                    "x",
                    x,
                    "site",
                    "s" + i % 2,
                    "email",
                    email,
                    "tags",
                    List.of(email, email, email),
                    "scores",
                    Map.of(email, 1 + i % 2),
                    "y",
                    2 * x + i % 2);
        }));

        assertThat(encodeText(harness)).doesNotContain("@example").contains("site=s1");
        assertThat(harness.predict(createRecord("x", 1, "site", "s1"))).isCloseTo(3, within(0.4));
    }

    @Test
    void categoryIsPublishedWithAllThatItHasLearned() {
        TrainerHarness harness =
                new TrainerHarness("").train(createRecords(200, i -> createRecord("y", i % 2 * 2 - 1)));
        List<String> record = List.of(createRecord("user", "ann", "y", 1));

        assertThat(encodeText(harness.trainWithRestarts(record).trainWithRestarts(record)))
                .doesNotContain("ann");
        assertThat(harness.livePredictions.getLast()[0])
                .isGreaterThan(harness.livePredictions.get(200)[0]);
        assertThat(getNames(harness.trainWithRestarts(record).buildServedModel()))
                .contains("user=ann");
    }

    @Test
    void hashedIndexOfRareValueIsZero() {
        TrainerHarness harness = new TrainerHarness("max-features=16")
                .train(createRecords(150, i -> createRecord("user", "u" + i % 15, "y", 0)))
                .train(List.of(createRecord("user", "ann", "y", 5)));

        double[] weights = harness.buildServedModel().layers().getFirst().toArray();
        assertThat(weights).hasSize(48);
        assertThat(Arrays.copyOfRange(weights, 16, 48)).containsOnly(0);
    }

    @Test
    void rareClassIsOmitted() {
        TrainerHarness harness = new TrainerHarness("task=multiclass lags=1")
                .train(createRecords(
                        300, i -> createRecord("x", i % 2, "y", i % 150 == 0 ? "ann@example" : "c" + i % 2)));

        assertThat(encodeText(harness)).doesNotContain("@example");
        assertThat(harness.buildServedModel().classes()).containsExactly("c1", "c0");
        assertThat(harness.predict(createRecord("x", 1, "y_lag1", "c0"))).isGreaterThan(0.9);
    }

    @Test
    void integerStateIsPublishedAtOnce() {
        TrainerHarness harness = new TrainerHarness("task=value label=reward")
                .train(List.of(
                        createRecord("obs", 7, "reward", 2, "terminated", true),
                        createRecord("obs", "ann", "reward", 1, "next_obs", "ann"),
                        createRecord("obs", "ann", "reward", 1, "next_obs", "ann")));

        assertThat(getNames(harness.buildServedModel())).containsExactly("?intercept", "obs=7");
        assertThat(harness.predict(createRecord("obs", 7))).isEqualTo(2);
    }

    @Test
    void warmStartKeepsPublishedNames() {
        TrainerHarness initial =
                new TrainerHarness("").train(createRecords(30, i -> createRecord("c", "v" + i % 3, "y", i % 3)));
        TrainerHarness harness = new TrainerHarness("");
        harness.trainer.initializeFrom(SnapshotCodec.decode(initial.encodeSnapshot()));
        harness.train(Collections.nCopies(2, createRecord("c", "new", "y", 1)));

        assertThat(getNames(harness.buildServedModel())).containsExactly("?intercept", "c=v0", "c=v1", "c=v2");
    }

    @Test
    void unusedIndicesOfMergedModelTakeNewNames() {
        List<TrainerHarness> learners = Stream.of(1, 2)
                .map(partition -> new TrainerHarness("max-features=64")
                        .configureForMerging()
                        .train(createRecords(
                                400,
                                i -> createRecord(
                                        "site", "s" + partition + i % 2, "id", "i" + partition + i, "y", i % 2))))
                .toList();
        List<ServedModel> sent = learners.stream()
                .map(learner -> SnapshotCodec.decode(learner.encodeSnapshot()).model())
                .toList();
        ServedModel merged = new ParameterAverager(MemoryBudget.forTopic(learners.getFirst().config, 2))
                .merge(sent.getFirst(), sent.getLast(), 0.5);

        assertThat(getNames(merged)).containsExactly("?intercept", "site=s10", "site=s11", "site=s20", "site=s21");
        assertThat(merged.features().getFeatureIndex().getFeatureCount()).isEqualTo(192);
    }

    @Test
    void adoptionKeepsPrivateWeights() {
        TrainerHarness learner = new TrainerHarness("")
                .configureForMerging()
                .train(createRecords(200, i -> createRecord("user", i == 150 ? "ann" : "bob", "y", i == 150 ? 1 : 0)));
        TrainerHarness other = new TrainerHarness("")
                .configureForMerging()
                .train(createRecords(
                        200, i -> createRecord("user", i % 2 == 0 ? "ann" : "bob", "y", i % 2 == 0 ? 9 : 0)));
        TrainableModel model = learner.trainer.getModel();
        int index = model.getFeatureScaler().getFeatureSpace().getFeatureIndex().indexOf("user=ann");
        double expected = model.getLearner().getServedWeights().getFirst().get(index, 0);

        MergedModelApplier.apply(learner.trainer, learner.buildServedModel(), other.buildServedModel());

        assertThat(model.getLearner().getServedWeights().getFirst().get(index, 0))
                .isEqualTo(expected);
    }
}

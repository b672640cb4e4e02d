package io.mcgd.snapshot;

import static io.mcgd.train.TrainerHarness.createRecord;
import static io.mcgd.train.TrainerHarness.createRecords;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.merge.MergePolicy;
import io.mcgd.train.TrainerHarness;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that a record without a known category of a field gets that field's mean effect. */
class CategoryCenteringTest {
    private final Random random = new Random(1);

    /** The mean effect of {@code city} is 0.75 * 10 + 0.25 * 30, and that of the hour is 2. */
    private List<String> generateRecords() {
        return createRecords(4000, i -> {
            boolean isRome = random.nextInt(4) == 0;
            int hour = random.nextInt(5);
            double x = random.nextGaussian();
            List<String> tags = List.of("a", "b").subList(0, i % 3);
            return createRecord(
                    "x",
                    x,
                    "city",
                    isRome ? "rome" : "oslo",
                    "t",
                    "2024-02-28T1" + hour + ":00:00Z",
                    "tags",
                    tags,
                    "y",
                    x + (isRome ? 30 : 10) + hour + tags.size());
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "step=0.05 decay=0", "hidden=4"})
    void absentOrUnseenCategoryGetsMeanEffect(String options) {
        TrainerHarness harness = new TrainerHarness(options).trainWithRestarts(generateRecords());

        String time = "2024-02-28T14:00:00Z";
        assertThat(harness.predict(createRecord("x", 0, "t", time))).isCloseTo(19, within(0.5));
        assertThat(harness.predict(createRecord("x", 0, "t", time, "city", "lima")))
                .isCloseTo(19, within(0.5));
        assertThat(harness.predict(createRecord("x", 0, "city", "oslo"))).isCloseTo(12, within(0.5));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "hidden=4,3",
                "cross=city:t,city:x,city:tags",
                "max-features=16 cross=city:t",
                "no-intercept=true"
            })
    void predictionsForKnownCategoriesAreUnchanged(String options) {
        List<String> records = generateRecords().subList(0, 600);
        TrainerHarness harness = new TrainerHarness(options).train(records);
        List<double[]> centered = harness.predictRecords(harness.buildServedModel(), records);
        List<double[]> expected =
                harness.predictRecords(harness.configureForMerging().buildServedModel(), records);

        for (int i = 0; i < records.size(); i++) {
            assertThat(centered.get(i)).containsExactly(expected.get(i), within(1e-9));
        }
    }

    @Test
    void learnedEffectOfAbsenceIsKept() {
        TrainerHarness harness = new TrainerHarness("")
                .train(createRecords(
                        3000, i -> createRecord("city", i % 20 == 9 ? null : "oslo", "y", i % 20 == 9 ? 5 : 0)));

        assertThat(harness.predict("{}")).isCloseTo(5, within(0.3));
    }

    @Test
    void mergedModelIsCenteredOverAllPartitions() {
        TrainerHarness harness = new TrainerHarness("");
        MergePolicy policy = new MergePolicy(harness.config, Optional.empty(), 2);
        for (int partition = 0; partition < 2; partition++) {
            int period = partition == 0 ? 2 : 10;
            TrainerHarness learner = new TrainerHarness("")
                    .configureForMerging()
                    .train(createRecords(
                            2000,
                            i -> createRecord(
                                    "city", i % period == 0 ? "rome" : "oslo", "y", i % period == 0 ? 20 : 10)));
            policy.addContribution(
                    partition,
                    SnapshotFixtures.of(
                            1,
                            2000,
                            harness.config,
                            SnapshotCodec.decode(learner.encodeSnapshot()).model()));
        }
        ServedModel merged = policy.buildModel();

        assertThat(merged.features().hasCategoryFrequencies()).isFalse();
        assertThat(harness.predictRecords(merged, List.of("{}", createRecord("city", "rome"))).stream()
                        .mapToDouble(it -> it[0])
                        .toArray())
                .containsExactly(new double[] {13, 20}, within(0.1));
    }
}

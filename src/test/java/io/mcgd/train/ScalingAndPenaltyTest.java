package io.mcgd.train;

import static io.mcgd.train.TrainerHarness.createRecord;
import static io.mcgd.train.TrainerHarness.createRecords;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.snapshot.TrainingStatus;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that the optimizer, the scaling and the L2 penalty can be chosen independently. */
class ScalingAndPenaltyTest {
    private final Random random = new Random(7);

    /** The label is 5 + 2 z1 - z2, where the standardized features z1 and z2 have correlation 0.6. */
    private List<String> generateRecords(int count) {
        return createRecords(count, _ -> {
            double z1 = random.nextGaussian();
            double z2 = 0.6 * z1 + 0.8 * random.nextGaussian();
            return createRecord("a", 1000 + 500 * z1, "b", z2, "y", 5 + 2 * z1 - z2 + 0.3 * random.nextGaussian());
        });
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.1, 1, 10})
    void autoWithL2GivesRidgeSolution(double l2) {
        List<String> records = generateRecords(30_000);
        TrainerHarness harness = new TrainerHarness("optimizer=auto l2=" + l2).trainWithRestarts(records);

        // Cramer's rule. The covariances of the label with z1 and z2 are 1.4 and 0.2.
        double determinant = (1 + l2) * (1 + l2) - 0.36;
        double intercept = harness.predict(createRecord("a", 1000, "b", 0));
        assertThat(intercept).isCloseTo(5, within(0.03));
        assertThat(harness.predict(createRecord("a", 1500, "b", 0)) - intercept)
                .isCloseTo((1.4 * (1 + l2) - 0.6 * 0.2) / determinant, within(0.03));
        assertThat(harness.predict(createRecord("a", 1000, "b", 1)) - intercept)
                .isCloseTo((0.2 * (1 + l2) - 0.6 * 1.4) / determinant, within(0.03));
        assertThat(harness.trainer.getStatistics().convergence().status()).isEqualTo(TrainingStatus.CONVERGED);
        assertThat(TrainerCheckpoints.save(harness.trainer))
                .isEqualTo(
                        TrainerCheckpoints.save(new TrainerHarness("optimizer=auto l2=" + l2).train(records).trainer));
    }

    /** A category of frequency p and effect e has the ridge weight e p / (p + l2), also beyond the first 64 inputs. */
    @Test
    void l2ShrinksSparseCategories() {
        TrainerHarness harness = new TrainerHarness("optimizer=auto l2=0.01").train(createRecords(40_000, i -> {
            int category = i < 100 ? i : random.nextInt(100);
            return createRecord("c", "c" + category, "y", category % 2 == 0 ? 1 : -1);
        }));

        assertThat(harness.predict(createRecord("c", "c2"))).isCloseTo(0.5, within(0.05));
        assertThat(harness.predict(createRecord("c", "c91"))).isCloseTo(-0.5, within(0.05));
    }

    @ParameterizedTest
    @CsvSource({"optimizer=mcgd scaling=standard step=1, 0.15", "optimizer=auto scaling=none, 0.05"})
    void eachOptimizerAcceptsTheOtherScaling(String options, double tolerance) {
        TrainerHarness harness = new TrainerHarness(options).train(generateRecords(20_000));

        assertThat(harness.predict(createRecord("a", 1500, "b", 1))).isCloseTo(6, within(tolerance));
    }

    @Test
    void l2AloneSelectsMcgd() {
        assertThat(new TrainerHarness("l2=0.1").config.isAutoOptimizer()).isFalse();
    }

    @Test
    void autoRejectsL2ForTemporalDifferenceTasks() {
        assertThatThrownBy(() -> new TrainerHarness("task=value optimizer=auto l2=0.1"))
                .hasMessage("--l2 needs --optimizer mcgd.");
    }
}

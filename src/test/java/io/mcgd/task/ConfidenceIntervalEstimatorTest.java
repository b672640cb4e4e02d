package io.mcgd.task;

import static io.mcgd.train.TrainerHarness.createRecord;
import static io.mcgd.train.TrainerHarness.createRecords;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.snapshot.ConfidenceInterval;
import io.mcgd.snapshot.DiagnosticsSummary;
import io.mcgd.train.TrainerHarness;
import java.util.Random;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that confidence intervals cover the true weights, and that a reason is reported when they are omitted. */
class ConfidenceIntervalEstimatorTest {
    private final Random random = new Random(5);

    private static DiagnosticsSummary trainAndSummarize(String options, IntFunction<String> recordFactory) {
        return new TrainerHarness(options)
                .train(createRecords(40_000, recordFactory))
                .trainer
                .getSummary()
                .diagnostics();
    }

    @Test
    void intervalCoversWeightOfRareBinaryFeature() {
        DiagnosticsSummary summary = trainAndSummarize("", i -> {
            int promo = random.nextInt(200) == 0 ? 1 : 0;
            double x = random.nextGaussian();
            return createRecord("x", x, "promo", promo, "y", x + 5 * promo + random.nextGaussian());
        });

        assertThat(summary.missingIntervalsReason()).isEmpty();
        ConfidenceInterval promo = summary.intervals().get(2);
        assertThat(promo.lowerBound()).isBetween(4.0, 5.0);
        assertThat(promo.upperBound()).isBetween(5.0, 6.0);
    }

    @Test
    void frequentlyClippedFeatureDisablesIntervals() {
        DiagnosticsSummary summary = trainAndSummarize("", i -> {
            double x = Math.exp(1.5 * random.nextGaussian());
            return createRecord("x", x, "y", Math.min(x, 40) + random.nextGaussian());
        });

        assertThat(summary.intervals()).isEmpty();
        assertThat(summary.missingIntervalsReason()).isEqualTo("clipping biases the weight of x");
    }

    @Test
    void clippedFeatureWithoutEffectKeepsIntervals() {
        DiagnosticsSummary summary = trainAndSummarize("", i -> {
            double x = random.nextGaussian();
            return createRecord("x", x, "wait", random.nextExponential(), "y", x + random.nextGaussian());
        });

        assertThat(summary.intervals())
                .extracting(ConfidenceInterval::feature)
                .containsExactly("?intercept", "x", "wait");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "optimizer=mcgd"})
    void onlyCollinearFeaturesLoseIntervals(String options) {
        DiagnosticsSummary summary = trainAndSummarize(options, i -> {
            double a = random.nextGaussian();
            double b = random.nextGaussian();
            double x = random.nextGaussian();
            double rounded = Math.round(100 * (a + b)) / 100.0;
            return createRecord("a", a, "b", b, "total", rounded, "x", x, "y", a + x + random.nextGaussian());
        });

        assertThat(summary.intervals()).extracting(ConfidenceInterval::feature).containsExactly("x");
        assertThat(summary.missingIntervalsReason()).startsWith("collinearity").endsWith("of a, b, total");
    }

    @Test
    void featureDeterminedByCategoryHasNoInterval() {
        DiagnosticsSummary summary = trainAndSummarize("", i -> {
            int size = random.nextInt(4);
            return createRecord("price", 10 + 3 * size, "size", "s" + size, "y", size + random.nextGaussian());
        });

        assertThat(summary.intervals()).isEmpty();
        assertThat(summary.missingIntervalsReason()).startsWith("collinearity").endsWith("of price");
    }
}

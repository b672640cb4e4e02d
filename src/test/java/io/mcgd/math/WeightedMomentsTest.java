package io.mcgd.math;

import static io.mcgd.math.MatrixFixtures.TOLERANCE;
import static io.mcgd.state.CheckpointAssertions.assertResumesIdentically;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the moments and the significance test against their closed forms. */
class WeightedMomentsTest {
    private final WeightedMoments all = new WeightedMoments();
    private final WeightedMoments subset = new WeightedMoments();

    private void addToSubset(double value, double weight) {
        all.add(value, weight);
        subset.add(value, weight);
    }

    @Test
    void decayScalesTheWeightsOfEarlierValues() {
        all.add(2, 6);
        all.decay(0.5);
        addToSubset(6, 1);

        assertThat(all.getMean()).isEqualTo(3);
        assertThat(all.getVariance()).isEqualTo((3 * 1 + 1 * 9) / 4.0);
        // The difference of the means is 3/4 of the second value minus 3/4 of the first.
        assertThat(all.computeVarianceFactor(subset)).isCloseTo(2 * 0.75 * 0.75, TOLERANCE);
    }

    /** After 100 zeros, k equal values differ by more than 5 standard errors if {@code 1/k - 1/(100 + k) < 1/25}. */
    @ParameterizedTest
    @CsvSource({"1, 20, false", "1, 21, true", "1e9, 20, false", "0, 100, false"})
    void significanceDependsOnCountAndNotOnMagnitude(double value, int count, boolean expectedDifference) {
        IntStream.range(0, 100).forEach(_ -> all.add(0, 1));
        IntStream.range(0, count).forEach(_ -> addToSubset(value, 1));
        double varianceFactor = all.computeVarianceFactor(subset);

        assertThat(varianceFactor).isCloseTo(1.0 / count - 1.0 / (100 + count), TOLERANCE);
        assertThat(all.differsFrom(subset, varianceFactor)).isEqualTo(expectedDifference);
    }

    @Test
    void resumesIdentically() {
        subset.add(1, 0.1);

        assertResumesIdentically(WeightedMoments::new, moments -> moments::serialize, 5, (moments, random, _) -> {
            moments.add(random.nextGaussian(), 1 + random.nextDouble());
            return new double[] {moments.getMean(), moments.getVariance(), moments.computeVarianceFactor(subset)};
        });
    }
}

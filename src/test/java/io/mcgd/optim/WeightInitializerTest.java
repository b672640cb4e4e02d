package io.mcgd.optim;

import static io.mcgd.math.MatrixFixtures.computeDotProduct;
import static io.mcgd.math.MatrixFixtures.createArray;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.mcgd.model.ParameterLayout;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the distribution and the seeding of initial weights. */
class WeightInitializerTest {
    private static double[] generateWeights(int layer, long seed, int rowCount) {
        WeightInitializer initializer = WeightInitializer.of(new ParameterLayout(List.of(4, 4)), layer, seed);
        return createArray(10_000, i -> initializer.getInitialWeight(i % rowCount, i / rowCount, rowCount));
    }

    @ParameterizedTest
    @CsvSource({"8, 8", "64, 64", "1000, 64"})
    void hiddenWeightsHaveHeVariance(int rowCount, int fanIn) {
        double[] weights = generateWeights(0, 1, rowCount);

        assertThat(Arrays.stream(weights).sum() / weights.length).isCloseTo(0, within(0.04 * Math.sqrt(2.0 / fanIn)));
        assertThat(computeDotProduct(weights, weights) / weights.length).isCloseTo(2.0 / fanIn, withinPercentage(4));
    }

    @Test
    void weightsDependOnSeedLayerRowAndColumn() {
        double[] weights = generateWeights(0, 1, 8);

        assertThat(weights)
                .isEqualTo(generateWeights(0, 1, 8))
                .isNotEqualTo(generateWeights(0, 2, 8))
                .isNotEqualTo(generateWeights(1, 1, 8));
        assertThat(Arrays.stream(weights).distinct().count()).isEqualTo(weights.length);
    }

    @Test
    void outputLayerStartsAtZero() {
        assertThat(generateWeights(2, 1, 8)).isEqualTo(new double[10_000]);
    }
}

package io.mcgd.optim.mcgd;

import static io.mcgd.state.CheckpointAssertions.assertResumesIdentically;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the lazy iterate and sum against a weight that is updated on every step. */
class LazyScaleFactorTest {
    private static void applyStep(LazyScaleFactor lazy, double stepSize, double shrinkFactor) {
        lazy.addIterateToAverage(stepSize);
        lazy.scale *= shrinkFactor;
        if (lazy.scale < LazyScaleFactor.MIN_SCALE) {
            lazy.endEpoch();
        }
    }

    /** The weight is 1 at the start of {@code firstEpoch}, and is not accessed for {@code epochCount} epochs. */
    @ParameterizedTest
    @CsvSource({"0, 1", "0, 3", "2, 8", "2, 12"})
    void deferredEpochsEqualEagerUpdates(int firstEpoch, int epochCount) {
        Random random = new Random(1);
        LazyScaleFactor lazy = new LazyScaleFactor();
        double weight = 1;
        double weightedSum = 0;
        double stepSum = 0;
        while (lazy.getEpoch() < firstEpoch + epochCount) {
            double stepSize = random.nextDouble();
            double shrinkFactor = random.nextDouble();
            if (lazy.getEpoch() >= firstEpoch) {
                weightedSum += stepSize * weight;
                weight *= shrinkFactor;
            }
            stepSum += stepSize;
            applyStep(lazy, stepSize, shrinkFactor);
        }

        assertThat(lazy.computeCumulativeScale(firstEpoch, lazy.getEpoch()))
                .isCloseTo(weight, within(epochCount > 8 ? 1e-32 : 1e-12 * weight));
        assertThat(lazy.computeSumCoefficient(firstEpoch, lazy.getEpoch())).isCloseTo(weightedSum, within(1e-12));
        assertThat(lazy.stepSum).isEqualTo(stepSum);
    }

    @Test
    void resumesIdentically() {
        assertResumesIdentically(LazyScaleFactor::new, lazy -> lazy::serialize, 40, (lazy, random, _) -> {
            applyStep(lazy, random.nextDouble(), random.nextDouble());
            return new double[] {
                lazy.scale, lazy.scaledStepSum, lazy.stepSum, lazy.computeSumCoefficient(0, lazy.getEpoch())
            };
        });
    }
}

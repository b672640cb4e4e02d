package io.mcgd.math;

import static io.mcgd.math.MatrixFixtures.TOLERANCE;
import static io.mcgd.state.CheckpointAssertions.assertResumesIdentically;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

/** Tests the running means against their closed forms. */
class DecayingMeanTest {
    @Test
    void defaultMeanWeightsEachValueByItsIndex() {
        DecayingMean mean = new DecayingMean();
        double weightedSum = 0;
        for (int n = 1; n <= 100; n++) {
            weightedSum += n * Math.sin(n);
            assertThat(mean.add(Math.sin(n))).isCloseTo(weightedSum / (n * (n + 1) / 2.0), TOLERANCE);
        }
    }

    @Test
    void windowedMeanIsArithmeticThenExponential() {
        DecayingMean mean = DecayingMean.withWindow(4);

        assertThat(DoubleStream.of(2, 4, 6, 4, 0, 0).map(mean::add).toArray())
                .containsExactly(new double[] {2, 3, 4, 4, 3, 2.25}, TOLERANCE);
    }

    @Test
    void gainHasLowerBoundUntilCleared() {
        DecayingMean mean = new DecayingMean();
        mean.set(1_000_000, 0);
        assertThat(mean.add(1)).isEqualTo(1e-4);

        mean.clear();
        assertThat(mean.isEmpty()).isTrue();
        assertThat(mean.add(7)).isEqualTo(7);
    }

    @Test
    void resumesIdentically() {
        assertResumesIdentically(DecayingMean::new, mean -> mean::serialize, 5, (mean, random, _) ->
                new double[] {mean.add(random.nextGaussian())});
    }
}

package io.mcgd.optim;

import static io.mcgd.math.MatrixFixtures.TOLERANCE;
import static io.mcgd.math.MatrixFixtures.sampleGaussians;
import static io.mcgd.state.CheckpointAssertions.assertResumesIdentically;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tests the divisor against its closed form. */
class GradientNormalizerTest {
    private final GradientNormalizer normalizer = new GradientNormalizer(5);

    @Test
    void squaredDivisorIsRunningMeanSquare() {
        assertThat(normalizer.updateSquaredDivisor(new double[] {3, -3})).isEqualTo(9);
        assertThat(normalizer.updateSquaredDivisor(new double[] {0, 6})).isCloseTo((9 + 2 * 18) / 3.0, TOLERANCE);
        assertThat(normalizer.getLastMeanSquare()).isEqualTo(18);
    }

    @Test
    void outlierIsNormalizedToMaxRatio() {
        IntStream.range(0, 1000).forEach(_ -> normalizer.updateSquaredDivisor(new double[] {1, 1}));

        assertThat(1e6 / Math.sqrt(normalizer.updateSquaredDivisor(new double[] {1e6, -1e6})))
                .isCloseTo(5, TOLERANCE);
    }

    @Test
    void resumesIdentically() {
        assertResumesIdentically(() -> new GradientNormalizer(5), 5, (subject, random, _) ->
                new double[] {subject.updateSquaredDivisor(sampleGaussians(random, 3))});
    }
}

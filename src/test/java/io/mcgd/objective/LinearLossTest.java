package io.mcgd.objective;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that the coefficients of the loss are its gradient. */
class LinearLossTest {
    private final LinearLoss loss = new LinearLoss();

    @Test
    void lossAndGradientUseOnlyTheOutputsFromOffset() {
        System.arraycopy(new double[] {2, -3}, 0, loss.resetCoefficients(2), 0, 2);
        double[] outputs = {100, 5, 7, 100};
        double[] gradients = {9, 9, 9, 9};

        loss.computeGradients(outputs, 1, 2, Double.NaN, gradients);

        assertThat(loss.computeLoss(outputs, 1, 2, Double.NaN)).isEqualTo(2 * 5 - 3 * 7);
        assertThat(gradients).containsExactly(9, 2, -3, 9);
        assertThat(loss.computeSecantCurvature(outputs, 1, 2, Double.NaN, gradients))
                .isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void resetDiscardsEarlierCoefficients(int outputCount) {
        Arrays.fill(loss.resetCoefficients(2), 1);

        assertThat(loss.resetCoefficients(outputCount)).containsExactly(new double[outputCount]);
    }
}

package io.mcgd.optim.ensemble;

import static io.mcgd.math.MatrixFixtures.TOLERANCE;
import static io.mcgd.math.MatrixFixtures.captureOutput;
import static io.mcgd.math.MatrixFixtures.computeDotProduct;
import static io.mcgd.math.MatrixFixtures.computeProduct;
import static io.mcgd.math.MatrixFixtures.createArray;
import static io.mcgd.math.MatrixFixtures.sampleGaussians;
import static io.mcgd.math.MatrixFixtures.sampleInput;
import static io.mcgd.math.MatrixFixtures.sampleMatrix;
import static io.mcgd.math.MatrixFixtures.toDenseArray;
import static io.mcgd.state.CheckpointAssertions.assertResumesIdentically;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.optim.WeightInitializer;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the hidden layer against a dense implementation of normalized AdaGrad. */
class AdaGradHiddenLayerTest {
    private static final int ROW_COUNT = 6;
    private static final int UNIT_COUNT = 3;
    private static final WeightInitializer INITIALIZER = new WeightInitializer(1, 0, true);

    private final Random random = new Random(1);
    private final AdaGradHiddenLayer layer = createLayer();

    private static AdaGradHiddenLayer createLayer() {
        AdaGradHiddenLayer created = new AdaGradHiddenLayer(UNIT_COUNT, INITIALIZER);
        created.grow(ROW_COUNT);
        return created;
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e-6, 1, 1e6})
    void stepsMatchReferenceAtAnyGradientScale(double gradientScale) {
        double[] expected = createArray(
                ROW_COUNT * UNIT_COUNT, i -> INITIALIZER.getInitialWeight(i / UNIT_COUNT, i % UNIT_COUNT, ROW_COUNT));
        double[] curvatureSums = new double[ROW_COUNT];
        double weightedGradientSum = 0;
        double weightedInputSum = 0;
        for (int n = 1; n <= 20; n++) {
            SparseVector x = sampleInput(random, 2, ROW_COUNT);
            double[] input = toDenseArray(x, ROW_COUNT);
            double[] gradients = sampleGaussians(random, UNIT_COUNT);
            double meanSquare = computeDotProduct(gradients, gradients) / UNIT_COUNT;
            weightedGradientSum += n * meanSquare;
            weightedInputSum += n * computeDotProduct(input, input);
            double weightSum = n * (n + 1) / 2.0;
            double stepSize = 0.5 * weightSum / Math.sqrt(weightedGradientSum * weightedInputSum);
            for (int row = 0; row < ROW_COUNT; row++) {
                curvatureSums[row] += input[row] * input[row] * meanSquare * weightSum / weightedGradientSum;
                for (int unit = 0; unit < UNIT_COUNT; unit++) {
                    expected[row * UNIT_COUNT + unit] -=
                            stepSize * gradients[unit] * input[row] / Math.sqrt(1 + curvatureSums[row]);
                }
            }

            layer.step(x, createArray(UNIT_COUNT, unit -> gradientScale * gradients[unit]), n);
        }

        assertThat(layer.getServedWeights().toArray()).containsExactly(expected, TOLERANCE);
    }

    @Test
    void zeroGradientLeavesWeightsUnchanged() {
        layer.step(sampleInput(random, 2, ROW_COUNT), new double[UNIT_COUNT], 1);

        assertThat(layer.getServedWeights().toArray())
                .containsExactly(createLayer().getServedWeights().toArray());
    }

    @Test
    void addedWeightsChangeLiveOutputsButNotFrozenOutputs() {
        SparseVector x = sampleInput(random, 2, ROW_COUNT);
        double[] initial = computeProduct(layer.getServedWeights(), x);
        WeightStore deltas = sampleMatrix(random, ROW_COUNT, UNIT_COUNT);
        layer.freeze(0);

        layer.addToWeights(deltas);

        assertThat(captureOutput(layer::multiplyFrozen, x, UNIT_COUNT)).containsExactly(initial, TOLERANCE);
        assertThat(captureOutput(layer::multiply, x, UNIT_COUNT))
                .containsExactly(
                        createArray(UNIT_COUNT, unit -> initial[unit] + computeProduct(deltas, x)[unit]), TOLERANCE);
    }

    @Test
    void resumesIdentically() {
        assertResumesIdentically(AdaGradHiddenLayerTest::createLayer, 20, (subject, source, step) -> {
            if (step % 7 == 0) {
                subject.freeze(2);
            }
            SparseVector x = sampleInput(source, 2, ROW_COUNT);
            double[] frozenOutputs = captureOutput(subject::multiplyFrozen, x, UNIT_COUNT);
            subject.step(x, sampleGaussians(source, UNIT_COUNT), step + 1);
            return frozenOutputs;
        });
    }
}

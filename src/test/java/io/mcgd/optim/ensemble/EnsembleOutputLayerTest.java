package io.mcgd.optim.ensemble;

import static io.mcgd.math.MatrixFixtures.TOLERANCE;
import static io.mcgd.math.MatrixFixtures.captureOutput;
import static io.mcgd.math.MatrixFixtures.computeProduct;
import static io.mcgd.math.MatrixFixtures.createArray;
import static io.mcgd.math.MatrixFixtures.toDenseArray;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.model.Mlp;
import io.mcgd.objective.SoftmaxLoss;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that the served weights and the layer compute the same function, and that transformations preserve it. */
class EnsembleOutputLayerTest {
    private static final int OUTPUT_COUNT = 3;

    private final Random random = new Random(1);
    private final EnsembleFixture ensemble = EnsembleFixture.of(new SoftmaxLoss(), Mlp.LINEAR, true);
    private final EnsembleOutputLayer layer = ensemble.layer();
    private final SparseVector x = EnsembleFixture.sampleFeatures(random);
    private double[] liveOutputs;
    private double[] servedOutputs;

    @BeforeEach
    void trainAndFreeze() {
        IntStream.range(0, 30).forEach(_ -> ensemble.trainOnRandomSample(random));
        // Distinct non-zero weights that do not sum to 1, so that each expert and the base model contribute.
        Arrays.setAll(layer.servedStacker.getWeights(), expert -> 0.05 * (expert + 1));
        layer.freeze(4);
        liveOutputs = captureOutput(layer::multiply, x, OUTPUT_COUNT);
        servedOutputs = computeProduct(layer.getServedWeights(), x);
    }

    private void assertOutputs(SparseVector input, double[] expectedLive, double[] expectedServed) {
        assertThat(captureOutput(layer::multiply, input, expectedLive.length)).containsExactly(expectedLive, TOLERANCE);
        assertThat(computeProduct(layer.getServedWeights(), input)).containsExactly(expectedServed, TOLERANCE);
    }

    private void assertFrozenOutputsEqualServedOutputs() {
        assertThat(captureOutput(layer::multiplyFrozen, x, OUTPUT_COUNT)).containsExactly(servedOutputs, TOLERANCE);
    }

    @Test
    void frozenOutputsEqualProductWithWeightsServedAtFreeze() {
        IntStream.range(0, 10).forEach(_ -> ensemble.trainOnRandomSample(random));
        ensemble.learner().onDrift();

        assertFrozenOutputsEqualServedOutputs();
        assertThat(computeProduct(layer.getServedWeights(), x)).isNotEqualTo(servedOutputs);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 69})
    void rescalePreservesFunction(int row) {
        double[] rescaled = toDenseArray(x, EnsembleFixture.FEATURE_COUNT);
        rescaled[row] = (rescaled[row] - 3) / 0.25;

        layer.rescale(row, 0.25, 0, 3);

        assertOutputs(SparseVector.of(rescaled), liveOutputs, servedOutputs);
        assertFrozenOutputsEqualServedOutputs();
    }

    @Test
    void addedOutputIsZeroAndPreservesOtherOutputs() {
        layer.addOutput();

        assertOutputs(x, Arrays.copyOf(liveOutputs, OUTPUT_COUNT + 1), Arrays.copyOf(servedOutputs, OUTPUT_COUNT + 1));
    }

    @Test
    void addedInterceptShiftsLiveAndServedOutputs() {
        layer.addToWeights(WeightStore.of(new double[] {0, 1, 2}, 1, OUTPUT_COUNT));

        assertOutputs(
                x,
                createArray(OUTPUT_COUNT, i -> liveOutputs[i] + i),
                createArray(OUTPUT_COUNT, i -> servedOutputs[i] + i));
        assertFrozenOutputsEqualServedOutputs();
    }
}

package io.mcgd.optim.td;

import static io.mcgd.math.MatrixFixtures.TOLERANCE;
import static io.mcgd.math.MatrixFixtures.captureOutput;
import static io.mcgd.math.MatrixFixtures.computeProduct;
import static io.mcgd.math.MatrixFixtures.sampleGaussians;
import static io.mcgd.math.MatrixFixtures.sampleInput;
import static io.mcgd.math.MatrixFixtures.sampleMatrix;
import static io.mcgd.state.CheckpointAssertions.assertResumesIdentically;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.math.SparseVector;
import io.mcgd.optim.WeightInitializer;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the step sizes and the average of a TD layer against closed forms. */
class TdLayerTest {
    private static final int ROW_COUNT = 5;

    private final Random random = new Random(1);
    private final SparseVector x = sampleInput(random, 3, ROW_COUNT);
    private final TdLayer layer = createLayer();

    private static TdLayer createLayer() {
        TdLayer created = new TdLayer(2, new WeightInitializer(1, 0, false));
        created.grow(ROW_COUNT);
        return created;
    }

    private void assertLiveOutputs(SparseVector input, double... expected) {
        assertThat(captureOutput(layer::multiply, input, expected.length)).containsExactly(expected, TOLERANCE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void outputStepRemovesRateOfErrorAndSharesHalfWithOtherActions(boolean decorrelates) {
        layer.applyOutputStep(x, new double[] {-8, 0}, 0.25, decorrelates);

        assertLiveOutputs(x, 2, 1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void outputStepOnHighLeverageInputStopsAtTarget(boolean decorrelates) {
        IntStream.range(0, 100).forEach(_ -> layer.applyOutputStep(x, new double[2], 0.25, decorrelates));
        SparseVector outlier = SparseVector.of(0, 1000, -1000);

        layer.applyOutputStep(outlier, new double[] {-8, 0}, 0.25, decorrelates);

        assertLiveOutputs(outlier, 8, 4);
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e-6, 1e6})
    void hiddenStepChangesActivationsByRateAtAnyGradientScale(double scale) {
        // The root mean square of (1, -7) is 5.
        layer.applyHiddenStep(x, new double[] {scale, -7 * scale}, 0.01);

        assertLiveOutputs(x, -0.01 / 5, 0.07 / 5);
    }

    @Test
    void averageIsServedAndFrozen() {
        layer.applyOutputStep(x, new double[] {-8, 0}, 1, true);
        layer.updateAverage(0.25);
        layer.freeze(0);
        layer.updateAverage(0.5);
        layer.addOutput();

        assertLiveOutputs(x, 8, 4, 0);
        assertThat(captureOutput(layer::multiplyFrozen, x, 3)).containsExactly(new double[] {2, 1, 0}, TOLERANCE);
        assertThat(computeProduct(layer.getServedWeights(), x)).containsExactly(new double[] {5, 2.5, 0}, TOLERANCE);
    }

    @Test
    void rescalePreservesFunction() {
        layer.addToWeights(sampleMatrix(random, ROW_COUNT, 2));
        double[] expected = computeProduct(layer.getIterate(), SparseVector.of(1, 7));

        layer.rescale(1, 2, 0, 3);

        assertLiveOutputs(SparseVector.of(1, 2), expected);
        assertThat(computeProduct(layer.getServedWeights(), SparseVector.of(1, 2)))
                .containsExactly(expected, TOLERANCE);
    }

    @Test
    void resumesIdentically() {
        assertResumesIdentically(TdLayerTest::createLayer, 20, (subject, source, step) -> {
            if (step == 0) {
                subject.addOutput();
            }
            SparseVector input = sampleInput(source, 3, ROW_COUNT);
            subject.applyHiddenStep(input, sampleGaussians(source, 3), 0.01);
            subject.applyOutputStep(input, sampleGaussians(source, 3), 0.25, true);
            subject.updateAverage(0.1);
            if (step % 7 == 0) {
                subject.freeze(0);
            }
            return captureOutput(subject::multiplyFrozen, input, 3);
        });
    }
}

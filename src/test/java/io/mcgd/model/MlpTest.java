package io.mcgd.model;

import static io.mcgd.math.MatrixFixtures.TOLERANCE;
import static io.mcgd.math.MatrixFixtures.computeDotProduct;
import static io.mcgd.math.MatrixFixtures.createArray;
import static io.mcgd.math.MatrixFixtures.sampleGaussians;
import static io.mcgd.math.MatrixFixtures.sampleInput;
import static io.mcgd.math.MatrixFixtures.sampleMatrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Tests the forward pass against a worked example, and the backward pass against finite differences. */
class MlpTest {
    private static final int FEATURE_COUNT = 7;
    private static final int OUTPUT_COUNT = 3;
    static final List<Mlp> MODELS = List.of(Mlp.LINEAR, new Mlp(List.of(5)), new Mlp(List.of(6, 4)));

    private final Random random = new Random(1);

    /** The loss is the dot product of the outputs and {@code outputGradient}. */
    @SuppressWarnings("ArrayRecordComponent") // Instances are never compared.
    private record LinearLossSample(SparseVector features, double[] outputGradient) {}

    private LinearLossSample createSample() {
        return new LinearLossSample(sampleInput(random, 3, FEATURE_COUNT), sampleGaussians(random, OUTPUT_COUNT));
    }

    private List<WeightStore> sampleWeights(ParameterLayout layout) {
        return IntStream.range(0, layout.getLayerCount())
                .mapToObj(layer -> sampleMatrix(
                        random, layout.getRowCount(layer, FEATURE_COUNT), layout.getColumnCount(layer, OUTPUT_COUNT)))
                .toList();
    }

    private static double computeLoss(
            Mlp model, List<WeightStore> weights, LinearLossSample sample, Activations activations) {
        double[] outputs = new double[sample.outputGradient.length];
        model.forward(DifferentiableParameters.of(weights), sample.features, activations, outputs);
        return computeDotProduct(outputs, sample.outputGradient);
    }

    private static double[] computeGradient(Mlp model, List<WeightStore> weights, List<LinearLossSample> minibatch) {
        Activations activations = new Activations(model.getLayout());
        DenseGradient gradient = new DenseGradient(model.getLayout());
        gradient.resizeLike(weights);
        for (LinearLossSample sample : minibatch) {
            computeLoss(model, weights, sample, activations);
            model.backward(DifferentiableParameters.of(weights), activations, sample.outputGradient, gradient);
        }
        return new WeightFlattener(model.getLayout(), true).flatten(gradient.getLayers());
    }

    @Test
    void forwardPassRectifiesUnitsAndAddsSkipConnection() {
        Mlp model = new Mlp(List.of(2, 1));
        List<WeightStore> weights = List.of(
                WeightStore.of(new double[] {1, 1, 1, -1}, 2, 2),
                WeightStore.of(new double[] {2, 50, -1}, 3, 1),
                WeightStore.of(new double[] {100, 10, 1}, 3, 1));
        LinearLossSample sample = new LinearLossSample(SparseVector.of(1, 3), new double[] {1});

        // The first layer's units are 4 and 0, and the second layer's unit is 2 * 4 - 1.
        assertThat(computeLoss(model, weights, sample, new Activations(model.getLayout())))
                .isEqualTo(100 * 7 + 10 + 3);
    }

    @ParameterizedTest
    @FieldSource("MODELS")
    void backwardPassMatchesFiniteDifferences(Mlp model) {
        List<WeightStore> weights = sampleWeights(model.getLayout());
        LinearLossSample sample = createSample();
        Activations activations = new Activations(model.getLayout());
        DoubleStream.Builder expected = DoubleStream.builder();
        double delta = 1e-5;
        for (WeightStore layer : weights) {
            for (int row = 0; row < layer.getRowCount(); row++) {
                for (int column = 0; column < layer.getColumnCount(); column++) {
                    layer.add(row, column, delta);
                    double upperLoss = computeLoss(model, weights, sample, activations);
                    layer.add(row, column, -2 * delta);
                    expected.add((upperLoss - computeLoss(model, weights, sample, activations)) / (2 * delta));
                    layer.add(row, column, delta);
                }
            }
        }

        double[] gradient = computeGradient(model, weights, List.of(sample));

        assertThat(gradient).containsExactly(expected.build().toArray(), within(1e-7));
        assertThat(Arrays.stream(gradient, 0, weights.getFirst().toArray().length))
                .anyMatch(value -> value != 0);
    }

    @ParameterizedTest
    @FieldSource("MODELS")
    void minibatchGradientIsSumOfSampleGradients(Mlp model) {
        List<WeightStore> weights = sampleWeights(model.getLayout());
        List<LinearLossSample> minibatch =
                Stream.generate(this::createSample).limit(4).toList();
        List<double[]> gradients = minibatch.stream()
                .map(sample -> computeGradient(model, weights, List.of(sample)))
                .toList();

        assertThat(computeGradient(model, weights, minibatch))
                .containsExactly(
                        createArray(
                                gradients.getFirst().length,
                                i -> gradients.stream()
                                        .mapToDouble(gradient -> gradient[i])
                                        .sum()),
                        TOLERANCE);
    }
}

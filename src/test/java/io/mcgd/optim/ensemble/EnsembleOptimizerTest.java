package io.mcgd.optim.ensemble;

import static io.mcgd.math.MatrixFixtures.TOLERANCE;
import static io.mcgd.math.MatrixFixtures.createArray;
import static io.mcgd.state.CheckpointAssertions.assertResumesIdentically;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.math.SparseVector;
import io.mcgd.model.Mlp;
import io.mcgd.objective.BinaryLoss;
import io.mcgd.objective.Loss;
import io.mcgd.objective.RegressionLosses;
import io.mcgd.objective.ScalarLoss;
import io.mcgd.objective.SoftmaxLoss;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Tests the implicit steps of the experts, and their average. */
class EnsembleOptimizerTest {
    private static final Loss SQUARED = new RegressionLosses.Squared();
    static final List<ScalarLoss> SCALAR_LOSSES = List.of(
            new RegressionLosses.Squared(),
            new RegressionLosses.Absolute(),
            new RegressionLosses.Huber(1),
            new RegressionLosses.Quantile(0.9),
            BinaryLoss.LOGISTIC,
            BinaryLoss.HINGE);
    static final List<Loss> LOSSES = List.of(SQUARED, BinaryLoss.LOGISTIC, new SoftmaxLoss());

    private final Random random = new Random(1);

    /** An implicit step removes the fraction g / (1 + g) of the error, where an explicit step would remove g. */
    @Test
    void firstStepEqualsProximalStepOfSquaredLoss() {
        EnsembleFixture ensemble = EnsembleFixture.of(SQUARED, Mlp.LINEAR, false);
        SparseVector x = SparseVector.of(0, 3, 4);
        double adaGradGain = (9 / Math.sqrt(1 + 9) + 16 / Math.sqrt(1 + 16)) / 5;
        double[] gains = {1.5 * adaGradGain, 1.5 * adaGradGain, 5 * adaGradGain, 100, 25, 0.01, 10, 0.1, 0};

        ensemble.trainOnSample(x, 7, 1);

        assertThat(ensemble.evaluateExperts(x))
                .containsExactly(createArray(gains.length, i -> 7 * gains[i] / (1 + gains[i])), TOLERANCE);
    }

    @ParameterizedTest
    @FieldSource("SCALAR_LOSSES")
    void implicitStepNeverOvershoots(ScalarLoss loss) {
        EnsembleFixture ensemble = EnsembleFixture.of(loss, Mlp.LINEAR, true);
        // The first two labels span the range of all later ones, so none is clipped.
        ensemble.trainOnSample(EnsembleFixture.sampleFeatures(random), 0, 1);
        ensemble.trainOnSample(EnsembleFixture.sampleFeatures(random), 1, 1);
        for (int step = 0; step < 200; step++) {
            SparseVector x = EnsembleFixture.sampleFeatures(random);
            x.values[1] *= Math.pow(10, random.nextInt(-2, 3));
            double target = random.nextInt(2);
            double[] before = ensemble.evaluateExperts(x);

            ensemble.trainOnSample(x, target, Math.pow(10, random.nextInt(-3, 4)));

            double[] after = ensemble.evaluateExperts(x);
            for (int expert : ExpertConfigs.TRAINED_INDICES) {
                double descent = (before[expert] - after[expert]) * Math.signum(loss.slope(before[expert], target));
                assertThat(descent)
                        .as("expert %d at step %d", expert, step)
                        .isBetween(-1e-9, loss.computeDescentDistance(before[expert], target) + 1e-9);
            }
        }
    }

    @Test
    void averageExpertWeightsIteratesByStepNumberSinceDrift() {
        EnsembleFixture ensemble = EnsembleFixture.of(SQUARED, Mlp.LINEAR, true);
        SparseVector probe = EnsembleFixture.sampleFeatures(random);
        for (int driftCount = 0; driftCount < 2; driftCount++) {
            double weightedSum = 0;
            for (int n = 1; n <= 20; n++) {
                ensemble.trainOnRandomSample(random);
                double[] outputs = ensemble.evaluateExperts(probe);
                weightedSum += n * outputs[ExpertConfigs.DECAYING];
                assertThat(outputs[ExpertConfigs.AVERAGE]).isCloseTo(weightedSum / (n * (n + 1) / 2.0), TOLERANCE);
            }
            ensemble.learner().onDrift();
        }
    }

    @ParameterizedTest
    @FieldSource("LOSSES")
    void resumesIdentically(Loss loss) {
        assertResumesIdentically(
                () -> EnsembleFixture.of(loss, new Mlp(List.of(3)), true),
                EnsembleFixture::learner,
                40,
                (ensemble, source, step) -> {
                    ensemble.trainOnRandomSample(source);
                    if (step % 9 == 0) {
                        ensemble.learner().freeze(false);
                    }
                    if (step == 25) {
                        ensemble.learner().onDrift();
                    }
                    return Stream.of(
                                    ensemble.learner().getLiveOutputs(),
                                    ensemble.learner().getServedOutputs())
                            .flatMapToDouble(Arrays::stream)
                            .toArray();
                });
    }
}

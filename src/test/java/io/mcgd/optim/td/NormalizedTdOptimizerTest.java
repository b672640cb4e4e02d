package io.mcgd.optim.td;

import static io.mcgd.math.MatrixFixtures.TOLERANCE;
import static io.mcgd.math.MatrixFixtures.sampleInput;
import static io.mcgd.state.CheckpointAssertions.assertResumesIdentically;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.learner.Learner;
import io.mcgd.math.SparseVector;
import io.mcgd.model.Mlp;
import io.mcgd.objective.Loss;
import io.mcgd.objective.RegressionLosses;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

/** Tests reward-scale equivariance, exact steps and the averaging window. */
class NormalizedTdOptimizerTest {
    private static final int FEATURE_COUNT = 5;
    private static final Loss SQUARED = new RegressionLosses.Squared();
    static final List<Mlp> MODELS = List.of(Mlp.LINEAR, new Mlp(List.of(8, 8)));

    private final NormalizedTdOptimizer optimizer = createOptimizer(Mlp.LINEAR, true);
    private final Learner learner = createLearner(Mlp.LINEAR, optimizer);

    private static NormalizedTdOptimizer createOptimizer(Mlp model, boolean evaluatesPolicy) {
        return new NormalizedTdOptimizer(model.getLayout(), 1, evaluatesPolicy, 1);
    }

    private static Learner createLearner(Mlp model, NormalizedTdOptimizer optimizer) {
        Learner created = new Learner(model, optimizer, 1);
        created.grow(FEATURE_COUNT);
        return created;
    }

    /** Takes one TD(0) step, and returns the live and the served value from before it, in units of {@code rewardScale}. */
    private static double[] applyTdStep(Learner learner, Random random, double rewardScale) {
        SparseVector x = sampleInput(random, 3, FEATURE_COUNT);
        double target = rewardScale * x.values[1] + 0.9 * learner.evaluate(sampleInput(random, 3, FEATURE_COUNT))[0];
        learner.freeze(true);
        learner.predict(x, x);
        learner.update(SQUARED, target, 1);
        return new double[] {learner.getLiveOutputs()[0] / rewardScale, learner.getServedOutputs()[0] / rewardScale};
    }

    @ParameterizedTest
    @FieldSource("MODELS")
    void scalingRewardsScalesOutputs(Mlp model) {
        List<double[]> outputsByScale = DoubleStream.of(1, 1e-6, 1e6)
                .mapToObj(rewardScale -> {
                    Learner scaled = createLearner(model, createOptimizer(model, true));
                    Random random = new Random(1);
                    return Stream.generate(() -> applyTdStep(scaled, random, rewardScale))
                            .limit(100)
                            .flatMapToDouble(Arrays::stream)
                            .toArray();
                })
                .toList();

        assertThat(Arrays.stream(outputsByScale.getFirst())).anyMatch(value -> value > 0.5);
        assertThat(outputsByScale)
                .allSatisfy(outputs -> assertThat(outputs).containsExactly(outputsByScale.getFirst(), TOLERANCE));
    }

    @Test
    void exactStepSetsLiveAndServedValueToTarget() {
        optimizer.enableExactSteps();
        for (int[] stateAndTarget : new int[][] {{2, 5}, {4, -1}, {2, 3}}) {
            SparseVector x = new SparseVector();
            x.add(stateAndTarget[0], 1);
            learner.evaluate(x);
            learner.update(SQUARED, stateAndTarget[1], 1);
        }

        assertThat(optimizer.getIterates().getFirst().toArray()).containsExactly(0, 0, 3, 0, -1);
        assertThat(learner.getServedWeights().getFirst().toArray()).containsExactly(0, 0, 3, 0, -1);
        assertThat(optimizer.getStepSize()).isOne();
    }

    @ParameterizedTest
    @CsvSource({"true, 0.25", "false, 0.02"})
    void servedWeightsAverageRecentFractionOfIterates(boolean evaluatesPolicy, double windowFraction) {
        NormalizedTdOptimizer averaging = createOptimizer(Mlp.LINEAR, evaluatesPolicy);
        Learner averaged = createLearner(Mlp.LINEAR, averaging);
        Random random = new Random(1);
        double[] expected = new double[FEATURE_COUNT];
        for (int resetCount = 0; resetCount < 2; resetCount++) {
            for (int n = 1; n <= 100; n++) {
                applyTdStep(averaged, random, 1);
                double[] iterate = averaging.getIterates().getFirst().toArray();
                double gain = Math.min(1, 1 / (windowFraction * n));
                Arrays.setAll(expected, row -> (1 - gain) * expected[row] + gain * iterate[row]);
            }
            assertThat(averaged.getServedWeights().getFirst().toArray()).containsExactly(expected, TOLERANCE);
            averaging.resetAverage();
        }
    }

    @ParameterizedTest
    @CsvSource({"false, 0", "true, 2"})
    void resetZeroesOutputLayerUnlessWeightsAreExternal(boolean hasExternalWeights, double expectedValue) {
        SparseVector x = SparseVector.of(1, 2);
        learner.evaluate(x);
        learner.update(SQUARED, 8, 1);
        optimizer.projectOntoFeasibleSet(hasExternalWeights);

        optimizer.resetOutputLayer();

        assertThat(learner.evaluate(x)[0]).isCloseTo(expectedValue, TOLERANCE);
    }

    @ParameterizedTest
    @FieldSource("MODELS")
    void resumesIdentically(Mlp model) {
        assertResumesIdentically(
                () -> createLearner(model, createOptimizer(model, true)),
                40,
                (subject, random, _) -> applyTdStep(subject, random, 1));
    }
}

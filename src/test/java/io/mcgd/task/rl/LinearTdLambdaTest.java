package io.mcgd.task.rl;

import static io.mcgd.math.MatrixFixtures.TOLERANCE;
import static io.mcgd.math.MatrixFixtures.computeDotProduct;
import static io.mcgd.math.MatrixFixtures.sampleInput;
import static io.mcgd.math.MatrixFixtures.toDenseArray;
import static io.mcgd.task.rl.TdFixtures.DISCOUNT;
import static io.mcgd.task.rl.TdFixtures.FEATURE_COUNT;
import static io.mcgd.task.rl.TdFixtures.assertAlgorithmResumesIdentically;
import static io.mcgd.task.rl.TdFixtures.createConstantStepLearner;
import static io.mcgd.task.rl.TdFixtures.createEncoder;
import static io.mcgd.task.rl.TdFixtures.createEvaluationTransition;
import static io.mcgd.task.rl.TdFixtures.createObservation;
import static io.mcgd.task.rl.TdFixtures.createSelfTuningLearner;
import static io.mcgd.task.rl.TdFixtures.createTransition;
import static io.mcgd.task.rl.TdFixtures.evaluateStates;
import static io.mcgd.task.rl.TdFixtures.solvePolicyValues;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.model.Mlp;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests linear TD(lambda) against the textbook algorithm and exact values. */
class LinearTdLambdaTest {
    private static TdAlgorithm createAlgorithm(TdLearner learner, double lambda, int replayCount) {
        TdAlgorithm algorithm =
                new LinearTdLambda(new TdConfig(false, DISCOUNT, lambda, replayCount, 24, 1), learner, createEncoder());
        algorithm.grow(FEATURE_COUNT);
        return algorithm;
    }

    /** Episodes have 8 steps, so that no term of a trace is small enough to be omitted. */
    @ParameterizedTest
    @ValueSource(doubles = {0, 0.7, 1})
    void onPolicyStepsEqualAccumulatingTraces(double lambda) {
        TdLearner learner = createConstantStepLearner(Mlp.LINEAR, 1, 0.05);
        TdAlgorithm algorithm = createAlgorithm(learner, lambda, 0);
        Random random = new Random(1);
        double[] expected = new double[FEATURE_COUNT];
        for (int episode = 0; episode < 6; episode++) {
            double[] trace = new double[FEATURE_COUNT];
            EncodedTransition transition = createTransition(1, 0, 0, 1);
            for (int step = 1; step <= 8; step++) {
                transition.observation.copyFrom(transition.nextObservation);
                transition.nextObservation.copyFrom(sampleInput(random, 1, FEATURE_COUNT));
                transition.reward = random.nextGaussian();
                transition.terminal = step == 8;
                double[] x = toDenseArray(transition.observation, FEATURE_COUNT);
                double nextValue = transition.terminal
                        ? 0
                        : computeDotProduct(expected, toDenseArray(transition.nextObservation, FEATURE_COUNT));
                double error = transition.reward + DISCOUNT * nextValue - computeDotProduct(expected, x);
                Arrays.setAll(trace, i -> DISCOUNT * lambda * trace[i] + x[i]);
                Arrays.setAll(expected, i -> expected[i] + 0.05 * error * trace[i]);

                transition.previousId = algorithm.learn(transition);
            }
        }

        assertThat(learner.copyIterates().getFirst().toArray()).containsExactly(expected, TOLERANCE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void offPolicyValuesConvergeToThoseOfTargetPolicy(boolean isSelfTuning) {
        TdLearner learner =
                isSelfTuning ? createSelfTuningLearner(Mlp.LINEAR, 1) : createConstantStepLearner(Mlp.LINEAR, 1, 0.05);
        TdAlgorithm algorithm = createAlgorithm(learner, 0, 3);

        IntStream.range(0, 2000).forEach(step -> algorithm.learn(createEvaluationTransition(step, 1)));

        assertThat(evaluateStates(learner)).containsExactly(solvePolicyValues(_ -> 1), within(1e-3));
    }

    /** The feature doubles along the transition, so plain TD diverges from its fixed point {@code 1 / (1 - 2 * DISCOUNT)}. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void gradientCorrectionConvergesWhereTdDiverges(boolean isSelfTuning) {
        TdLearner learner =
                isSelfTuning ? createSelfTuningLearner(Mlp.LINEAR, 1) : createConstantStepLearner(Mlp.LINEAR, 1, 0.02);
        TdAlgorithm algorithm = createAlgorithm(learner, 0, 0);
        EncodedTransition transition = createTransition(1, 0, 1, 1);
        transition.nextObservation.copyFrom(createObservation(1, 2));
        for (int step = 0; step < 3000; step++) {
            transition.importanceRatio = step % 2 == 0 ? 1.5 : 0.5;
            algorithm.learn(transition);
        }

        assertThat(evaluateStates(learner)[0]).isCloseTo(1 / (1 - 2 * DISCOUNT), within(1e-3));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void resumesIdentically(boolean isSelfTuning) {
        assertAlgorithmResumesIdentically(
                () -> isSelfTuning
                        ? createSelfTuningLearner(Mlp.LINEAR, 1)
                        : createConstantStepLearner(Mlp.LINEAR, 1, 0.05),
                learner -> createAlgorithm(learner, 0.7, 2),
                step -> createEvaluationTransition(step, 0.8));
    }
}

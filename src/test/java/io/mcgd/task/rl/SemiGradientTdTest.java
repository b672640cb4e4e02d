package io.mcgd.task.rl;

import static io.mcgd.math.MatrixFixtures.TOLERANCE;
import static io.mcgd.math.MatrixFixtures.createArray;
import static io.mcgd.task.rl.TdFixtures.DISCOUNT;
import static io.mcgd.task.rl.TdFixtures.FEATURE_COUNT;
import static io.mcgd.task.rl.TdFixtures.assertAlgorithmResumesIdentically;
import static io.mcgd.task.rl.TdFixtures.createConstantStepLearner;
import static io.mcgd.task.rl.TdFixtures.createControlTransition;
import static io.mcgd.task.rl.TdFixtures.createEncoder;
import static io.mcgd.task.rl.TdFixtures.createObservation;
import static io.mcgd.task.rl.TdFixtures.createSelfTuningLearner;
import static io.mcgd.task.rl.TdFixtures.createTransition;
import static io.mcgd.task.rl.TdFixtures.evaluateStates;
import static io.mcgd.task.rl.TdFixtures.solveOptimalActionValues;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.model.Mlp;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests Q-learning, lambda-returns and the target network against closed forms. */
class SemiGradientTdTest {
    private static final Mlp NETWORK = new Mlp(List.of(4));

    private static SemiGradientTd createAlgorithm(TdLearner learner, Mlp model, double lambda, int replayCount) {
        TdConfig config = new TdConfig(learner.getOutputCount() > 1, DISCOUNT, lambda, replayCount, 24, 1);
        SemiGradientTd algorithm = new SemiGradientTd(config, learner, model, createEncoder());
        algorithm.grow(FEATURE_COUNT);
        return algorithm;
    }

    @Test
    void oneHotStepsEqualTabularQLearning() {
        TdLearner learner = createConstantStepLearner(Mlp.LINEAR, 2, 0.3);
        SemiGradientTd algorithm = createAlgorithm(learner, Mlp.LINEAR, 0, 0);
        double[][] expected = new double[FEATURE_COUNT][2];
        for (int pair : new Random(1).ints(60, 0, 6).toArray()) {
            int state = 1 + pair / 2;
            int action = pair % 2;
            double[] nextValues = expected[TdFixtures.NEXT_STATES[state][action]];
            double target = TdFixtures.REWARDS[state][action] + DISCOUNT * Math.max(nextValues[0], nextValues[1]);
            expected[state][action] += 0.3 * (target - expected[state][action]);

            algorithm.learn(createControlTransition(pair));
        }

        assertThat(evaluateStates(learner))
                .containsExactly(createArray(6, pair -> expected[1 + pair / 2][pair % 2]), TOLERANCE);
    }

    @Test
    void replayConvergesToOptimalActionValues() {
        TdLearner learner = createConstantStepLearner(Mlp.LINEAR, 2, 1);
        SemiGradientTd algorithm = createAlgorithm(learner, Mlp.LINEAR, 0, 200);

        IntStream.range(0, 12).forEach(step -> algorithm.learn(createControlTransition(step)));

        assertThat(evaluateStates(learner)).containsExactly(solveOptimalActionValues(), within(1e-6));
    }

    /** The rewards are 1, 2 and 10, and the value of the second state is its reward, so the two returns differ by 8.1. */
    @ParameterizedTest
    @CsvSource({"0, 0", "0.3, 0.3", "1, 0"})
    void meanTargetIsLambdaReturn(double lambda, double tolerance) {
        TdLearner learner = createConstantStepLearner(Mlp.LINEAR, 1, 1);
        SemiGradientTd algorithm = createAlgorithm(learner, Mlp.LINEAR, lambda, 0);
        long previousId = EncodedTransition.NO_ID;
        for (EncodedTransition transition :
                List.of(createTransition(1, 0, 1, 2), createTransition(2, 0, 2, 3), createTransition(3, 0, 10, 0))) {
            transition.previousId = previousId;
            previousId = algorithm.learn(transition);
        }

        // A step size of 1 sets the value to the sampled return.
        double targetSum = 0;
        for (int update = 0; update < 4000; update++) {
            algorithm.update(0);
            targetSum += learner.evaluate(createObservation(1, 1))[0];
        }

        assertThat(targetSum / 4000)
                .isCloseTo(1 + DISCOUNT * 2 + lambda * DISCOUNT * DISCOUNT * 10, within(tolerance + 1e-9));
    }

    @Test
    void networkBootstrapsFromTargetNetworkOfPreviousInterval() {
        TdLearner learner = createConstantStepLearner(NETWORK, 1, 0.05);
        SemiGradientTd algorithm = createAlgorithm(learner, NETWORK, 0, 0);
        for (double expected : new double[] {1, 1 + DISCOUNT, 1 + DISCOUNT + DISCOUNT * DISCOUNT}) {
            IntStream.range(0, 500).forEach(_ -> algorithm.learn(createTransition(1, 0, 1, 1)));

            assertThat(evaluateStates(learner)[0]).isCloseTo(expected, within(1e-6));
        }
    }

    @Test
    void resumesIdentically() {
        assertAlgorithmResumesIdentically(
                () -> createSelfTuningLearner(NETWORK, 2),
                learner -> createAlgorithm(learner, NETWORK, 0.5, 15),
                TdFixtures::createControlTransition);
    }
}

package io.mcgd.task.rl;

import static io.mcgd.math.MatrixFixtures.TOLERANCE;
import static io.mcgd.math.MatrixFixtures.createArray;
import static io.mcgd.task.rl.TdFixtures.DISCOUNT;
import static io.mcgd.task.rl.TdFixtures.FEATURE_COUNT;
import static io.mcgd.task.rl.TdFixtures.assertAlgorithmResumesIdentically;
import static io.mcgd.task.rl.TdFixtures.createControlTransition;
import static io.mcgd.task.rl.TdFixtures.createEvaluationTransition;
import static io.mcgd.task.rl.TdFixtures.createObservation;
import static io.mcgd.task.rl.TdFixtures.createSelfTuningLearner;
import static io.mcgd.task.rl.TdFixtures.createTransition;
import static io.mcgd.task.rl.TdFixtures.evaluateStates;
import static io.mcgd.task.rl.TdFixtures.solveOptimalActionValues;
import static io.mcgd.task.rl.TdFixtures.solvePolicyValues;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.math.WeightStore;
import io.mcgd.model.Mlp;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests value iteration on counts against the exact values of a small MDP. */
class TabularValueIterationTest {
    private static TdAlgorithm createAlgorithm(TdLearner learner) {
        TdAlgorithm algorithm = new TabularValueIteration(
                new TdConfig(learner.getOutputCount() > 1, DISCOUNT, 0, 0, 10_000, 1), learner);
        algorithm.grow(FEATURE_COUNT);
        return algorithm;
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.5, 0.8, 1})
    void policyValuesSolveBellmanEquation(double probability) {
        TdLearner learner = createSelfTuningLearner(Mlp.LINEAR, 1);
        TdAlgorithm algorithm = createAlgorithm(learner);

        IntStream.range(0, 12).forEach(step -> algorithm.learn(createEvaluationTransition(step, probability)));

        assertThat(evaluateStates(learner)).containsExactly(solvePolicyValues(_ -> probability), within(1e-4));
    }

    @Test
    void actionValuesAreOptimalAgainAfterRewardsChange() {
        TdLearner learner = createSelfTuningLearner(Mlp.LINEAR, 2);
        TdAlgorithm algorithm = createAlgorithm(learner);
        double[] optimalValues = solveOptimalActionValues();
        for (double rewardScale : new double[] {1, 3}) {
            for (int step = 0; step < 300; step++) {
                EncodedTransition transition = createControlTransition(step);
                transition.reward *= rewardScale;
                algorithm.learn(transition);
            }

            assertThat(evaluateStates(learner))
                    .containsExactly(createArray(6, pair -> rewardScale * optimalValues[pair]), TOLERANCE);
            algorithm.onDrift();
        }
    }

    @Test
    void unvisitedActionGetsMeanTargetOfVisitedActions() {
        TdLearner learner = createSelfTuningLearner(Mlp.LINEAR, 3);
        TdAlgorithm algorithm = createAlgorithm(learner);

        algorithm.learn(createTransition(1, 0, -2, 0));
        algorithm.learn(createTransition(1, 2, -6, 0));

        assertThat(learner.evaluate(createObservation(1, 1))).containsExactly(-2, -4, -6);
    }

    @Test
    void warmStartValueCountsAsTenTransitions() {
        TdLearner learner = createSelfTuningLearner(Mlp.LINEAR, 1);
        learner.getLearner().addToWeights(List.of(WeightStore.of(new double[] {0, 11, 7, 0}, FEATURE_COUNT, 1)));

        createAlgorithm(learner).learn(createTransition(1, 0, 22, 0));

        assertThat(evaluateStates(learner)).containsExactly(new double[] {(10 * 11 + 22) / 11.0, 7, 0}, TOLERANCE);
    }

    @Test
    void resumesIdentically() {
        assertAlgorithmResumesIdentically(
                () -> createSelfTuningLearner(Mlp.LINEAR, 2),
                TabularValueIterationTest::createAlgorithm,
                TdFixtures::createControlTransition);
    }
}

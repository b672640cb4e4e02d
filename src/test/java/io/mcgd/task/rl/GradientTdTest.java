package io.mcgd.task.rl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.mcgd.math.Kernels;
import io.mcgd.train.TrainerHarness;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests off-policy evaluation, including the two classic counterexamples on which plain TD diverges. */
class GradientTdTest {
    private static double[] createBairdFeatures(int state) {
        double[] features = new double[8];
        features[state] = state < 6 ? 2 : 1;
        features[7] = state < 6 ? 1 : 2;
        return features;
    }

    /**
     * Rewards of 1 replace Baird's initial weights: every true value is 10, so the zero initial weights are not the
     * solution.
     */
    private static List<String> generateBairdLog(int length, IntFunction<Object> observation) {
        int[] states = new Random(1).ints(length + 1, 0, 7).toArray();
        return TrainerHarness.createRecords(
                length,
                i -> TrainerHarness.createRecord(
                        "obs",
                        observation.apply(states[i]),
                        "reward",
                        1,
                        "next_obs",
                        observation.apply(states[i + 1]),
                        "action_prob",
                        states[i + 1] == 6 ? 1.0 / 7 : 6.0 / 7,
                        "target_prob",
                        states[i + 1] == 6 ? 1 : 0));
    }

    private static double computeMaxError(TrainerHarness harness, IntFunction<Object> observation) {
        return Arrays.stream(TdLearningTest.predictStates(harness, harness.buildServedModel(), 7, observation))
                .map(value -> Math.abs(value - 10))
                .max()
                .orElseThrow();
    }

    /**
     * The preconditioner decorrelates only the first 64 features; {@code padding} moves Baird's features beyond them.
     */
    @ParameterizedTest
    @CsvSource({"'', 0", "lambda=0, 0", "lambda=0, 64"})
    void autoSolvesBairdsCounterexample(String options, int padding) {
        IntFunction<Object> observation = state -> DoubleStream.concat(
                        Arrays.stream(new double[padding]), Arrays.stream(createBairdFeatures(state)))
                .toArray();

        TrainerHarness harness =
                TdLearningTest.createHarness("task=value " + options).train(generateBairdLog(10_000, observation));

        assertThat(computeMaxError(harness, observation)).isLessThan(0.2);
    }

    @Test
    void mcgdConvergesSlowlyOnBairdWherePlainTdDiverges() {
        double[] plainTdWeights = new double[8];
        int[] states = new Random(1).ints(30_001, 0, 7).toArray();
        for (int i = 0; i < 30_000; i++) {
            double[] x = createBairdFeatures(states[i]);
            double error = 1
                    + 0.9 * Kernels.FASTEST.dot(plainTdWeights, createBairdFeatures(6), 8)
                    - Kernels.FASTEST.dot(plainTdWeights, x, 8);
            Kernels.FASTEST.addScaled(plainTdWeights, states[i + 1] == 6 ? 0.01 * 7 * error : 0, x, 0, 8);
        }
        List<String> log = generateBairdLog(100_000, GradientTdTest::createBairdFeatures);
        TrainerHarness harness = TdLearningTest.createHarness("task=value step=0.01 decay=0 no-intercept=true");

        double earlyError = computeMaxError(harness.train(log.subList(0, 30_000)), GradientTdTest::createBairdFeatures);
        double lateError =
                computeMaxError(harness.train(log.subList(30_000, 100_000)), GradientTdTest::createBairdFeatures);

        assertThat(Math.abs(plainTdWeights[7])).isGreaterThan(1e3);
        assertThat(earlyError).isLessThan(8);
        assertThat(lateError).isLessThan(0.6 * earlyError);
    }

    @ParameterizedTest
    @CsvSource({"'', 0.51", "'', 0.7", "hidden=8, 0.7"})
    void learnsLongHorizonValuesOffPolicy(String options, double clockwiseProbability) {
        Random random = new Random(1);
        List<String> records = new ArrayList<>();
        for (int state = 0; records.size() < 20_000; ) {
            boolean movesClockwise = random.nextBoolean();
            int nextState = (state + (movesClockwise ? 1 : 4)) % 5;
            records.add(TrainerHarness.createRecord(
                    "obs",
                    RandomWalkMdp.ONE_HOT.apply(state),
                    "reward",
                    1,
                    "next_obs",
                    RandomWalkMdp.ONE_HOT.apply(nextState),
                    "action_prob",
                    0.5,
                    "target_prob",
                    movesClockwise ? clockwiseProbability : 1 - clockwiseProbability));
            state = nextState;
        }

        TrainerHarness harness = TdLearningTest.createHarness("task=value discount=0.99 " + options)
                .train(records);

        for (double value :
                TdLearningTest.predictStates(harness, harness.buildServedModel(), 5, RandomWalkMdp.ONE_HOT)) {
            assertThat(value).isCloseTo(100, within(1.5));
        }
    }

    /** Tsitsiklis and Van Roy's example: the values are w and 2w, and plain TD diverges from the solution. */
    @ParameterizedTest
    @ValueSource(strings = {"", "step=0.05 decay=0.1"})
    void findsFixedPointWherePlainTdDiverges(String options) {
        Random random = new Random(1);
        int[] states = random.ints(20_001, 1, 3).toArray();
        TrainerHarness harness = TdLearningTest.createHarness(
                        "task=value discount=0.99 lambda=0 no-intercept=true " + options)
                .trainWithRestarts(TrainerHarness.createRecords(
                        20_000,
                        i -> TrainerHarness.createRecord(
                                "obs",
                                List.of(states[i]),
                                "reward",
                                1,
                                "next_obs",
                                List.of(states[i + 1]),
                                "action_prob",
                                0.5,
                                "target_prob",
                                states[i + 1] - 1)));

        double solution = (1 + 2) / (1 * (1 - 0.99 * 2) + 2 * (2 - 0.99 * 2));
        assertThat(harness.predict("{\"obs\":[1]}")).isCloseTo(solution, withinPercentage(10));
    }
}

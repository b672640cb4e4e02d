package io.mcgd.task.rl;

import static io.mcgd.math.MatrixFixtures.createArray;
import static io.mcgd.math.MatrixFixtures.solveSystem;
import static io.mcgd.state.CheckpointAssertions.assertResumesIdentically;

import io.mcgd.features.DeferredScalingEncoder;
import io.mcgd.features.FeatureConfig;
import io.mcgd.features.FeatureSpace;
import io.mcgd.learner.Learner;
import io.mcgd.math.SparseVector;
import io.mcgd.model.Mlp;
import io.mcgd.optim.McgdRule;
import io.mcgd.optim.Optimizer;
import io.mcgd.optim.mcgd.McgdOptimizer;
import io.mcgd.optim.td.NormalizedTdOptimizer;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Learners and transitions for a deterministic MDP of three states and two actions, with its exact values. State s has
 * the feature index s, and state 0 is terminal.
 */
final class TdFixtures {
    static final int FEATURE_COUNT = 4;
    static final double DISCOUNT = 0.9;
    static final int[][] NEXT_STATES = {{}, {2, 3}, {3, 1}, {0, 2}};
    static final double[][] REWARDS = {{}, {1, -1}, {-2, 0.5}, {5, -1}};

    private TdFixtures() {}

    /** Returns an encoder that does not scale, for vectors whose dense prefix is only the intercept. */
    static DeferredScalingEncoder createEncoder() {
        return new DeferredScalingEncoder(new FeatureSpace(new FeatureConfig(false, true, false, 16)));
    }

    static TdLearner createConstantStepLearner(Mlp model, int outputCount, double stepSize) {
        McgdOptimizer optimizer =
                new McgdOptimizer(McgdRule.withSteps(stepSize, 0), model.getLayout(), outputCount, true, 1);
        return new TdLearner(createLearner(model, optimizer, outputCount), optimizer, null);
    }

    static TdLearner createSelfTuningLearner(Mlp model, int outputCount) {
        NormalizedTdOptimizer optimizer =
                new NormalizedTdOptimizer(model.getLayout(), outputCount, outputCount == 1, 1);
        return new TdLearner(createLearner(model, optimizer, outputCount), optimizer, optimizer);
    }

    private static Learner createLearner(Mlp model, Optimizer optimizer, int outputCount) {
        Learner learner = new Learner(model, optimizer, outputCount);
        learner.grow(FEATURE_COUNT);
        return learner;
    }

    /** Returns a vector with an intercept of 0 and the one sparse entry ({@code index}, {@code value}). */
    static SparseVector createObservation(int index, double value) {
        SparseVector observation = SparseVector.of(0);
        observation.add(index, value);
        return observation;
    }

    /** Returns an on-policy transition between one-hot states, which starts a trajectory. */
    static EncodedTransition createTransition(int state, int output, double reward, int nextState) {
        EncodedTransition transition = new EncodedTransition();
        transition.observation.copyFrom(createObservation(state, 1));
        transition.nextObservation.copyFrom(createObservation(nextState, 1));
        transition.terminal = nextState == 0;
        transition.output = output;
        transition.reward = reward;
        transition.importanceRatio = 1;
        transition.previousId = EncodedTransition.NO_ID;
        return transition;
    }

    /** Returns the transition of state-action pair {@code step % 6}, with its action as the output. */
    static EncodedTransition createControlTransition(int step) {
        int state = 1 + step / 2 % 3;
        return createTransition(state, step % 2, REWARDS[state][step % 2], NEXT_STATES[state][step % 2]);
    }

    /** Returns the same transition, weighted for the evaluation of a policy that takes action 0 with {@code probability}. */
    static EncodedTransition createEvaluationTransition(int step, double probability) {
        EncodedTransition transition = createControlTransition(step);
        transition.importanceRatio = 2 * (transition.output == 0 ? probability : 1 - probability);
        transition.output = 0;
        return transition;
    }

    /** Returns the outputs for states 1 to 3, in state-major order. */
    static double[] evaluateStates(TdLearner learner) {
        return IntStream.range(1, FEATURE_COUNT)
                .mapToObj(state -> learner.evaluate(createObservation(state, 1)))
                .flatMapToDouble(Arrays::stream)
                .toArray();
    }

    /** Solves the Bellman equation for states 1 to 3, given the probability of action 0 in each state. */
    static double[] solvePolicyValues(IntToDoubleFunction policy) {
        double[][] system = new double[FEATURE_COUNT][FEATURE_COUNT];
        double[] meanRewards = new double[FEATURE_COUNT];
        for (int state = 0; state < FEATURE_COUNT; state++) {
            system[state][state] = 1;
            for (int action = 0; action < NEXT_STATES[state].length; action++) {
                double probability = action == 0 ? policy.applyAsDouble(state) : 1 - policy.applyAsDouble(state);
                system[state][NEXT_STATES[state][action]] -= DISCOUNT * probability;
                meanRewards[state] += probability * REWARDS[state][action];
            }
        }
        return Arrays.copyOfRange(solveSystem(system, meanRewards), 1, FEATURE_COUNT);
    }

    /** Returns the optimal action values in state-major order, from an enumeration of all deterministic policies. */
    static double[] solveOptimalActionValues() {
        double[] values = IntStream.range(0, 8)
                .mapToObj(policy -> solvePolicyValues(state -> policy >> (state - 1) & 1))
                .max(Comparator.comparingDouble(
                        candidate -> Arrays.stream(candidate).sum()))
                .orElseThrow();
        return createArray(6, pair -> {
            int nextState = NEXT_STATES[1 + pair / 2][pair % 2];
            return REWARDS[1 + pair / 2][pair % 2] + (nextState == 0 ? 0 : DISCOUNT * values[nextState - 1]);
        });
    }

    /** Checks save-and-restore equivalence on linked transitions with noisy rewards, and one drift. */
    static void assertAlgorithmResumesIdentically(
            Supplier<TdLearner> learnerFactory,
            Function<TdLearner, TdAlgorithm> algorithmFactory,
            IntFunction<EncodedTransition> transitions) {
        record Job(TdLearner learner, TdAlgorithm algorithm) implements Checkpointed {
            @Override
            public void serialize(StateSerializer serializer) {
                serializer.readOrWriteSection("learner", learner.getLearner());
                serializer.readOrWriteSection("algorithm", algorithm);
            }
        }
        assertResumesIdentically(
                () -> {
                    TdLearner learner = learnerFactory.get();
                    return new Job(learner, algorithmFactory.apply(learner));
                },
                50,
                (job, random, step) -> {
                    if (step == 30) {
                        job.algorithm().onDrift();
                    }
                    EncodedTransition transition = transitions.apply(random.nextInt(6));
                    transition.reward += random.nextGaussian();
                    transition.previousId = step - 1L;
                    job.algorithm().learn(transition);
                    return evaluateStates(job.learner());
                });
    }
}

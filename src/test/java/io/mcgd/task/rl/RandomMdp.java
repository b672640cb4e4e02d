package io.mcgd.task.rl;

import com.alibaba.fastjson2.JSONObject;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** A random finite MDP that generates transition logs and computes exact values by value iteration. */
final class RandomMdp {
    static final int ACTION_COUNT = 3;
    private static final double[] OUTCOME_PROBABILITIES = {0.7, 0.2, 0.1};

    final int stateCount;
    final double discount;
    /** The next state for each state, action and outcome; -1 terminates the episode. */
    private final int[] nextStates;

    private final double[] rewards;

    record LoggedTransition(
            int key, int timeStep, int state, int action, double reward, int nextState, boolean truncated) {
        JSONObject toJson() {
            return new JSONObject()
                    .fluentPut("env", key)
                    .fluentPut("t", timeStep)
                    .fluentPut("obs", state)
                    .fluentPut("action", action)
                    .fluentPut("reward", reward)
                    .fluentPut("next_obs", Math.max(0, nextState))
                    .fluentPut("terminated", nextState < 0)
                    .fluentPut("truncated", truncated);
        }
    }

    RandomMdp(int stateCount, double discount, double rewardScale, long seed) {
        this.stateCount = stateCount;
        this.discount = discount;
        Random random = new Random(seed);
        nextStates = IntStream.range(0, stateCount * ACTION_COUNT * OUTCOME_PROBABILITIES.length)
                .map(i -> random.nextDouble() < 0.02 ? -1 : random.nextInt(stateCount))
                .toArray();
        rewards = IntStream.of(nextStates)
                .mapToDouble(nextState -> rewardScale * (random.nextGaussian() - 1))
                .toArray();
    }

    /**
     * Generates the transitions of four randomly interleaved actors, with uniformly random actions and a time limit.
     */
    List<LoggedTransition> generateLog(int length, long seed) {
        Random random = new Random(seed);
        int[] actorStates = new int[4];
        int[] timeSteps = new int[4];
        List<LoggedTransition> transitions = new ArrayList<>();
        while (transitions.size() < length) {
            int key = random.nextInt(actorStates.length);
            int action = random.nextInt(ACTION_COUNT);
            double draw = random.nextDouble();
            int outcome = (actorStates[key] * ACTION_COUNT + action) * OUTCOME_PROBABILITIES.length
                    + (draw < 0.7 ? 0 : draw < 0.9 ? 1 : 2);
            LoggedTransition transition = new LoggedTransition(
                    key,
                    timeSteps[key],
                    actorStates[key],
                    action,
                    rewards[outcome],
                    nextStates[outcome],
                    timeSteps[key] == 49);
            boolean endsEpisode = transition.nextState < 0 || transition.truncated;
            actorStates[key] = endsEpisode ? random.nextInt(stateCount) : transition.nextState;
            timeSteps[key] = endsEpisode ? 0 : timeSteps[key] + 1;
            transitions.add(transition);
        }
        return transitions;
    }

    double[] computeActionValues(int state, double[] values) {
        double[] result = new double[ACTION_COUNT];
        for (int i = 0; i < ACTION_COUNT * OUTCOME_PROBABILITIES.length; i++) {
            int outcome = state * ACTION_COUNT * OUTCOME_PROBABILITIES.length + i;
            double nextValue = nextStates[outcome] < 0 ? 0 : values[nextStates[outcome]];
            result[i / OUTCOME_PROBABILITIES.length] +=
                    OUTCOME_PROBABILITIES[i % OUTCOME_PROBABILITIES.length] * (rewards[outcome] + discount * nextValue);
        }
        return result;
    }

    /** Computes the exact state values; {@code actionValueReducer} maps a state's action values to its value. */
    double[] computeExactValues(ToDoubleFunction<double[]> actionValueReducer) {
        double[] values = new double[stateCount];
        for (int sweep = 0; sweep < 500; sweep++) {
            Arrays.setAll(values, state -> actionValueReducer.applyAsDouble(computeActionValues(state, values)));
        }
        return values;
    }

    /** Computes the state values of the empirical model fitted to the whole {@code log}. */
    double[] computeEmpiricalValues(List<LoggedTransition> log) {
        double[] values = new double[stateCount];
        double[] visitCounts = new double[stateCount];
        log.forEach(transition -> visitCounts[transition.state]++);
        for (int sweep = 0; sweep < 300; sweep++) {
            double[] sums = new double[stateCount];
            log.forEach(transition -> sums[transition.state] +=
                    transition.reward + (transition.nextState < 0 ? 0 : discount * values[transition.nextState]));
            Arrays.setAll(values, state -> sums[state] / Math.max(1, visitCounts[state]));
        }
        return values;
    }

    /** Computes the relative RMS error of {@code values}, with states weighted by their visit counts in {@code log}. */
    static double computeRelativeError(List<LoggedTransition> log, double[] values, double[] exactValues) {
        return Math.sqrt(log.stream()
                        .mapToDouble(
                                transition -> Math.pow(values[transition.state] - exactValues[transition.state], 2))
                        .sum()
                / log.stream()
                        .mapToDouble(transition -> Math.pow(exactValues[transition.state], 2))
                        .sum());
    }
}

package io.mcgd.task.rl;

import io.mcgd.math.CounterBasedRandom;
import io.mcgd.math.SparseVector;
import io.mcgd.objective.EffectiveHorizon;
import io.mcgd.optim.td.NormalizedTdOptimizer;
import io.mcgd.state.StateSerializer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * TD and Q-learning for discrete states, by value iteration on an empirical transition model. Transitions are stored as
 * counts, so one backup replays all transitions from a state. Sweeps are frequent enough to stay at the fixed point of
 * unlimited replay.
 */
final class TabularValueIteration implements TdAlgorithm {
    /** Keeps a checkpoint within the topic's size limit. */
    private static final int MAX_SUCCESSORS = 1 << 20;

    // Costs and budgets are measured in successor entries read.
    private static final int BACKUP_BASE_COST = 16;
    private static final double MIN_BUDGET_PER_TRANSITION = 32;
    private static final double MAX_BUDGET_PER_TRANSITION = 2048;
    /** How many times value iteration should be able to converge while the sample count doubles. */
    private static final double CONVERGENCES_PER_DOUBLING = 50;

    /** The weight of a warm-start value, in transitions. */
    private static final double INITIAL_VALUE_WEIGHT = 10;

    /** Limits the work of sweeps. It is a budget, and so lower than {@link EffectiveHorizon#MAX_STEPS}, which bounds values. */
    private static final double MAX_HORIZON = 1000;

    private static final StateActionStatistics[] NO_ACTIONS = {};

    private final TdConfig config;
    private final TdLearner learner;
    private final NormalizedTdOptimizer optimizer;
    private final SparseVector row = new SparseVector();
    /** Indexed by the state's feature index, then by the action's output index. */
    private final List<StateActionStatistics[]> statisticsByState = new ArrayList<>();
    /** Each state's value when it was last backed up. */
    private double[] values = new double[0];

    private double[] gradients = new double[0];
    private int successorCount;
    private long transitionCount;
    private int sweepPosition;
    private double budget;
    private double rewardLimit;

    TabularValueIteration(TdConfig config, TdLearner learner) {
        this.config = config;
        this.learner = learner;
        optimizer = learner.getSelfTuningOptimizer();
    }

    @Override
    public long learn(EncodedTransition transition) {
        optimizer.enableExactSteps();
        rewardLimit = transition.rewardLimit;
        if (transitionCount == 0) {
            addInitialValuesAsPrior();
        }
        int state = getStateIndex(transition.observation);
        recordTransition(state, transition);
        backUp(state);
        double sweepCost = successorCount + (double) BACKUP_BASE_COST * statisticsByState.size();
        double horizon = EffectiveHorizon.compute(config.discount(), MAX_HORIZON);
        budget += Math.clamp(
                CONVERGENCES_PER_DOUBLING * horizon * sweepCost / (double) ++transitionCount,
                MIN_BUDGET_PER_TRANSITION,
                MAX_BUDGET_PER_TRANSITION);
        while (budget > 0) {
            // Sweep backwards: states discovered later tend to be nearer a terminal state, from which values propagate.
            sweepPosition = (sweepPosition > 1 ? sweepPosition : statisticsByState.size()) - 1;
            budget -= backUp(sweepPosition);
        }
        return EncodedTransition.NO_ID;
    }

    /**
     * Adds the warm-start values as pseudo-counts. Otherwise the first transition from a state would overwrite its
     * values.
     */
    private void addInitialValuesAsPrior() {
        for (int state = StateActionStatistics.TERMINAL_STATE + 1; state < statisticsByState.size(); state++) {
            double[] liveOutputs = evaluate(state);
            if (Arrays.stream(liveOutputs).anyMatch(value -> value != 0)) {
                StateActionStatistics[] actions = ensureActionCount(state, liveOutputs.length);
                for (int output = 0; output < liveOutputs.length; output++) {
                    actions[output].add(
                            StateActionStatistics.TERMINAL_STATE, liveOutputs[output], INITIAL_VALUE_WEIGHT, true, 0);
                    actions[output].exemptRewardsFromLimit();
                }
                successorCount += liveOutputs.length;
                values[state] = TdConfig.getMaxValue(liveOutputs, liveOutputs.length);
            }
        }
    }

    private double[] evaluate(int state) {
        row.reset(0);
        row.add(state, 1);
        return learner.evaluate(row);
    }

    private static int getStateIndex(SparseVector observation) {
        return observation.indices[observation.size - 1];
    }

    private void recordTransition(int state, EncodedTransition transition) {
        StateActionStatistics[] actions = statisticsByState.get(state);
        boolean hasCapacity = successorCount < MAX_SUCCESSORS;
        if (transition.importanceRatio == 0 || (!hasCapacity && transition.output >= actions.length)) {
            return;
        }
        StateActionStatistics statistics = ensureActionCount(state, transition.output + 1)[transition.output];
        successorCount -= statistics.size();
        int nextState =
                transition.terminal ? StateActionStatistics.TERMINAL_STATE : getStateIndex(transition.nextObservation);
        statistics.add(
                nextState,
                transition.reward,
                transition.importanceRatio,
                hasCapacity,
                CounterBasedRandom.sampleUniform(config.seed(), -1, transitionCount));
        statistics.limitTotalWeight(config.bufferCapacity());
        statistics.updateChangeTest(values, rewardLimit);
        successorCount += statistics.size();
    }

    @Override
    public void onDrift() {
        for (StateActionStatistics[] actions : statisticsByState) {
            for (StateActionStatistics statistics : actions) {
                successorCount -= statistics.size();
                statistics.startChangeTest();
                successorCount += statistics.size();
            }
        }
    }

    @Override
    public void restartValues() {
        Arrays.fill(values, 0);
        optimizer.resetValues();
    }

    /** Grows the state's action array. Each action counts as one successor, because it uses as much memory. */
    private StateActionStatistics[] ensureActionCount(int state, int actionCount) {
        StateActionStatistics[] oldActions = statisticsByState.get(state);
        if (actionCount > oldActions.length) {
            StateActionStatistics[] newActions = new StateActionStatistics[actionCount];
            Arrays.setAll(
                    newActions,
                    output -> output < oldActions.length ? oldActions[output] : new StateActionStatistics());
            statisticsByState.set(state, newActions);
            successorCount += actionCount - oldActions.length;
        }
        return statisticsByState.get(state);
    }

    /** Sets each action value of {@code state} to the mean of its TD targets, and returns the cost. */
    private int backUp(int state) {
        double[] liveOutputs = evaluate(state);
        StateActionStatistics[] actions = statisticsByState.get(state);
        if (actions.length == 0) {
            // The value may have come from another partition or a warm start.
            values[state] = TdConfig.getMaxValue(liveOutputs, liveOutputs.length);
            return BACKUP_BASE_COST;
        }
        gradients = gradients.length == liveOutputs.length ? gradients : new double[liveOutputs.length];
        int cost = BACKUP_BASE_COST;
        int visitedCount = 0;
        double sum = 0;
        for (int output = 0; output < actions.length; output++) {
            if (actions[output].isVisited()) {
                gradients[output] = computeMeanTarget(state, actions[output]);
                sum += gradients[output];
                visitedCount++;
                cost += actions[output].nextStates.length;
            }
        }
        double maxValue = Double.NEGATIVE_INFINITY;
        for (int output = 0; output < liveOutputs.length; output++) {
            // An unvisited action gets the mean target: at 0 it would be the greedy action wherever rewards are
            // negative.
            double target =
                    output < actions.length && actions[output].isVisited() ? gradients[output] : sum / visitedCount;
            maxValue = Math.max(maxValue, target);
            gradients[output] = liveOutputs[output] - target;
        }
        learner.applyGradient(gradients);
        values[state] = maxValue;
        return cost;
    }

    private double computeMeanTarget(int state, StateActionStatistics statistics) {
        double nextValueSum = 0;
        for (int i = 0; i < statistics.nextStates.length; i++) {
            int nextState = statistics.nextStates[i];
            double value = values[nextState];
            // Likewise, a state with no outgoing transition must not look better than a current state of negative
            // value.
            if (value == 0
                    && config.isControl()
                    && nextState != StateActionStatistics.TERMINAL_STATE
                    && statisticsByState.get(nextState).length == 0) {
                value = Math.min(0, values[state]);
            }
            nextValueSum += statistics.weights[i] * value;
        }
        return (statistics.computeRewardSum(rewardLimit) + config.discount() * nextValueSum)
                / statistics.rewards.weightSum;
    }

    @Override
    public void grow(int featureCount) {
        while (statisticsByState.size() < featureCount) {
            statisticsByState.add(NO_ACTIONS);
        }
        if (featureCount > values.length) {
            values = Arrays.copyOf(values, 2 * featureCount);
        }
    }

    @Override
    public int getStateVersion() {
        return 2;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        grow(serializer.readOrWrite(statisticsByState.size()));
        for (int stateIndex = 0; stateIndex < statisticsByState.size(); stateIndex++) {
            for (StateActionStatistics statistics :
                    ensureActionCount(stateIndex, serializer.readOrWrite(statisticsByState.get(stateIndex).length))) {
                statistics.serialize(serializer);
            }
        }
        values = serializer.readOrWrite(values, statisticsByState.size());
        successorCount = serializer.readOrWrite(successorCount);
        transitionCount = serializer.readOrWrite(transitionCount);
        sweepPosition = serializer.readOrWrite(sweepPosition);
        budget = serializer.readOrWrite(budget);
    }
}

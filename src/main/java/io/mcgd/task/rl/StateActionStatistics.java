package io.mcgd.task.rl;

import io.mcgd.math.WeightedMoments;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The weighted reward moments and next-state counts of one state-action pair. */
final class StateActionStatistics {
    /** The next state of a terminal transition. No observation has this feature index, which is the intercept's. */
    static final int TERMINAL_STATE = 0;

    private static final double DECAY_TARGET_FRACTION = 0.9;
    private static final double MIN_WEIGHT = 1e-100;
    /**
     * The change test ends when the recent transitions have this fraction of the weight, as the older ones then matter
     * little.
     */
    private static final double MAX_RECENT_WEIGHT_FRACTION = 0.8;

    int[] nextStates = new int[0];
    double[] weights = new double[0];
    WeightedMoments rewards = new WeightedMoments();
    private double maxRewardMagnitude;

    /** Null while all rewards are in one group. */
    private @Nullable RewardGroups rewardGroups;

    /** The statistics since the last drift while a change test is running, else null. */
    private @Nullable StateActionStatistics recent;

    /**
     * Adds a transition. If {@code nextState} is new and {@code hasCapacity} is false, it is merged with the entry of
     * lowest weight; the merged entry keeps one of the two states, with probability proportional to its weight.
     *
     * @param uniformSample uniform on [-1, 1)
     */
    void add(int nextState, double reward, double weight, boolean hasCapacity, double uniformSample) {
        int index = 0;
        int minWeightIndex = 0;
        for (; index < nextStates.length && nextStates[index] != nextState; index++) {
            minWeightIndex = weights[index] < weights[minWeightIndex] ? index : minWeightIndex;
        }
        if (index == nextStates.length && (hasCapacity || index == 0)) {
            nextStates = Arrays.copyOf(nextStates, index + 1);
            weights = Arrays.copyOf(weights, index + 1);
            nextStates[index] = nextState;
        } else if (index == nextStates.length) {
            index = minWeightIndex;
            nextStates[index] =
                    (uniformSample + 1) / 2 * (weights[index] + weight) < weight ? nextState : nextStates[index];
        }
        weights[index] += weight;
        addReward(reward, weight, hasCapacity);
        if (recent != null) {
            recent.add(nextState, reward, weight, hasCapacity, uniformSample);
        }
    }

    private void addReward(double reward, double weight, boolean hasCapacity) {
        double magnitude = Math.abs(reward);
        if (rewardGroups == null && rewards.weightSum > 0 && !RewardGroups.isSameGroup(magnitude, maxRewardMagnitude)) {
            rewardGroups = new RewardGroups(rewards, maxRewardMagnitude);
        }
        if (rewardGroups != null) {
            rewardGroups.add(reward, weight, hasCapacity);
        }
        rewards.add(reward, weight);
        maxRewardMagnitude = Math.max(maxRewardMagnitude, magnitude);
    }

    /**
     * Returns the weighted sum of the rewards. Each whose magnitude exceeds {@code limit} counts as the mean of the others or,
     * if there are none, as the largest recurring magnitude.
     */
    double computeRewardSum(double limit) {
        if (maxRewardMagnitude <= limit) {
            return rewards.sum;
        }
        double mean = rewardGroups == null ? Double.NaN : rewardGroups.computeMean(limit);
        return rewards.weightSum
                * (Double.isNaN(mean) ? Math.copySign(limit / RewardLimiter.LIMIT_FACTOR, rewards.sum) : mean);
    }

    private WeightedMoments computeRewardMoments(double limit) {
        if (maxRewardMagnitude <= limit) {
            return rewards;
        }
        return rewardGroups == null ? new WeightedMoments() : rewardGroups.computeMoments(limit);
    }

    /** Exempts the rewards so far from every limit. */
    void exemptRewardsFromLimit() {
        maxRewardMagnitude = 0;
    }

    boolean isVisited() {
        return nextStates.length > 0;
    }

    /** Returns the memory used, as a number of stored next states. */
    int size() {
        return nextStates.length
                + (rewardGroups == null ? 0 : rewardGroups.size())
                + (recent == null ? 0 : recent.size());
    }

    /** Starts to compare new transitions with those seen so far. */
    void startChangeTest() {
        recent = isVisited() ? new StateActionStatistics() : null;
    }

    /**
     * Call after each new transition. Discards the statistics from before the drift if the recent rewards or next-state
     * values differ significantly.
     */
    void updateChangeTest(double[] values, double rewardLimit) {
        if (recent == null) {
            return;
        }
        WeightedMoments allRewards = computeRewardMoments(rewardLimit);
        WeightedMoments recentRewards = recent.computeRewardMoments(rewardLimit);
        double varianceFactor = rewards.computeVarianceFactor(recent.rewards);
        if (allRewards.differsFrom(recentRewards, allRewards.computeVarianceFactor(recentRewards))
                || computeNextValueMoments(values)
                        .differsFrom(recent.computeNextValueMoments(values), varianceFactor)) {
            nextStates = recent.nextStates;
            weights = recent.weights;
            rewards = recent.rewards;
            rewardGroups = recent.rewardGroups;
            maxRewardMagnitude = recent.maxRewardMagnitude;
        }
        recent = recent.rewards.weightSum < MAX_RECENT_WEIGHT_FRACTION * rewards.weightSum ? recent : null;
    }

    private WeightedMoments computeNextValueMoments(double[] values) {
        WeightedMoments moments = new WeightedMoments();
        for (int i = 0; i < nextStates.length; i++) {
            moments.add(values[nextStates[i]], weights[i]);
        }
        return moments;
    }

    /** Down-weights the stored transitions if their total weight exceeds {@code maxWeight}. */
    void limitTotalWeight(double maxWeight) {
        if (rewards.weightSum > maxWeight) {
            decay(DECAY_TARGET_FRACTION * maxWeight / rewards.weightSum);
        }
    }

    private void decay(double decayFactor) {
        for (int i = 0; i < weights.length; i++) {
            weights[i] = weights[i] < MIN_WEIGHT ? 0 : decayFactor * weights[i];
        }
        rewards.decay(decayFactor);
        if (rewardGroups != null) {
            rewardGroups.decay(decayFactor);
        }
        if (recent != null) {
            recent.decay(decayFactor);
        }
    }

    void serialize(StateSerializer serializer) {
        nextStates = serializer.readOrWrite(nextStates);
        if (isVisited()) {
            weights = serializer.readOrWrite(weights);
            rewards.serialize(serializer);
            // The rewards of version 1 have the magnitude 0, so every limit includes them.
            if (serializer.getSectionVersion() >= 2) {
                maxRewardMagnitude = serializer.readOrWrite(maxRewardMagnitude);
                if (serializer.readOrWrite(rewardGroups != null) && serializer.isLoading()) {
                    rewardGroups = new RewardGroups();
                }
                if (rewardGroups != null) {
                    rewardGroups.serialize(serializer);
                }
            }
            if (serializer.readOrWrite(recent != null) && serializer.isLoading()) {
                startChangeTest();
            }
            if (recent != null) {
                recent.serialize(serializer);
            }
        }
    }
}

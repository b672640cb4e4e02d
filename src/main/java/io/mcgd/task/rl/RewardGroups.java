package io.mcgd.task.rl;

import io.mcgd.math.WeightedMoments;
import io.mcgd.state.StateSerializer;
import java.util.ArrayList;
import java.util.List;

/**
 * The rewards of one state-action pair, summed separately for each order of magnitude, so that any limit can be applied
 * to them later. A group spans a factor of {@link RewardLimiter#LIMIT_FACTOR}, so an outlier never shares one with a
 * recurring reward.
 */
final class RewardGroups {
    /** The memory of a group, in successor entries. */
    private static final int GROUP_SIZE = 3;

    private static final int MAX_GROUP_COUNT = 4;
    private static final int EXPONENTS_PER_GROUP = Integer.numberOfTrailingZeros(RewardLimiter.LIMIT_FACTOR);

    private static final class Group {
        final WeightedMoments rewards = new WeightedMoments();
        double maxMagnitude;
    }

    /** In ascending order of magnitude. */
    private final List<Group> groups = new ArrayList<>(MAX_GROUP_COUNT);

    RewardGroups() {}

    /** Creates one group of {@code rewards}, whose largest magnitude is {@code maxMagnitude}. */
    RewardGroups(WeightedMoments rewards, double maxMagnitude) {
        groups.add(new Group());
        groups.getFirst().rewards.addAll(rewards);
        groups.getFirst().maxMagnitude = maxMagnitude;
    }

    static boolean isSameGroup(double magnitude, double otherMagnitude) {
        return Math.floorDiv(Math.getExponent(magnitude), EXPONENTS_PER_GROUP)
                == Math.floorDiv(Math.getExponent(otherMagnitude), EXPONENTS_PER_GROUP);
    }

    /** Adds a reward. The two smallest groups are merged if there are too many, or if {@code hasCapacity} is false. */
    void add(double reward, double weight, boolean hasCapacity) {
        double magnitude = Math.abs(reward);
        int index = 0;
        while (index < groups.size()
                && groups.get(index).maxMagnitude < magnitude
                && !isSameGroup(groups.get(index).maxMagnitude, magnitude)) {
            index++;
        }
        boolean isFull = groups.size() >= (hasCapacity ? MAX_GROUP_COUNT : 2);
        if (index == groups.size()
                || !(isSameGroup(groups.get(index).maxMagnitude, magnitude) || (isFull && index == 0))) {
            groups.add(index, new Group());
            if (isFull) {
                Group smallest = groups.removeFirst();
                groups.getFirst().rewards.addAll(smallest.rewards);
                index--;
            }
        }
        Group group = groups.get(index);
        group.rewards.add(reward, weight);
        group.maxMagnitude = Math.max(group.maxMagnitude, magnitude);
    }

    /** Returns the moments of the rewards whose magnitude is at most {@code limit}. */
    WeightedMoments computeMoments(double limit) {
        WeightedMoments moments = new WeightedMoments();
        for (int i = 0; i < groups.size() && groups.get(i).maxMagnitude <= limit; i++) {
            moments.addAll(groups.get(i).rewards);
        }
        return moments;
    }

    /** Returns the mean of the rewards whose magnitude is at most {@code limit}; NaN if there are none. */
    double computeMean(double limit) {
        double sum = 0;
        double weightSum = 0;
        for (int i = 0; i < groups.size() && groups.get(i).maxMagnitude <= limit; i++) {
            sum += groups.get(i).rewards.sum;
            weightSum += groups.get(i).rewards.weightSum;
        }
        return sum / weightSum;
    }

    /** Returns the memory used, in successor entries. */
    int size() {
        return GROUP_SIZE * groups.size();
    }

    void decay(double decayFactor) {
        groups.forEach(group -> group.rewards.decay(decayFactor));
    }

    void serialize(StateSerializer serializer) {
        int groupCount = serializer.readOrWrite(groups.size());
        for (int i = 0; i < groupCount; i++) {
            if (serializer.isLoading()) {
                groups.add(new Group());
            }
            Group group = groups.get(i);
            group.rewards.serialize(serializer);
            group.maxMagnitude = serializer.readOrWrite(group.maxMagnitude);
        }
    }
}

package io.mcgd.task.rl;

import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightedMoments;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A nearest-neighbour sign test that distinguishes changed dynamics from a changed policy. Each query transition after
 * the drift is matched with the old and the new transition that have the same action and the nearest observation. If
 * the dynamics are unchanged and the old match is at least as near, its outcome should be at least as similar, under
 * any policy.
 */
final class DynamicsChangeTest {
    static final int NEW_TRANSITION_COUNT = 2048;

    private static final int OLD_TRANSITION_COUNT = 4096;
    /** The significance threshold of the sign test, in standard errors. */
    private static final double Z_THRESHOLD = 5;
    /** Outcomes may differ by this multiple of the distance between the observations, all in standardized units. */
    private static final double LIPSCHITZ_CONSTANT = 2;

    private record StoredTransition(long transitionId, int output, SparseVector observation) {}

    private record Match(int index, double distance) {}

    private static final class SignTest {
        private int signSum;
        private int sampleCount;

        void add(double distanceToOld, double distanceToNew, double tolerance) {
            if (Math.abs(distanceToOld - distanceToNew) > tolerance) {
                signSum += distanceToOld > distanceToNew ? 1 : -1;
                sampleCount++;
            }
        }

        boolean isCloserToNew() {
            return signSum > Z_THRESHOLD * Math.sqrt(sampleCount);
        }
    }

    private final ReplayBuffer buffer;
    private final SparseVector row = new SparseVector();

    /** The vector from which distances are measured, by feature index. */
    private double[] origin = new double[0];

    private double originSquaredNorm;

    DynamicsChangeTest(ReplayBuffer buffer) {
        this.buffer = buffer;
    }

    /**
     * Returns whether the {@link #NEW_TRANSITION_COUNT} transitions from {@code firstNewId} contradict the earlier
     * ones. The buffer must contain at least one earlier transition.
     */
    boolean detectChangeAt(long firstNewId) {
        List<StoredTransition> oldTransitions = loadTransitions(
                buffer.getOldestId(),
                firstNewId,
                Math.max(1, (firstNewId - buffer.getOldestId()) / OLD_TRANSITION_COUNT));
        List<StoredTransition> newTransitions = loadTransitions(firstNewId, firstNewId + NEW_TRANSITION_COUNT / 2, 1);
        WeightedMoments oldRewards = new WeightedMoments();
        oldTransitions.forEach(transition -> oldRewards.add(buffer.getReward(transition.transitionId), 1));
        double rewardStandardDeviation = Math.sqrt(oldRewards.getVariance());
        SignTest rewardTest = new SignTest();
        SignTest nextStateTest = new SignTest();
        for (StoredTransition query :
                loadTransitions(firstNewId + NEW_TRANSITION_COUNT / 2, firstNewId + NEW_TRANSITION_COUNT, 1)) {
            setOrigin(query.observation);
            Match oldMatch = findNearest(oldTransitions, query.output);
            Match newMatch = findNearest(newTransitions, query.output);
            if (oldMatch != null && newMatch != null && oldMatch.distance <= newMatch.distance) {
                // Match without replacement, so that one outlier cannot decide the test.
                long oldId = oldTransitions.remove(oldMatch.index).transitionId;
                long newId = newTransitions.remove(newMatch.index).transitionId;
                double tolerance = LIPSCHITZ_CONSTANT * oldMatch.distance;
                rewardTest.add(
                        computeRewardDistance(query.transitionId, oldId),
                        computeRewardDistance(query.transitionId, newId),
                        rewardStandardDeviation * tolerance);
                nextStateTest.add(
                        computeNextStateDistance(query.transitionId, oldId),
                        computeNextStateDistance(query.transitionId, newId),
                        tolerance);
            }
        }
        return rewardTest.isCloserToNew() || nextStateTest.isCloserToNew();
    }

    private List<StoredTransition> loadTransitions(long from, long to, long stride) {
        List<StoredTransition> transitions = new ArrayList<>();
        for (long transitionId = from; transitionId < to; transitionId += stride) {
            transitions.add(new StoredTransition(
                    transitionId,
                    buffer.getOutput(transitionId),
                    buffer.readObservation(transitionId, new SparseVector())));
        }
        return transitions;
    }

    private @Nullable Match findNearest(List<StoredTransition> transitions, int output) {
        Match nearest = null;
        for (int index = 0; index < transitions.size(); index++) {
            StoredTransition transition = transitions.get(index);
            if (transition.output == output) {
                double distance = computeDistanceFromOrigin(transition.observation);
                nearest = nearest == null || distance < nearest.distance ? new Match(index, distance) : nearest;
            }
        }
        return nearest;
    }

    private double computeRewardDistance(long transitionId, long otherId) {
        return Math.abs(buffer.getReward(transitionId) - buffer.getReward(otherId));
    }

    /** The distance between a terminal state and any observation is defined as 1. */
    private double computeNextStateDistance(long transitionId, long otherId) {
        if (buffer.isTerminal(transitionId) || buffer.isTerminal(otherId)) {
            return buffer.isTerminal(transitionId) == buffer.isTerminal(otherId) ? 0 : 1;
        }
        setOrigin(buffer.readNextObservation(transitionId, row));
        return computeDistanceFromOrigin(buffer.readNextObservation(otherId, row));
    }

    private void setOrigin(SparseVector x) {
        Arrays.fill(origin, 0);
        originSquaredNorm = 0;
        for (int k = 0; k < x.size; k++) {
            origin = x.indices[k] < origin.length ? origin : Arrays.copyOf(origin, 2 * x.indices[k] + 1);
            origin[x.indices[k]] = x.values[k];
            originSquaredNorm += x.values[k] * x.values[k];
        }
    }

    private double computeDistanceFromOrigin(SparseVector x) {
        double sum = 0;
        for (int k = 0; k < x.size; k++) {
            sum += x.values[k] * (x.values[k] - 2 * (x.indices[k] < origin.length ? origin[x.indices[k]] : 0));
        }
        return Math.sqrt(Math.max(0, originSquaredNorm + sum));
    }
}

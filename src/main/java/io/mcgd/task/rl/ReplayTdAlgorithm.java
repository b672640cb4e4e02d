package io.mcgd.task.rl;

import io.mcgd.features.DeferredScalingEncoder;
import io.mcgd.math.CounterBasedRandom;
import io.mcgd.math.SparseVector;
import io.mcgd.state.StateSerializer;
import java.util.function.DoubleConsumer;
import java.util.stream.LongStream;

/**
 * Base class for experience replay: trains on each new transition, then on stored ones that are sampled with a seed.
 */
abstract class ReplayTdAlgorithm implements TdAlgorithm {
    /** The maximum size of an importance-weighted step, as a multiple of the typical step. */
    private static final double MAX_STEP_RATIO = 2;

    final TdConfig config;
    final TdLearner learner;
    final ReplayBuffer buffer;
    final ReturnBounds returnBounds;
    final SparseVector row = new SparseVector();
    final boolean isSelfTuning;
    private long drawCount;
    private double rewardLimit;
    /** The id of the first transition after the last drift of a control job. */
    private long firstIdAfterDrift = EncodedTransition.NO_ID;

    ReplayTdAlgorithm(TdConfig config, TdLearner learner, DeferredScalingEncoder encoder) {
        this.config = config;
        this.learner = learner;
        isSelfTuning = learner.isSelfTuning();
        buffer = new ReplayBuffer(config.bufferCapacity(), encoder);
        returnBounds = new ReturnBounds(config.discount());
    }

    abstract void update(long transitionId);

    @Override
    public final long learn(EncodedTransition transition) {
        long transitionId = buffer.add(transition);
        rewardLimit = transition.rewardLimit;
        if (buffer.getEndId() == firstIdAfterDrift + DynamicsChangeTest.NEW_TRANSITION_COUNT
                && buffer.contains(firstIdAfterDrift - 1)
                && new DynamicsChangeTest(buffer).detectChangeAt(firstIdAfterDrift)) {
            discardHistoryBefore(firstIdAfterDrift);
        }
        updateUnlessOutlier(transitionId);
        for (int replay = 0; replay < config.replayCount(); replay++) {
            updateUnlessOutlier(buffer.selectId(nextUniform()));
        }
        return transitionId;
    }

    private void updateUnlessOutlier(long transitionId) {
        if (!isOutlier(transitionId)) {
            // The limit may have excluded this reward when it arrived.
            returnBounds.add(buffer.getReward(transitionId), buffer.isTerminal(transitionId));
            update(transitionId);
        }
    }

    final boolean isOutlier(long transitionId) {
        return Math.abs(buffer.getReward(transitionId)) > rewardLimit;
    }

    @Override
    public final void forEachStoredReward(DoubleConsumer consumer) {
        LongStream.range(buffer.getOldestId(), buffer.getEndId())
                .mapToDouble(buffer::getReward)
                .forEach(consumer);
    }

    @Override
    public void restartValues() {
        returnBounds.clear();
        if (isSelfTuning) {
            learner.getSelfTuningOptimizer().resetValues();
        }
    }

    /**
     * A policy change is also detected as drift. It invalidates the values of policy evaluation, but Q-learning still
     * needs the old transitions.
     */
    @Override
    public final void onDrift() {
        if (isSelfTuning && config.isControl()) {
            firstIdAfterDrift = buffer.getEndId();
        } else if (isSelfTuning) {
            discardHistoryBefore(buffer.getEndId());
        }
    }

    private void discardHistoryBefore(long transitionId) {
        buffer.removeBefore(transitionId);
        learner.getSelfTuningOptimizer().resetAverage();
    }

    /**
     * Returns the factor that reduces a step, because the variance of the importance ratios would make a full step
     * unstable.
     */
    final double computeDampingFactor(long transitionId) {
        return 1 / Math.max(1, Math.max(buffer.getMeanSquaredRatio(), buffer.getRatio(transitionId) / MAX_STEP_RATIO));
    }

    /**
     * Returns the damping factor for the self-tuning optimizer, and 1 for MCGD, which uses exactly the configured
     * steps.
     */
    final double getStepScale(long transitionId) {
        return isSelfTuning ? computeDampingFactor(transitionId) : 1;
    }

    /** Returns a value that is uniformly distributed on [-1, 1). */
    final double nextUniform() {
        return CounterBasedRandom.sampleUniform(config.seed(), -1, drawCount++);
    }

    @Override
    public void serialize(StateSerializer serializer) {
        serializer.readOrWriteSection("replay", buffer);
        returnBounds.serialize(serializer);
        drawCount = serializer.readOrWrite(drawCount);
        firstIdAfterDrift = serializer.readOrWrite(firstIdAfterDrift);
    }
}

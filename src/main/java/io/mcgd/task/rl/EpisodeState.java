package io.mcgd.task.rl;

import io.mcgd.data.FeatureList;
import io.mcgd.data.Sample;
import io.mcgd.data.Transition;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import org.jspecify.annotations.Nullable;

/** The episode state of one key: its pending transition, its running totals and the data for gap detection. */
public final class EpisodeState implements Checkpointed {
    private static final long UNKNOWN_FINGERPRINT = 0;

    /** The transition that needs the key's next observation. Valid only if {@link #hasPendingSample}. */
    private @Nullable Sample pendingSample;

    boolean hasPendingSample;
    /** The ID that the TD algorithm assigned to the previous transition, which links eligibility traces. */
    long lastStepId = EncodedTransition.NO_ID;

    public double totalReward;
    public long length;
    /** Whether the episode was observed from its start, without a gap. */
    public boolean isUnbroken = true;

    private boolean inProgress;
    private long lastTimeStep = Transition.ABSENT;
    private long expectedFingerprint = UNKNOWN_FINGERPRINT;
    private long previousKeylessRejectionCount;

    /**
     * Returns true if a transition is missing before {@code sample}.
     *
     * @param keylessRejectionCount the number of rejected records whose key could not be read
     */
    boolean hasGapBefore(Sample sample, long keylessRejectionCount) {
        long timeStep = sample.getTransition().stepIndex;
        boolean hasTimeSteps = timeStep != Transition.ABSENT && lastTimeStep != Transition.ABSENT;
        if (hasTimeSteps && timeStep != lastTimeStep + 1) {
            return true;
        }
        return expectedFingerprint != UNKNOWN_FINGERPRINT
                ? expectedFingerprint != sample.computeFingerprint()
                : !hasTimeSteps && keylessRejectionCount != previousKeylessRejectionCount;
    }

    boolean hasPendingSampleFromOtherActor(Transition transition) {
        return hasPendingSample && Math.abs(getPendingSample().getTransition().actorId - transition.actorId) > 0;
    }

    /** Ends the episode because of a gap, and returns true if it was in progress. */
    boolean interruptEpisode() {
        boolean wasInProgress = inProgress;
        endEpisode();
        isUnbroken = false;
        return wasInProgress;
    }

    void recordStep(Sample sample, long keylessRejectionCount) {
        Transition transition = sample.getTransition();
        long timeStep = transition.stepIndex;
        if (!inProgress) {
            // Time steps may start at 0, start at 1, or continue across episodes.
            isUnbroken = timeStep == 0 || (isUnbroken && (timeStep <= 1 || timeStep == lastTimeStep + 1));
        }
        inProgress = true;
        lastTimeStep = timeStep;
        previousKeylessRejectionCount = keylessRejectionCount;
        expectedFingerprint =
                transition.next.hasFeatures() ? transition.next.computeFingerprint() : UNKNOWN_FINGERPRINT;
        totalReward += sample.label;
        length++;
    }

    void endEpisode() {
        inProgress = hasPendingSample = false;
        isUnbroken = true;
        lastStepId = EncodedTransition.NO_ID;
        totalReward = 0;
        length = 0;
    }

    void setPendingSample(Sample sample) {
        Sample pending = getPendingSample();
        pending.copyFeatures(sample);
        pending.label = sample.label;
        pending.getTransition().action = sample.getTransition().action;
        pending.getTransition().importanceRatio = sample.getTransition().importanceRatio;
        pending.getTransition().actorId = sample.getTransition().actorId;
        hasPendingSample = true;
    }

    Sample getPendingSample() {
        if (pendingSample == null) {
            pendingSample = new Sample(new FeatureList(), new FeatureList());
        }
        return pendingSample;
    }

    boolean isInProgress() {
        return inProgress;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        hasPendingSample = serializer.readOrWrite(hasPendingSample);
        if (hasPendingSample) {
            Sample pending = getPendingSample();
            pending.serializeFeatures(serializer);
            pending.label = serializer.readOrWrite(pending.label);
            pending.getTransition().action = serializer.readOrWrite(pending.getTransition().action);
            pending.getTransition().importanceRatio = serializer.readOrWrite(pending.getTransition().importanceRatio);
            pending.getTransition().actorId = serializer.readOrWrite(pending.getTransition().actorId);
        }
        lastStepId = serializer.readOrWrite(lastStepId);
        totalReward = serializer.readOrWrite(totalReward);
        length = serializer.readOrWrite(length);
        isUnbroken = serializer.readOrWrite(isUnbroken);
        inProgress = serializer.readOrWrite(inProgress);
        lastTimeStep = serializer.readOrWrite(lastTimeStep);
        expectedFingerprint = serializer.readOrWrite(expectedFingerprint);
        previousKeylessRejectionCount = serializer.readOrWrite(previousKeylessRejectionCount);
    }
}

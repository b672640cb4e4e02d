package io.mcgd.task.rl;

import io.mcgd.objective.EffectiveHorizon;
import io.mcgd.state.StateSerializer;

/** Bounds on the return, given the rewards seen so far. A terminal reward is counted only once. */
final class ReturnBounds {

    private final double discount;
    private double lowerBound;
    private double upperBound;
    private double maxMagnitude;

    ReturnBounds(double discount) {
        this.discount = discount;
    }

    void add(double reward, boolean isTerminal) {
        double inverseHorizon = isTerminal ? 1 : 1 - discount;
        if (reward != 0) {
            lowerBound = Math.min(lowerBound, reward / inverseHorizon);
            upperBound = Math.max(upperBound, reward / inverseHorizon);
            maxMagnitude = Math.max(
                    maxMagnitude,
                    Math.abs(reward) / (inverseHorizon > 0 ? inverseHorizon : 1 / EffectiveHorizon.MAX_STEPS));
        }
    }

    void clear() {
        lowerBound = upperBound = maxMagnitude = 0;
    }

    double clamp(double value) {
        return Math.max(lowerBound, Math.min(upperBound, value));
    }

    /** Returns the maximum magnitude of a return; finite even if the bounds are infinite. */
    double getMaxMagnitude() {
        return maxMagnitude;
    }

    void serialize(StateSerializer serializer) {
        lowerBound = serializer.readOrWrite(lowerBound);
        upperBound = serializer.readOrWrite(upperBound);
        maxMagnitude = serializer.readOrWrite(maxMagnitude);
    }
}

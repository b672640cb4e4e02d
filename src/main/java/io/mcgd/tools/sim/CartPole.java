package io.mcgd.tools.sim;

import java.util.Random;

/** The cart-pole control environment, with the constants and limits of Gymnasium's CartPole-v1. */
public final class CartPole {
    public static final int MAX_EPISODE_STEPS = 500;

    private static final double GRAVITY = 9.8;
    private static final double POLE_MASS = 0.1;
    private static final double TOTAL_MASS = 1 + POLE_MASS;
    private static final double POLE_HALF_LENGTH = 0.5;
    private static final double FORCE = 10;
    private static final double TIME_STEP_SECONDS = 0.02;
    private static final double MAX_POSITION = 2.4;
    private static final double MAX_ANGLE_RADIANS = Math.toRadians(12);

    /** Cart position, cart velocity, pole angle and pole angular velocity. */
    private final double[] state;

    private int stepCount;

    public CartPole(double... initialState) {
        state = initialState.clone();
    }

    /** Creates an environment whose state variables are drawn uniformly from [-0.05, 0.05). */
    public static CartPole createRandom(Random random) {
        return new CartPole(random.doubles(4, -0.05, 0.05).toArray());
    }

    public double[] getObservation() {
        return state.clone();
    }

    /** Advances one time step. Action 0 pushes the cart left, and action 1 pushes it right. */
    public void applyAction(int action) {
        double sin = StrictMath.sin(state[2]);
        double cos = StrictMath.cos(state[2]);
        double forcePerMass =
                ((action == 1 ? FORCE : -FORCE) + POLE_MASS * POLE_HALF_LENGTH * state[3] * state[3] * sin)
                        / TOTAL_MASS;
        double angularAcceleration = (GRAVITY * sin - cos * forcePerMass)
                / (POLE_HALF_LENGTH * (4.0 / 3 - POLE_MASS * cos * cos / TOTAL_MASS));
        state[0] += TIME_STEP_SECONDS * state[1];
        state[1] += TIME_STEP_SECONDS
                * (forcePerMass - POLE_MASS * POLE_HALF_LENGTH * angularAcceleration * cos / TOTAL_MASS);
        state[2] += TIME_STEP_SECONDS * state[3];
        state[3] += TIME_STEP_SECONDS * angularAcceleration;
        stepCount++;
    }

    public int getStepCount() {
        return stepCount;
    }

    public boolean isTerminated() {
        return Math.abs(state[0]) > MAX_POSITION || Math.abs(state[2]) > MAX_ANGLE_RADIANS;
    }

    public boolean isTruncated() {
        return stepCount >= MAX_EPISODE_STEPS;
    }

    public boolean isDone() {
        return isTerminated() || isTruncated();
    }
}

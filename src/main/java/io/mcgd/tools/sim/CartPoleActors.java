package io.mcgd.tools.sim;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import java.util.Arrays;
import java.util.Random;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Several epsilon-greedy actors that step their own CartPole environments in round-robin order. */
public final class CartPoleActors {
    private static final int ACTOR_COUNT = 8;
    private static final double MIN_EPSILON = 0.1;
    private static final double EPSILON_DECAY_STEPS = 20_000;

    private final Random random;
    private final CartPole[] environments = new CartPole[ACTOR_COUNT];
    private long stepCount;

    public CartPoleActors(long seed) {
        random = new Random(seed);
        Arrays.setAll(environments, _ -> CartPole.createRandom(random));
    }

    /**
     * Steps the next actor and returns its transition as a JSON record whose key field is "env".
     *
     * @param policy the greedy policy, or null to choose every action at random
     */
    public byte[] nextJson(@Nullable ToIntFunction<double[]> policy) {
        int actorIndex = (int) (stepCount % ACTOR_COUNT);
        CartPole environment = environments[actorIndex];
        double[] observation = environment.getObservation();
        double epsilon = Math.max(MIN_EPSILON, 1 - (double) stepCount++ / EPSILON_DECAY_STEPS);
        int action =
                policy == null || random.nextDouble() < epsilon ? random.nextInt(2) : policy.applyAsInt(observation);
        JSONObject record =
                JSONObject.of("env", actorIndex, "t", environment.getStepCount(), "obs", observation, "action", action);
        environment.applyAction(action);
        record.fluentPut("reward", 1)
                .fluentPut("next_obs", environment.getObservation())
                .fluentPut("terminated", environment.isTerminated())
                .fluentPut("truncated", environment.isTruncated());
        if (environment.isDone()) {
            environments[actorIndex] = CartPole.createRandom(random);
        }
        return JSON.toJSONBytes(record);
    }

    /** Returns the mean episode length of {@code policy} over {@code episodeCount} episodes, without exploration. */
    public static double computeMeanReturn(ToIntFunction<double[]> policy, int episodeCount, long seed) {
        Random initialStateRandom = new Random(seed);
        double totalSteps = 0;
        for (int episode = 0; episode < episodeCount; episode++) {
            CartPole environment = CartPole.createRandom(initialStateRandom);
            while (!environment.isDone()) {
                environment.applyAction(policy.applyAsInt(environment.getObservation()));
            }
            totalSteps += environment.getStepCount();
        }
        return totalSteps / episodeCount;
    }
}

package io.mcgd.kafka.train;

import io.mcgd.train.TrainerHarness;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;

/**
 * Deterministic record generators for {@link FixtureCase}. Each must be called with consecutive indices from 0. Stored
 * fixtures depend on their exact output: add a generator instead of changing one.
 */
final class FixtureRecords {
    private static final int STATE_COUNT = 7;
    private static final int ACTOR_COUNT = 3;

    private FixtureRecords() {}

    /** A cycle of five states, with the fields of every task. */
    static IntFunction<String> createCycle() {
        return i -> "{\"obs\":[" + i % 5 + "],\"action\":" + i % 2 + ",\"reward\":1,\"next_obs\":[" + (i + 1) % 5
                + "],\"terminated\":" + (i % 5 == 4) + ",\"truncated\":false,\"word\":\"w" + i % 3 + "\",\"y\":"
                + i % 5 / 3 + "}";
    }

    /** Stationary linear regression on two numbers and a category. */
    static IntFunction<String> createLinear(Random random) {
        return createRegimes(random, _ -> 1.0);
    }

    /** Linear regression in which the coefficient of a depends on the record index. */
    static IntFunction<String> createRegimes(Random random, IntFunction<Double> coefficient) {
        return i -> {
            double a = nextGaussian(random);
            double b = nextGaussian(random);
            int category = random.nextInt(3);
            double label = coefficient.apply(i) * a - 0.5 * b + 0.3 * category + random.nextGaussian();
            return TrainerHarness.createRecord("a", a, "b", b, "c", "c" + category, "y", round(label));
        };
    }

    /** Five interleaved autoregressive series. About one label in 50 is missing. */
    static IntFunction<String> createKeyedSeries(Random random) {
        double[] levels = new double[5];
        return _ -> {
            int key = random.nextInt(levels.length);
            double input = nextGaussian(random);
            levels[key] = round(0.9 * levels[key] + 0.5 * input + 0.2 * random.nextGaussian());
            return TrainerHarness.createRecord(
                    "id", "k" + key, "x", input, "y", random.nextInt(50) == 0 ? null : levels[key]);
        };
    }

    /** Binary labels from three words, each of a log-uniform vocabulary of 500. */
    static IntFunction<String> createWords(Random random) {
        return _ -> {
            List<Integer> words = random.doubles(3)
                    .mapToObj(exponent -> (int) StrictMath.pow(500, exponent))
                    .toList();
            double margin = words.stream().mapToInt(word -> word % 3 - 1).sum() + random.nextGaussian();
            return TrainerHarness.createRecord(
                    "words", words.stream().map(word -> "w" + word).toList(), "y", margin > 0 ? 1 : 0);
        };
    }

    /** Binary labels that depend on the interactions of c with d and of c with x. */
    static IntFunction<String> createInteractions(Random random) {
        return _ -> {
            int c = random.nextInt(3);
            int d = random.nextInt(3);
            double x = nextGaussian(random);
            double margin = (c == d ? 1 : -0.5) + (c - 1) * x + random.nextGaussian();
            return TrainerHarness.createRecord("c", "c" + c, "d", "d" + d, "x", x, "y", margin > 0 ? 1 : 0);
        };
    }

    /** A log-normal feature, sample weights, missing values, and three kinds of invalid record. */
    static IntFunction<String> createDirtyRecords(Random random) {
        return i -> {
            double amount = round(StrictMath.exp(1.5 * random.nextGaussian()));
            double x = nextGaussian(random);
            double label = round(0.5 * amount + x + 0.3 * random.nextGaussian());
            double weight = 0.5 * random.nextInt(5);
            return switch (i % 97) {
                case 10 -> "{\"amount\":";
                case 20 -> TrainerHarness.createRecord("amount", amount, "x", x, "w", weight, "y", "text");
                case 30 -> TrainerHarness.createRecord("amount", amount, "x", x, "w", -1, "y", label);
                case 40 -> TrainerHarness.createRecord("amount", amount, "x", x, "w", weight);
                case 50 -> TrainerHarness.createRecord("amount", amount, "w", weight, "y", label);
                default -> TrainerHarness.createRecord("amount", amount, "x", x, "w", weight, "y", label);
            };
        };
    }

    /** Record i is for partition i % 3. Each partition has its own feature mean and its own label offset. */
    static IntFunction<String> createShiftedPartitions(Random random) {
        return i -> {
            int partition = i % 3;
            double a = round(2 * partition + random.nextGaussian());
            double b = nextGaussian(random);
            return TrainerHarness.createRecord(
                    "a", a, "b", b, "y", round(b - a + 5 * partition + 0.5 * random.nextGaussian()));
        };
    }

    /** Record i is for partition i % 3. Each partition has a single class. */
    static IntFunction<String> createClassPerPartition(Random random) {
        return i -> {
            int partition = i % 3;
            double a = round(1.5 * partition + random.nextGaussian());
            double b = round(2 * (partition % 2) + random.nextGaussian());
            return TrainerHarness.createRecord("a", a, "b", b, "y", "class" + partition);
        };
    }

    /** A random walk whose observation is a discrete state. */
    static IntFunction<String> createDiscreteWalk(Random random) {
        return createWalk(random, state -> state, false);
    }

    /** A random walk whose observation is two numbers. Off-policy records have action probabilities. */
    static IntFunction<String> createNumericWalk(Random random, boolean offPolicy) {
        return createWalk(random, state -> List.of(0.5 * state, state % 3 - 1.0), offPolicy);
    }

    /** Tsitsiklis and Van Roy's example: off-policy TD diverges, so the default optimizer switches to GTD. */
    static IntFunction<String> createDivergentTransitions(Random random) {
        int[] current = {1};
        return _ -> {
            int state = current[0];
            int next = 1 + random.nextInt(2);
            current[0] = next;
            return TrainerHarness.createRecord(
                    "obs",
                    List.of(state),
                    "reward",
                    1,
                    "next_obs",
                    List.of(next),
                    "action_prob",
                    0.5,
                    "target_prob",
                    next - 1);
        };
    }

    /** Interleaved actors. The last one omits next_obs, so its transition is pending until its next record. */
    private static IntFunction<String> createWalk(Random random, IntFunction<Object> observation, boolean offPolicy) {
        int start = STATE_COUNT / 2;
        int[] states = {start, start, start};
        return _ -> {
            int actor = random.nextInt(ACTOR_COUNT);
            int state = states[actor];
            int action = random.nextInt(2);
            int next = state + 2 * action - 1;
            boolean terminated = next < 0 || next == STATE_COUNT;
            states[actor] = terminated ? start : next;
            return TrainerHarness.createRecord(
                    "env",
                    actor,
                    "obs",
                    observation.apply(state),
                    "action",
                    action,
                    "reward",
                    next == STATE_COUNT ? 1 : -0.01,
                    "next_obs",
                    actor == ACTOR_COUNT - 1 ? null : observation.apply(states[actor]),
                    "terminated",
                    terminated,
                    "action_prob",
                    offPolicy ? 0.5 : null,
                    "target_prob",
                    offPolicy ? 0.3 + 0.4 * action : null);
        };
    }

    private static double nextGaussian(Random random) {
        return round(random.nextGaussian());
    }

    private static double round(double value) {
        return StrictMath.rint(1000 * value) / 1000;
    }
}

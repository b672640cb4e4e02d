package io.mcgd.task.rl;

import io.mcgd.scoring.StatefulPredictor;
import io.mcgd.snapshot.SnapshotCodec;
import io.mcgd.train.TrainerHarness;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A five-state random walk that starts in the middle state. Action 1 moves right, and only the exit on the right is
 * rewarded.
 */
final class RandomWalkMdp {
    static final int STATE_COUNT = 5;
    static final IntFunction<Object> DISCRETE = state -> state;
    static final IntFunction<Object> ONE_HOT = state ->
            IntStream.range(0, STATE_COUNT).map(i -> i == state ? 1 : 0).toArray();

    private final IntFunction<Object> observation;
    private final Random random = new Random(1);
    private int state = STATE_COUNT / 2;
    private int rightAction = 1;

    RandomWalkMdp(IntFunction<Object> observation) {
        this.observation = observation;
    }

    void swapActions() {
        rightAction = 1 - rightAction;
    }

    /**
     * Generates {@code length} transitions, continuing from the last state of the previous log and moving right with
     * {@code rightProbability}.
     */
    List<String> generateLog(int length, double rightProbability, double terminalReward) {
        return TrainerHarness.createRecords(length, i -> {
            int previousState = state;
            int nextState = previousState + (random.nextDouble() < rightProbability ? 1 : -1);
            boolean terminated = nextState < 0 || nextState == STATE_COUNT;
            state = terminated ? STATE_COUNT / 2 : nextState;
            return TrainerHarness.createRecord(
                    "obs",
                    observation.apply(previousState),
                    "action",
                    nextState > previousState ? rightAction : 1 - rightAction,
                    "reward",
                    nextState == STATE_COUNT ? terminalReward : 0,
                    "next_obs",
                    observation.apply(state),
                    "terminated",
                    terminated);
        });
    }

    /** Computes the exact state values at a discount of 0.9. */
    static double[] computeExactValues(double rightProbability, double terminalReward) {
        double[] values = new double[STATE_COUNT];
        for (int i = 0; i < 300 * STATE_COUNT; i++) {
            int stateIndex = i % STATE_COUNT;
            values[stateIndex] =
                    rightProbability * (stateIndex == STATE_COUNT - 1 ? terminalReward : 0.9 * values[stateIndex + 1])
                            + (1 - rightProbability) * (stateIndex == 0 ? 0 : 0.9 * values[stateIndex - 1]);
        }
        return values;
    }

    double[] predictValues(TrainerHarness harness) {
        return TdLearningTest.predictStates(harness, harness.buildServedModel(), STATE_COUNT, observation);
    }

    double[] predictActionValues(TrainerHarness harness, int stateIndex) {
        List<String> record = List.of(TrainerHarness.createRecord("obs", observation.apply(stateIndex)));
        return new StatefulPredictor(SnapshotCodec.decode(harness.encodeSnapshot()))
                .score(harness.decodeRecords(record, harness.config.getScoringFieldMapping())
                        .get(0))
                .getActionValues();
    }
}

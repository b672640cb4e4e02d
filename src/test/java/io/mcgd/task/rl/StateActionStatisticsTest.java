package io.mcgd.task.rl;

import static io.mcgd.math.MatrixFixtures.TOLERANCE;
import static io.mcgd.state.CheckpointAssertions.assertResumesIdentically;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the counts of one state-action pair, their limits and the change test. */
class StateActionStatisticsTest {
    private static final double[] STATE_VALUES = {0, 1, 5, 1};

    private final StateActionStatistics statistics = new StateActionStatistics();

    @BeforeEach
    void addInitialTransitions() {
        statistics.add(1, 2, 4, true, 0);
        statistics.add(2, 10, 1, true, 0);
        statistics.add(1, 1, 5, true, 0);
    }

    @Test
    void weightsAreSummedByNextStateAndDecayedAboveLimit() {
        statistics.limitTotalWeight(10);
        assertThat(statistics.nextStates).containsExactly(1, 2);
        assertThat(statistics.weights).containsExactly(9, 1);
        assertThat(statistics.rewards.sum).isEqualTo(23);

        statistics.limitTotalWeight(5);
        assertThat(statistics.weights).containsExactly(new double[] {0.45 * 9, 0.45}, TOLERANCE);
        assertThat(statistics.rewards.sum).isCloseTo(0.45 * 23, TOLERANCE);
    }

    /** The new state has 3/4 of the merged weight, and 3/4 of [-1, 1) is below 0.5. */
    @ParameterizedTest
    @CsvSource({"0.49, 3", "0.5, 2"})
    void newStateIsMergedWithLowestWeightEntryAtCapacity(double uniformSample, int expectedState) {
        statistics.add(3, 0, 3, false, uniformSample);

        assertThat(statistics.nextStates).containsExactly(1, expectedState);
        assertThat(statistics.weights).containsExactly(9, 4);
    }

    /** The 100 earlier transitions have a reward of 1 and lead to state 1, whose value equals that of state 3. */
    @ParameterizedTest
    @CsvSource({"1, 1, 600", "3, 1, 600", "2, 1, 500", "1, 2, 500"})
    void earlierTransitionsAreDiscardedOnlyIfRewardOrNextValueChanges(
            int nextState, double reward, double expectedWeight) {
        StateActionStatistics tested = new StateActionStatistics();
        IntStream.range(0, 100).forEach(_ -> tested.add(1, 1, 1, true, 0));
        tested.startChangeTest();
        for (int step = 0; step < 500; step++) {
            tested.add(nextState, reward, 1, true, 0);
            tested.updateChangeTest(STATE_VALUES, Double.POSITIVE_INFINITY);
        }

        assertThat(tested.rewards.weightSum).isEqualTo(expectedWeight);
        assertThat(Arrays.stream(tested.weights).sum()).isEqualTo(expectedWeight);
        assertThat(tested.size()).as("entries after the change test has ended").isEqualTo(tested.nextStates.length);
    }

    @Test
    void resumesIdentically() {
        assertResumesIdentically(
                StateActionStatistics::new, subject -> subject::serialize, 100, (subject, random, step) -> {
                    if (step == 50) {
                        subject.startChangeTest();
                    }
                    subject.add(random.nextInt(4), step < 50 ? 0 : 1, 1, true, 0);
                    subject.updateChangeTest(STATE_VALUES, Double.POSITIVE_INFINITY);
                    return subject.weights;
                });
    }
}

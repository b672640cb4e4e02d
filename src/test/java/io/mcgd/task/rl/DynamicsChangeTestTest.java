package io.mcgd.task.rl;

import static io.mcgd.task.rl.TdFixtures.createEncoder;
import static io.mcgd.task.rl.TdFixtures.createObservation;
import static io.mcgd.task.rl.TdFixtures.createTransition;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that changed dynamics are detected, and that a changed policy is not. */
class DynamicsChangeTestTest {
    private static final int OLD_TRANSITION_COUNT = 2000;

    @ParameterizedTest
    @CsvSource({
        "0.5, 0, 0, 0, false, false",
        "0.9, 1.5, 0, 0, false, false",
        "0.5, 0, 1, 0, false, true",
        "0.5, 0, 0, 1, false, true",
        "0.5, 0, 0, 0, true, true"
    })
    void onlyChangedOutcomesAreDetected(
            double actionProbability,
            double observationMean,
            double rewardShift,
            double nextStateShift,
            boolean becomesTerminal,
            boolean expectedChange) {
        Random random = new Random(1);
        int transitionCount = OLD_TRANSITION_COUNT + DynamicsChangeTest.NEW_TRANSITION_COUNT;
        ReplayBuffer buffer = new ReplayBuffer(transitionCount, createEncoder());
        for (int id = 0; id < transitionCount; id++) {
            boolean isNew = id >= OLD_TRANSITION_COUNT;
            int action = random.nextDouble() < (isNew ? actionProbability : 0.5) ? 1 : 0;
            double x = random.nextGaussian(isNew ? observationMean : 0, 1);
            EncodedTransition transition =
                    createTransition(1, action, x + action + random.nextGaussian(isNew ? rewardShift : 0, 0.1), 1);
            transition.observation.copyFrom(createObservation(1, x));
            transition.nextObservation.copyFrom(
                    createObservation(1, x - action + random.nextGaussian(isNew ? nextStateShift : 0, 0.1)));
            transition.terminal = isNew && becomesTerminal;
            buffer.add(transition);
        }

        assertThat(new DynamicsChangeTest(buffer).detectChangeAt(OLD_TRANSITION_COUNT))
                .isEqualTo(expectedChange);
    }
}

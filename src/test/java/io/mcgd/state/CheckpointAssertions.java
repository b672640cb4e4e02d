package io.mcgd.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;

/** Asserts that saving and restoring an object does not change its later behavior. */
public final class CheckpointAssertions {
    private CheckpointAssertions() {}

    /** Applies one input, drawn from {@code random}, to {@code subject}, and returns the observable results. */
    public interface Step<T> {
        double[] apply(T subject, Random random, int stepIndex);
    }

    public static <T extends Checkpointed> void assertResumesIdentically(
            Supplier<T> factory, int stepCount, Step<T> step) {
        assertResumesIdentically(factory, subject -> subject, stepCount, step);
    }

    /** Compares an uninterrupted run with one that is saved, and restored into a new instance, after every step. */
    public static <T> void assertResumesIdentically(
            Supplier<T> factory, Function<T, Checkpointed> stateAccessor, int stepCount, Step<T> step) {
        T uninterrupted = factory.get();
        T resumed = factory.get();
        Random uninterruptedRandom = new Random(1);
        Random resumedRandom = new Random(1);
        for (int stepIndex = 0; stepIndex < stepCount; stepIndex++) {
            assertThat(step.apply(resumed, resumedRandom, stepIndex))
                    .as("results of step %d", stepIndex)
                    .isEqualTo(step.apply(uninterrupted, uninterruptedRandom, stepIndex));
            StoredState state = StateSerializer.save(stateAccessor.apply(resumed));
            resumed = factory.get();
            StateSerializer.load(state, stateAccessor.apply(resumed));
        }
        assertThat(StateSerializer.save(stateAccessor.apply(resumed)).toByteArray())
                .isEqualTo(
                        StateSerializer.save(stateAccessor.apply(uninterrupted)).toByteArray());
    }
}

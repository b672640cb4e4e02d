package io.mcgd.task.rl;

import static io.mcgd.math.MatrixFixtures.TOLERANCE;
import static io.mcgd.math.MatrixFixtures.sampleInput;
import static io.mcgd.math.MatrixFixtures.toDenseArray;
import static io.mcgd.state.CheckpointAssertions.assertResumesIdentically;
import static io.mcgd.task.rl.TdFixtures.createControlTransition;
import static io.mcgd.task.rl.TdFixtures.createEncoder;
import static io.mcgd.task.rl.TdFixtures.createObservation;
import static io.mcgd.task.rl.TdFixtures.createTransition;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.features.DeferredScalingEncoder;
import io.mcgd.features.FeatureConfig;
import io.mcgd.features.FeatureSpace;
import io.mcgd.math.SparseVector;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tests the ring buffer against a list of all transitions. */
class ReplayBufferTest {
    private static final int CAPACITY = 5;
    private static final int DIMENSION = 6;

    private final ReplayBuffer buffer = new ReplayBuffer(CAPACITY, createEncoder());

    /** Returns a transition of one of two interleaved trajectories. */
    private static EncodedTransition sampleTransition(Random random, int transitionId) {
        EncodedTransition transition = createTransition(1, random.nextInt(3), random.nextGaussian(), random.nextInt(3));
        transition.observation.copyFrom(sampleInput(random, 1, DIMENSION));
        transition.nextObservation.copyFrom(sampleInput(random, 1, DIMENSION));
        transition.importanceRatio = 3 * random.nextDouble();
        transition.previousId = Math.max(EncodedTransition.NO_ID, transitionId - 2);
        return transition;
    }

    private static void assertSameVector(SparseVector actual, SparseVector expected) {
        assertThat(toDenseArray(actual, DIMENSION)).containsExactly(toDenseArray(expected, DIMENSION));
    }

    @Test
    void retainsLatestTransitionsWithTheirLinks() {
        Random random = new Random(1);
        List<EncodedTransition> transitions = new ArrayList<>();
        for (int newestId = 0; newestId < 30; newestId++) {
            transitions.add(sampleTransition(random, newestId));
            assertThat(buffer.add(transitions.getLast())).isEqualTo(newestId);

            int oldestId = Math.max(0, newestId + 1 - CAPACITY);
            assertThat(List.of(buffer.contains(oldestId - 1), buffer.contains(oldestId)))
                    .containsExactly(false, true);
            assertThat(buffer.getMeanSquaredRatio())
                    .isCloseTo(
                            transitions.stream()
                                    .skip(oldestId)
                                    .mapToDouble(transition -> Math.pow(transition.importanceRatio, 2))
                                    .average()
                                    .orElseThrow(),
                            TOLERANCE);
            for (int id = oldestId; id <= newestId; id++) {
                EncodedTransition expected = transitions.get(id);
                assertThat(List.of(
                                buffer.getOutput(id),
                                buffer.getReward(id),
                                buffer.getRatio(id),
                                buffer.isTerminal(id),
                                buffer.getPreviousId(id)))
                        .isEqualTo(List.of(
                                expected.output,
                                expected.reward,
                                expected.importanceRatio,
                                expected.terminal,
                                expected.previousId));
                assertThat(buffer.getNextId(id)).isEqualTo(id + 2 <= newestId ? id + 2 : EncodedTransition.NO_ID);
                assertSameVector(buffer.readObservation(id, new SparseVector()), expected.observation);
                if (!expected.terminal) {
                    assertSameVector(buffer.readNextObservation(id, new SparseVector()), expected.nextObservation);
                }
            }
        }
        assertThat(buffer.isOffPolicy()).isTrue();
        assertThat(buffer.getMaxRatio())
                .isEqualTo(transitions.stream()
                        .mapToDouble(transition -> transition.importanceRatio)
                        .max()
                        .orElseThrow());
    }

    @Test
    void selectionIsUniformOverRemainingIds() {
        IntStream.range(0, 7).forEach(step -> buffer.add(createControlTransition(step)));
        buffer.removeBefore(3);

        assertThat(DoubleStream.of(-1, -0.51, -0.5, 0, 0.49, 0.5, 0.999).mapToLong(buffer::selectId))
                .containsExactly(3L, 3L, 4L, 5L, 5L, 6L, 6L);
        assertThat(buffer.isOffPolicy()).isFalse();
    }

    @Test
    void observationIsReadWithCurrentScaling() {
        FeatureSpace space = new FeatureSpace(new FeatureConfig(true, true, false, 16));
        ReplayBuffer scaled = new ReplayBuffer(CAPACITY, new DeferredScalingEncoder(space));
        scaled.add(createControlTransition(0));

        space.setScaling(1, 3, 2);

        assertSameVector(scaled.readObservation(0, new SparseVector()), createObservation(1, (1 - 3) * 2));
    }

    /** Each record has just over 2^20 values, and the limit is 3 * 2^20. */
    @Test
    void largeObservationsAreEvictedBeforeCapacityIsReached() {
        EncodedTransition transition = createTransition(1, 0, 0, 0);
        IntStream.range(0, 1 << 19).forEach(index -> transition.observation.add(index, 1));

        IntStream.range(0, 4).forEach(_ -> buffer.add(transition));

        assertThat(buffer.getOldestId()).isEqualTo(2);
    }

    @Test
    void resumesIdentically() {
        assertResumesIdentically(() -> new ReplayBuffer(CAPACITY, createEncoder()), 20, (subject, random, step) -> {
            subject.add(sampleTransition(random, step));
            return new double[] {
                subject.getReward(subject.getOldestId()), subject.getMeanSquaredRatio(), subject.getMaxRatio()
            };
        });
    }
}

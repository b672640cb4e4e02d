package io.mcgd.task.rl;

import static io.mcgd.features.SampleFixtures.createSample;
import static io.mcgd.features.SampleFixtures.formatSample;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.data.Sample;
import io.mcgd.state.StateSerializer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests gap detection, episode totals and the pending transition of one key. */
class EpisodeStateTest {
    private final EpisodeState episode = new EpisodeState();

    /** Returns a step with a reward of 2. It omits the next observation if {@code nextX} is NaN. */
    private static Sample createStep(long stepIndex, double x, double nextX) {
        Sample sample = createSample("", x, 2);
        sample.getTransition().stepIndex = stepIndex;
        if (!Double.isNaN(nextX)) {
            sample.getTransition().next.copyFeatures(createSample("", nextX, 0));
        }
        return sample;
    }

    /** The second observation is 7, and a step index of -1 is absent. */
    @ParameterizedTest
    @CsvSource({
        "3, 4, NaN, 0, false",
        "3, 5, NaN, 0, true",
        "3, 3, NaN, 0, true",
        "3, 4, NaN, 1, false",
        "3, 5, 7, 0, true",
        "3, 4, 8, 0, true",
        "-1, -1, 7, 1, false",
        "-1, -1, 8, 0, true",
        "-1, -1, NaN, 0, false",
        "-1, -1, NaN, 1, true"
    })
    void gapIsDetectedByStepIndexThenObservationThenRejections(
            long firstIndex, long secondIndex, double expectedX, int newRejectionCount, boolean expectedGap) {
        episode.recordStep(createStep(firstIndex, 0, expectedX), 10);

        assertThat(episode.hasGapBefore(createStep(secondIndex, 7, Double.NaN), 10 + newRejectionCount))
                .isEqualTo(expectedGap);
    }

    @ParameterizedTest
    @CsvSource({
        "false, -1, true",
        "false, 0, true",
        "false, 1, true",
        "false, 2, false",
        "false, 6, true",
        "true, 0, true",
        "true, 1, false",
        "true, -1, false"
    })
    void episodeIsUnbrokenOnlyIfObservedFromItsStart(boolean followsGap, long firstIndex, boolean expectedUnbroken) {
        episode.recordStep(createStep(5, 0, Double.NaN), 0);
        if (followsGap) {
            assertThat(List.of(episode.interruptEpisode(), episode.interruptEpisode()))
                    .containsExactly(true, false);
        } else {
            episode.endEpisode();
        }

        episode.recordStep(createStep(firstIndex, 0, Double.NaN), 0);
        episode.recordStep(createStep(firstIndex + 1, 0, Double.NaN), 0);

        assertThat(episode.isUnbroken).isEqualTo(expectedUnbroken);
        assertThat(episode.length).isEqualTo(2);
        assertThat(episode.totalReward).isEqualTo(4);
    }

    @ParameterizedTest
    @CsvSource({"1, 1, false", "1, 2, true", "NaN, 2, false", "NaN, NaN, false"})
    void pendingSampleIsCopiedWithItsActor(double actorId, double nextActorId, boolean expectedOtherActor) {
        Sample sample = createStep(0, 7, Double.NaN);
        sample.getTransition().actorId = actorId;
        episode.setPendingSample(sample);

        sample.copyFeatures(createSample("", 8, 0));
        sample.getTransition().actorId = nextActorId;

        assertThat(formatSample(episode.getPendingSample())).isEqualTo("x=7.0 -> 2.0");
        assertThat(episode.hasPendingSampleFromOtherActor(sample.getTransition()))
                .isEqualTo(expectedOtherActor);
    }

    @Test
    void restoredFieldsEqualSavedFields() {
        Sample sample = createStep(4, 7, 8);
        sample.getTransition().action = 1;
        sample.getTransition().importanceRatio = 0.5;
        sample.getTransition().actorId = 3;
        episode.recordStep(sample, 6);
        episode.setPendingSample(sample);
        episode.lastStepId = 9;
        EpisodeState restored = new EpisodeState();

        StateSerializer.load(StateSerializer.save(episode), restored);

        // Sample.getTransition creates a nested sample on each level, so a recursive comparison would not terminate.
        assertThat(restored)
                .usingRecursiveComparison()
                .ignoringFields("pendingSample")
                .isEqualTo(episode);
        assertThat(formatSample(restored.getPendingSample())).isEqualTo("x=7.0 -> 2.0");
        assertThat(restored.getPendingSample().getTransition())
                .extracting("action", "importanceRatio", "actorId")
                .containsExactly(1, 0.5, 3.0);
    }
}

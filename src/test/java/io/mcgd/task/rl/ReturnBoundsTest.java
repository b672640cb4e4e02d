package io.mcgd.task.rl;

import static io.mcgd.state.CheckpointAssertions.assertResumesIdentically;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.objective.EffectiveHorizon;
import org.junit.jupiter.api.Test;

/** Tests the bounds against the geometric series of the extreme rewards. */
class ReturnBoundsTest {
    private static double[] addReward(ReturnBounds bounds, double reward, boolean terminal) {
        bounds.add(reward, terminal);
        return new double[] {
            bounds.clamp(Double.NEGATIVE_INFINITY), bounds.clamp(Double.POSITIVE_INFINITY), bounds.getMaxMagnitude()
        };
    }

    @Test
    void terminalRewardCountsOnceAndOtherRewardsRepeat() {
        ReturnBounds bounds = new ReturnBounds(0.75);

        assertThat(addReward(bounds, 2, false)).containsExactly(0, 8, 8);
        assertThat(addReward(bounds, -9, true)).containsExactly(-9, 8, 9);
        assertThat(addReward(bounds, -3, false)).containsExactly(-12, 8, 12);
        assertThat(addReward(bounds, 7, true)).containsExactly(-12, 8, 12);
        assertThat(bounds.clamp(1.5)).isEqualTo(1.5);
    }

    @Test
    void undiscountedBoundIsInfiniteButMagnitudeIsFinite() {
        ReturnBounds bounds = new ReturnBounds(1);

        assertThat(addReward(bounds, 0, false)).containsExactly(0, 0, 0);
        assertThat(addReward(bounds, -2, false))
                .containsExactly(Double.NEGATIVE_INFINITY, 0, 2 * EffectiveHorizon.MAX_STEPS);
    }

    @Test
    void resumesIdentically() {
        assertResumesIdentically(
                () -> new ReturnBounds(0.75),
                bounds -> bounds::serialize,
                10,
                (bounds, random, _) -> addReward(bounds, random.nextGaussian(), false));
    }
}

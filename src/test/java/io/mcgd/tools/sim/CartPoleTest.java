package io.mcgd.tools.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

/** Tests the cart-pole dynamics against reference values. */
class CartPoleTest {
    /** The expected values are from Gymnasium's CartPole-v1, with the same initial state and actions. */
    @Test
    void terminalStateMatchesGymnasium() {
        CartPole environment = new CartPole(0.01, -0.02, 0.03, 0.04);

        while (!environment.isDone()) {
            environment.applyAction((environment.getStepCount() + 1) % 3 > 0 ? 1 : 0);
        }

        assertThat(environment.getStepCount()).isEqualTo(15);
        assertThat(environment.getObservation())
                .containsExactly(
                        new double[] {0.17968088331730264, 0.963685606843812, -0.22422334025545, -1.6370033830118647},
                        within(1e-12));
    }
}

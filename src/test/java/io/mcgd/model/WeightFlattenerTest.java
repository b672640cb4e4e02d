package io.mcgd.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.math.WeightStore;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests the order of the flattened weights, and the omission of a disabled intercept. */
class WeightFlattenerTest {
    private final ParameterLayout layout = new ParameterLayout(List.of(2, 1));

    /** The intercept is row 0 of the first layer and row 1 of the output layer; the middle layer's bias is a weight. */
    private final List<WeightStore> layers = List.of(
            WeightStore.of(new double[] {1, 2, 3, 4}, 2, 2),
            WeightStore.of(new double[] {5, 6, 7}, 3, 1),
            WeightStore.of(new double[] {8, 9, 10}, 3, 1));

    @Test
    void disabledInterceptRowsAreNeitherReadNorWritten() {
        WeightFlattener flattener = new WeightFlattener(layout, false);
        assertThat(flattener.flatten(layers)).containsExactly(3, 4, 5, 6, 7, 8, 10);

        flattener.unflatten(new double[] {-3, -4, -5, -6, -7, -8, -10}, layers);

        assertThat(new WeightFlattener(layout, true).flatten(layers))
                .containsExactly(1, 2, -3, -4, -5, -6, -7, -8, 9, -10);
    }

    @Test
    void vectorGrowsWithTheLayers() {
        WeightFlattener flattener = new WeightFlattener(layout, true);
        assertThat(flattener.flatten(layers)).containsExactly(1, 2, 3, 4, 5, 6, 7, 8, 9, 10);

        layers.getFirst().resize(3);

        assertThat(flattener.flatten(layers)).containsExactly(1, 2, 3, 4, 0, 0, 5, 6, 7, 8, 9, 10);
    }
}

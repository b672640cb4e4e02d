package io.mcgd.optim;

import io.mcgd.math.CounterBasedRandom;
import io.mcgd.model.ParameterLayout;

/** Generates a layer's initial weights from a seed. */
public record WeightInitializer(long seed, int layer, boolean random) {
    /** Caps the fan-in, because few inputs of a sparse layer are non-zero at once, whatever its row count. */
    private static final int MAX_FAN_IN = 64;

    public static WeightInitializer of(ParameterLayout layout, int layer, long seed) {
        return new WeightInitializer(seed, layer, layer < layout.getOutputLayerIndex());
    }

    /** He initialization, so that a layer's activations have about the same magnitude as its inputs. */
    public double getInitialWeight(int row, int column, int rowCount) {
        if (!random) {
            return 0;
        }
        return Math.sqrt(6.0 / Math.min(rowCount, MAX_FAN_IN))
                * CounterBasedRandom.sampleUniform(seed + layer, row, column);
    }
}

package io.mcgd.model;

import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import java.util.List;

/** The sum of the gradients of a minibatch, as one matrix for each layer. */
public final class DenseGradient implements Gradient, Checkpointed {
    private final WeightStore[] sums;

    public DenseGradient(ParameterLayout layout) {
        sums = new WeightStore[layout.getLayerCount()];
        clear();
    }

    /** Empties the sum, and releases its matrices. */
    public void clear() {
        Arrays.setAll(sums, _ -> WeightStore.create(0, 0));
    }

    /**
     * Gives each matrix the shape of the same layer of {@code weights}, whose column count must not change
     * until {@link #clear}. Call it before adding a sample.
     */
    public void resizeLike(List<WeightStore> weights) {
        for (int layer = 0; layer < sums.length; layer++) {
            if (sums[layer].getColumnCount() == 0) {
                sums[layer] = WeightStore.create(0, weights.get(layer).getColumnCount());
            }
            sums[layer].resize(weights.get(layer).getRowCount());
        }
    }

    @Override
    public void add(int layer, SparseVector input, double[] outputGradient) {
        sums[layer].addOuterProduct(input, outputGradient);
    }

    public List<WeightStore> getLayers() {
        return List.of(sums);
    }

    @Override
    public void serialize(StateSerializer serializer) {
        for (WeightStore sum : sums) {
            sum.serialize(serializer);
        }
    }
}

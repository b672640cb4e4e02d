package io.mcgd.snapshot;

import io.mcgd.features.FeatureSpace;
import io.mcgd.math.WeightStore;
import io.mcgd.model.Model;
import io.mcgd.model.ParameterLayout;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Everything that scoring needs except the settings. Its components are never mutated, so any thread may read it.
 *
 * @param classes the names of the outputs, if they are classes or actions; else empty
 * @param layers weight matrices with the shapes that {@code architecture} defines
 */
public record ServedModel(FeatureSpace features, Model architecture, List<String> classes, List<WeightStore> layers) {
    public ParameterLayout getLayout() {
        return architecture.getLayout();
    }

    public int getOutputCount() {
        return layers.get(getLayout().getOutputLayerIndex()).getColumnCount();
    }

    /** Returns whether training had sparse lines that the rules of snapshot format 1 would score differently. */
    public boolean requiresFormat2() {
        return features.hasImplicitValueUse()
                || (features.getConfig().implicitValues()
                        && IntStream.range(
                                        1, features.getFeatureIndex().getNames().size())
                                .anyMatch(index -> features.isNumeric(index) && features.getCenter(index) != 0));
    }

    public double computeWeightNorm() {
        return Math.sqrt(
                layers.stream().mapToDouble(WeightStore::computeSquaredNorm).sum());
    }
}

package io.mcgd.merge;

import io.mcgd.features.FeatureIndex;
import io.mcgd.features.FeatureSpace;
import io.mcgd.math.WeightStore;
import io.mcgd.model.ParameterLayout;
import io.mcgd.snapshot.ServedModel;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Re-expresses a model's weights in another feature space and class list. Learners of different partitions have only
 * feature names and raw units in common, so weights are matched by name and converted through raw units. A weight that
 * the model does not define is NaN.
 */
final class WeightRemapper {
    private final ServedModel model;
    private final FeatureSpace sourceSpace;
    private final FeatureSpace targetSpace;
    private final BitSet excludedIndices;

    private WeightRemapper(ServedModel model, FeatureSpace targetSpace, BitSet excludedIndices) {
        this.excludedIndices = excludedIndices;
        this.model = model;
        this.sourceSpace = model.features();
        this.targetSpace = targetSpace;
    }

    /** @param excludedIndices the features of {@code space} that are treated as undefined */
    static List<WeightStore> remap(
            ServedModel model, FeatureSpace space, BitSet excludedIndices, List<String> classes) {
        WeightRemapper remapper = new WeightRemapper(model, space, excludedIndices);
        return IntStream.range(0, model.getLayout().getLayerCount())
                .mapToObj(layer -> remapper.remapLayer(layer, classes))
                .toList();
    }

    private WeightStore remapLayer(int layer, List<String> classes) {
        ParameterLayout layout = model.getLayout();
        WeightStore source = model.layers().get(layer);
        if (!layout.readsFeatures(layer)) {
            return source.copy();
        }
        boolean hasClassColumns = layer == layout.getOutputLayerIndex() && !classes.isEmpty();
        WeightStore result = WeightStore.create(
                layout.getRowCount(layer, targetSpace.getFeatureIndex().getFeatureCount()),
                hasClassColumns ? classes.size() : source.getColumnCount());
        int hiddenUnitCount = layout.getInputUnitCount(layer);
        int[] sourceIndices = findSourceIndices();
        for (int column = 0; column < result.getColumnCount(); column++) {
            int sourceColumn = hasClassColumns ? model.classes().indexOf(classes.get(column)) : column;
            IntToDoubleFunction weightAt = row -> sourceColumn < 0 ? Double.NaN : source.get(row, sourceColumn);
            double[] featureWeights = remapFeatureWeights(
                    sourceIndices, featureIndex -> weightAt.applyAsDouble(hiddenUnitCount + featureIndex));
            for (int row = 0; row < result.getRowCount(); row++) {
                result.add(
                        row,
                        column,
                        row < hiddenUnitCount ? weightAt.applyAsDouble(row) : featureWeights[row - hiddenUnitCount]);
            }
        }
        return result;
    }

    /** Returns, for each index of {@code targetSpace}, the index of the same feature in {@code sourceSpace}. */
    private int[] findSourceIndices() {
        List<String> names = targetSpace.getFeatureIndex().getNames();
        int[] sourceIndices = new int[targetSpace.getFeatureIndex().getFeatureCount()];
        int hashedIndexMask = sourceSpace.getFeatureIndex().hasOverflowed() ? 0 : FeatureIndex.ABSENT;
        Arrays.setAll(
                sourceIndices,
                featureIndex -> featureIndex < names.size()
                        ? sourceSpace.getFeatureIndex().indexOf(names.get(featureIndex))
                        : featureIndex | hashedIndexMask);
        Arrays.fill(
                sourceIndices,
                names.size(),
                Math.min(sourceIndices.length, targetSpace.getConfig().maxNames()),
                FeatureIndex.ABSENT);
        excludedIndices.stream().forEach(featureIndex -> sourceIndices[featureIndex] = FeatureIndex.ABSENT);
        return sourceIndices;
    }

    private double[] remapFeatureWeights(int[] sourceIndices, IntToDoubleFunction weightAt) {
        double[] result = new double[sourceIndices.length];
        Arrays.setAll(
                result,
                featureIndex ->
                        sourceIndices[featureIndex] == FeatureIndex.ABSENT || targetSpace.isNumeric(featureIndex)
                                ? Double.NaN
                                : weightAt.applyAsDouble(sourceIndices[featureIndex]));
        if (targetSpace.getConfig().implicitValues()) {
            remapImplicitValues(sourceIndices, weightAt, result);
            return result;
        }
        for (int featureIndex = 1; featureIndex < sourceIndices.length; featureIndex++) {
            if (targetSpace.isNumeric(featureIndex) && sourceSpace.isNumeric(sourceIndices[featureIndex])) {
                remapNumericFeature(featureIndex, sourceIndices[featureIndex], weightAt, result);
            }
        }
        return result;
    }

    /** Converts weights where an omitted feature is 0, and a category is a number with centre 0 and factor 1. */
    private void remapImplicitValues(int[] sourceIndices, IntToDoubleFunction weightAt, double[] result) {
        for (int index = sourceSpace.findNextCenteredIndex(1);
                index >= 0;
                index = sourceSpace.findNextCenteredIndex(index + 1)) {
            result[0] -= weightAt.applyAsDouble(index) * sourceSpace.getFactor(index) * sourceSpace.getCenter(index);
        }
        for (int featureIndex = 1; featureIndex < sourceIndices.length; featureIndex++) {
            int sourceIndex = sourceIndices[featureIndex];
            if (!sourceSpace.getFeatureIndex().isNamed(sourceIndex)) {
                continue;
            }
            double rawWeight = weightAt.applyAsDouble(sourceIndex)
                    * (sourceSpace.isNumeric(sourceIndex) ? sourceSpace.getFactor(sourceIndex) : 1);
            result[featureIndex] = rawWeight;
            if (targetSpace.isNumeric(featureIndex)) {
                double factor = targetSpace.getFactor(featureIndex);
                result[featureIndex] = factor > 0 ? rawWeight / factor : 0;
                result[0] += rawWeight * targetSpace.getCenter(featureIndex);
            }
        }
    }

    /**
     * Converts a numeric feature's weight. A change of its centre is absorbed by the intercept or by its indicator
     * feature, whichever encodes that the value is present.
     */
    private void remapNumericFeature(int featureIndex, int sourceIndex, IntToDoubleFunction weightAt, double[] result) {
        double rawWeight = weightAt.applyAsDouble(sourceIndex) * sourceSpace.getFactor(sourceIndex);
        result[featureIndex] =
                targetSpace.getFactor(featureIndex) > 0 ? rawWeight / targetSpace.getFactor(featureIndex) : 0;
        double presentOffset = rawWeight * (targetSpace.getCenter(featureIndex) - sourceSpace.getCenter(sourceIndex));
        if (!targetSpace.getConfig().hasIndicators()) {
            result[0] += presentOffset;
            return;
        }
        int sourceFlagIndex = sourceSpace.getFeatureIndex().indexOf(sourceSpace.getIndicatorName(sourceIndex));
        double flagWeight = sourceFlagIndex == FeatureIndex.ABSENT ? 0 : weightAt.applyAsDouble(sourceFlagIndex);
        double missingOffset = sourceSpace.isDense(sourceIndex) ? flagWeight : 0;
        presentOffset += sourceSpace.isDense(sourceIndex) ? 0 : flagWeight;
        result[0] += targetSpace.isDense(featureIndex) ? presentOffset : missingOffset;
        int flagIndex = targetSpace.getFeatureIndex().indexOf(targetSpace.getIndicatorName(featureIndex));
        if (targetSpace.getFeatureIndex().isNamed(flagIndex)) {
            result[flagIndex] =
                    targetSpace.isDense(featureIndex) ? missingOffset - presentOffset : presentOffset - missingOffset;
        }
    }
}

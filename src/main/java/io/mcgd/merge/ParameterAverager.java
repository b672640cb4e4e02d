package io.mcgd.merge;

import io.mcgd.config.MemoryBudget;
import io.mcgd.features.ClassIndex;
import io.mcgd.features.FeatureIndex;
import io.mcgd.features.FeatureSpace;
import io.mcgd.features.FeatureSpaceSize;
import io.mcgd.math.WeightStore;
import io.mcgd.model.ParameterLayout;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Merges the models of several partitions by weighted parameter averaging, matching features and classes by name. */
public final class ParameterAverager implements Checkpointed {
    /** For each feature index of the global model, the fraction of recent samples whose learners had that feature. */
    private double[] coverage = new double[0];

    private final MemoryBudget budget;

    /** @param budget bounds the merged model, which omits the new features and classes that exceed it */
    public ParameterAverager(MemoryBudget budget) {
        this.budget = budget;
    }

    /**
     * Interpolates from {@code global} towards {@code contribution} by {@code weight}. A feature or class present in
     * only one model keeps that model's weights, and a feature that only some partitions have is averaged over those
     * partitions alone.
     */
    public ServedModel merge(ServedModel global, ServedModel contribution, double weight) {
        List<String> classes = mergeClasses(global, contribution);
        FeatureSpace space =
                mergeFeatureSpaces(global.features(), contribution.features(), Math.max(1, classes.size()), weight);
        List<WeightStore> layers = WeightRemapper.remap(global, space, new BitSet(), classes);
        List<WeightStore> contributionLayers = WeightRemapper.remap(contribution, space, new BitSet(), classes);
        ParameterLayout layout = global.getLayout();
        double[] featureWeights = computeFeatureWeights(
                global.features().getFeatureIndex().getFeatureCount(),
                contributionLayers.get(layout.getOutputLayerIndex()),
                layout,
                weight);
        for (int layer = 0; layer < layers.size(); layer++) {
            WeightStore current = layers.get(layer);
            int hiddenUnitCount = layout.readsFeatures(layer) ? layout.getInputUnitCount(layer) : Integer.MAX_VALUE;
            for (int row = 0; row < current.getRowCount(); row++) {
                double rowWeight = row < hiddenUnitCount ? weight : featureWeights[row - hiddenUnitCount];
                for (int column = 0; column < current.getColumnCount(); column++) {
                    current.set(
                            row,
                            column,
                            interpolate(
                                    current.get(row, column),
                                    contributionLayers.get(layer).get(row, column),
                                    rowWeight));
                }
            }
        }
        return new ServedModel(space, global.architecture(), classes, layers);
    }

    /**
     * Updates {@code coverage} and returns the contribution's interpolation weight for each feature index.
     *
     * @param previousFeatureCount the global model's feature count before this merge
     */
    private double[] computeFeatureWeights(
            int previousFeatureCount, WeightStore outputLayer, ParameterLayout layout, double weight) {
        int hiddenUnitCount = layout.getInputUnitCount(layout.getOutputLayerIndex());
        double[] featureWeights = new double[outputLayer.getRowCount() - hiddenUnitCount];
        int trackedFeatureCount = coverage.length;
        coverage = Arrays.copyOf(coverage, featureWeights.length);
        Arrays.fill(coverage, trackedFeatureCount, Math.max(trackedFeatureCount, previousFeatureCount), 1);
        for (int featureIndex = 0; featureIndex < featureWeights.length; featureIndex++) {
            double effectiveWeight = hasDefinedWeight(outputLayer, hiddenUnitCount + featureIndex) ? weight : 0;
            coverage[featureIndex] = (1 - weight) * coverage[featureIndex] + effectiveWeight;
            featureWeights[featureIndex] = effectiveWeight > 0 ? effectiveWeight / coverage[featureIndex] : 0;
        }
        return featureWeights;
    }

    private static boolean hasDefinedWeight(WeightStore layer, int row) {
        for (int column = 0; column < layer.getColumnCount(); column++) {
            if (!Double.isNaN(layer.get(row, column))) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        coverage = serializer.readOrWrite(coverage);
    }

    private static double interpolate(double current, double incoming, double weight) {
        if (Double.isNaN(current)) {
            return Double.isNaN(incoming) ? 0 : incoming;
        }
        return Double.isNaN(incoming) ? current : current + weight * (incoming - current);
    }

    /** Returns the delta to add to a learner's weights so that the model it {@code sent} becomes {@code merged}. It is zero for {@code privateIndices}, which the learner does not send. */
    static List<WeightStore> computeDelta(
            ServedModel sent, ServedModel merged, FeatureSpace space, BitSet privateIndices, List<String> classes) {
        List<WeightStore> deltaLayers = WeightRemapper.remap(merged, space, privateIndices, classes);
        List<WeightStore> sentLayers = WeightRemapper.remap(sent, space, privateIndices, classes);
        for (int layer = 0; layer < deltaLayers.size(); layer++) {
            WeightStore deltas = deltaLayers.get(layer);
            // An output-layer weight that was not sent was initialized to zero. A hidden-layer weight was not, so its
            // delta is zero.
            double unsentWeight = layer == sent.getLayout().getOutputLayerIndex() ? 0 : Double.NaN;
            for (int row = 0; row < deltas.getRowCount(); row++) {
                for (int column = 0; column < deltas.getColumnCount(); column++) {
                    double sentWeight = sentLayers.get(layer).get(row, column);
                    double delta = deltas.get(row, column) - (Double.isNaN(sentWeight) ? unsentWeight : sentWeight);
                    deltas.set(row, column, Double.isNaN(delta) ? 0 : delta);
                }
            }
        }
        return deltaLayers;
    }

    private List<String> mergeClasses(ServedModel global, ServedModel contribution) {
        FeatureSpaceSize size = global.features().getFeatureIndex().getSize();
        Set<String> classes = new LinkedHashSet<>(global.classes());
        for (String name : contribution.classes()) {
            if (classes.size() < ClassIndex.MAX_CLASSES && budget.canHold(size, classes.size() + 1)) {
                classes.add(name);
            }
        }
        return List.copyOf(classes);
    }

    private FeatureSpace mergeFeatureSpaces(FeatureSpace global, FeatureSpace other, int outputCount, double weight) {
        FeatureSpace union = global.copy();
        FeatureIndex dictionary = union.getFeatureIndex();
        if (other.getFeatureIndex().hasOverflowed()
                && budget.canHold(dictionary.getSize().withHashing(), outputCount)) {
            dictionary.enableOverflow();
        }
        if (other.hasImplicitValueUse()) {
            union.markImplicitValueUse();
        }
        for (int index = union.findNextCenteredIndex(1); index >= 0; index = union.findNextCenteredIndex(index + 1)) {
            union.setScaling(index, 0, computeUncenteredFactor(global, index));
        }
        List<String> names = other.getFeatureIndex().getNames();
        for (int otherIndex = 1; otherIndex < names.size(); otherIndex++) {
            int featureIndex = addName(dictionary, names.get(otherIndex), outputCount);
            if (!dictionary.isNamed(featureIndex)) {
                continue;
            }
            if (union.getConfig().implicitValues()
                    && global.getFeatureIndex().isNamed(featureIndex)
                    && global.isNumeric(featureIndex) != other.isNumeric(otherIndex)) {
                union.markImplicitValueUse();
            }
            if (!other.isNumeric(otherIndex)) {
                continue;
            }
            if (union.getConfig().implicitValues()) {
                mergeScaling(union, featureIndex, 0, computeUncenteredFactor(other, otherIndex), weight);
            } else {
                mergeScaling(union, featureIndex, other.getCenter(otherIndex), other.getFactor(otherIndex), weight);
            }
            union.setClipLimit(
                    featureIndex,
                    mergeClipLimit(union.getClipLimit(featureIndex), other.getClipLimit(otherIndex), weight));
            boolean needsFlag = !union.isDense(featureIndex)
                    || other.getFeatureIndex().indexOf(other.getIndicatorName(otherIndex)) != FeatureIndex.ABSENT;
            if (union.getConfig().hasIndicators() && needsFlag) {
                addName(dictionary, union.getIndicatorName(featureIndex), outputCount);
            }
        }
        if (global.hasCategoryFrequencies() || other.hasCategoryFrequencies()) {
            union.setCategoryFrequencies(IntStream.range(
                            0, dictionary.getNames().size())
                    .mapToDouble(index -> {
                        int otherIndex = other.getFeatureIndex()
                                .indexOf(dictionary.getNames().get(index));
                        double incoming =
                                otherIndex == FeatureIndex.ABSENT ? 0 : other.getCategoryFrequency(otherIndex);
                        return interpolate(global.getCategoryFrequency(index), incoming, weight);
                    })
                    .toArray());
        }
        return union;
    }

    /** Returns the index of {@code name}, which is not a named one if the bounds do not allow it. */
    private int addName(FeatureIndex dictionary, String name, int outputCount) {
        int index = dictionary.indexOf(name);
        return dictionary.isNamed(index)
                        || dictionary.isFull()
                        || !budget.canHold(dictionary.getSize().withName(name), outputCount)
                ? index
                : dictionary.add(name);
    }

    /**
     * Returns a factor for centre 0 that clips no value that {@code space} leaves unclipped. Where an omitted feature is 0, a
     * merged model is not centred, so that the intercept does not depend on which partitions have the feature.
     */
    private static double computeUncenteredFactor(FeatureSpace space, int index) {
        double factor = space.getFactor(index);
        return factor / (1 + factor * Math.abs(space.getCenter(index)) / space.getClipLimit(index));
    }

    /**
     * Increases immediately, so that the merged model clips no value that a partition leaves unclipped, and decreases
     * only as that partition's weight decays.
     */
    private static double mergeClipLimit(double current, double incoming, double weight) {
        return Math.max(incoming, interpolate(current, incoming, weight));
    }

    /** Pools the means and variances of both models, so that the clip range covers the values of every partition. */
    private static void mergeScaling(
            FeatureSpace union, int featureIndex, double center, double factor, double weight) {
        if (!union.isNumeric(featureIndex) || union.getFactor(featureIndex) == 0) {
            union.setScaling(featureIndex, center, factor);
        } else if (factor > 0 && (center != union.getCenter(featureIndex) || factor != union.getFactor(featureIndex))) {
            double centerDifference = center - union.getCenter(featureIndex);
            double variance = (1 - weight) / Math.pow(union.getFactor(featureIndex), 2)
                    + weight / (factor * factor)
                    + weight * (1 - weight) * centerDifference * centerDifference;
            union.setScaling(
                    featureIndex, union.getCenter(featureIndex) + weight * centerDifference, 1 / Math.sqrt(variance));
        }
    }
}

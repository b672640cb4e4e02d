package io.mcgd.task;

import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.features.FeatureIndex;
import io.mcgd.features.FeatureSpace;
import io.mcgd.features.OccurrenceCounter;
import io.mcgd.math.WeightStore;
import io.mcgd.model.ParameterLayout;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Removes from a model the features and classes that too few samples had, since their names may be personal data. */
final class PrivacyFilter implements Checkpointed {
    /** A smaller model publishes all its classes, because each of them is rare. */
    private static final int MIN_SAMPLES_FOR_PRIVATE_CLASSES = 100;

    private static final Pattern STATE_NAME = Pattern.compile("obs=-?\\d+|tile\\d=[-,\\d]+");
    private static final Pattern LIBSVM_NAME = Pattern.compile("\\d+");

    private final FeatureSpace space;
    private final OccurrenceCounter featureCounter;
    private final OccurrenceCounter classCounter = new OccurrenceCounter();
    private final boolean learnsFromTransitions;

    /** Matches the names that are positions and not text: integer states, tiles and LIBSVM indices. */
    private final Predicate<String> isPositionName;

    PrivacyFilter(TrainingConfig config, FeatureSpace space) {
        this.space = space;
        featureCounter = space.getOccurrenceCounter();
        learnsFromTransitions = config.getTask().learnsFromTransitions();
        if (learnsFromTransitions) {
            isPositionName = STATE_NAME.asMatchPredicate();
        } else {
            isPositionName = config.get(Options.FORMAT).equals("libsvm") ? LIBSVM_NAME.asMatchPredicate() : _ -> false;
        }
        markPublic(config.getList(Options.CLASSES).size());
    }

    void beginSample() {
        featureCounter.beginSample();
        classCounter.beginSample();
    }

    OccurrenceCounter getClassCounter() {
        return classCounter;
    }

    /** Makes all current features and the first {@code classCount} classes public. */
    void markPublic(int classCount) {
        featureCounter.markPublic(0, space.getFeatureIndex().getFeatureCount());
        classCounter.markPublic(0, classCount);
    }

    BitSet findPrivateFeatures(long sampleCount) {
        FeatureIndex featureIndex = space.getFeatureIndex();
        BitSet privateIndices = new BitSet();
        for (int index = 1; index < featureIndex.getFeatureCount(); index++) {
            if (!featureCounter.isPublic(index)) {
                boolean isPosition = featureIndex.isNamed(index)
                        ? isPositionName.test(featureIndex.getNames().get(index))
                        : learnsFromTransitions;
                privateIndices.set(index, !isPosition);
            }
        }
        for (int index = 1; index <= space.getDenseCount(); index++) {
            // Until a name can have been seen often enough, the numeric fields of the first sample are its schema.
            privateIndices.set(index, privateIndices.get(index) && sampleCount >= OccurrenceCounter.MIN_PUBLIC_COUNT);
        }
        for (int index = 1; index <= space.getDenseCount() && space.getConfig().hasIndicators(); index++) {
            int indicatorIndex = featureIndex.indexOf(space.getIndicatorName(index));
            if (featureIndex.isNamed(indicatorIndex)) {
                privateIndices.set(indicatorIndex, privateIndices.get(index));
            }
        }
        return privateIndices;
    }

    /** Returns the public part of {@code model}, whose feature space is the trainer's, with its category frequencies. */
    ServedModel removePrivateNames(ServedModel model, long sampleCount) {
        BitSet privateIndices = findPrivateFeatures(sampleCount);
        int[] features = IntStream.range(0, space.getFeatureIndex().getNames().size())
                .filter(index -> !privateIndices.get(index))
                .toArray();
        FeatureSpace publicSpace = space.selectFeatures(features);
        double[] frequencies = space.getCategoryCounter().computeFrequencies(privateIndices);
        publicSpace.setCategoryFrequencies(IntStream.of(features)
                .mapToDouble(index -> index < frequencies.length ? frequencies[index] : 0)
                .toArray());
        int[] outputs = findPublicOutputs(model, sampleCount);
        ParameterLayout layout = model.getLayout();
        List<WeightStore> layers = IntStream.range(0, layout.getLayerCount())
                .mapToObj(layer -> {
                    WeightStore weights = model.layers().get(layer);
                    int[] columns = layer == layout.getOutputLayerIndex()
                            ? outputs
                            : IntStream.range(0, weights.getColumnCount()).toArray();
                    return layout.readsFeatures(layer)
                            ? selectWeights(weights, layout.getInputUnitCount(layer), privateIndices, features, columns)
                            : weights;
                })
                .toList();
        List<String> classes = model.classes().isEmpty()
                ? List.of()
                : IntStream.of(outputs).mapToObj(model.classes()::get).toList();
        return new ServedModel(publicSpace, model.architecture(), classes, layers);
    }

    private int[] findPublicOutputs(ServedModel model, long sampleCount) {
        boolean areAllPublic =
                model.classes().isEmpty() || learnsFromTransitions || sampleCount < MIN_SAMPLES_FOR_PRIVATE_CLASSES;
        int[] outputs = IntStream.range(0, model.getOutputCount())
                .filter(output -> areAllPublic || classCounter.isPublic(output))
                .toArray();
        // A snapshot needs one class.
        return outputs.length > 0 ? outputs : new int[Math.min(1, model.getOutputCount())];
    }

    /** Moves the rows of {@code features} to the front. Hashed rows keep their indices, and are zero if private. */
    private WeightStore selectWeights(
            WeightStore source, int interceptRow, BitSet privateIndices, int[] features, int[] columns) {
        FeatureIndex featureIndex = space.getFeatureIndex();
        int featureCount = featureIndex.hasOverflowed() ? featureIndex.getFeatureCount() : features.length;
        WeightStore result = WeightStore.create(interceptRow + featureCount, columns.length);
        for (int row = 0; row < interceptRow; row++) {
            addRow(source, row, columns, result, row);
        }
        for (int i = 0; i < features.length; i++) {
            addRow(source, interceptRow + features[i], columns, result, interceptRow + i);
        }
        for (int index = space.getConfig().maxNames(); index < featureCount; index++) {
            if (!privateIndices.get(index)) {
                addRow(source, interceptRow + index, columns, result, interceptRow + index);
            }
        }
        for (int index = 1; index <= space.getDenseCount() && space.getConfig().hasIndicators(); index++) {
            // Almost every sample lacked a private dense feature, so its indicator has acted as an intercept.
            int indicatorIndex = privateIndices.get(index)
                    ? featureIndex.indexOf(space.getIndicatorName(index))
                    : FeatureIndex.ABSENT;
            if (indicatorIndex != FeatureIndex.ABSENT) {
                addRow(source, interceptRow + indicatorIndex, columns, result, interceptRow);
            }
        }
        return result;
    }

    private static void addRow(WeightStore source, int sourceRow, int[] columns, WeightStore destination, int row) {
        for (int column = 0; column < columns.length; column++) {
            destination.add(row, column, source.get(sourceRow, columns[column]));
        }
    }

    @Override
    public void serialize(StateSerializer serializer) {
        classCounter.serialize(serializer);
    }
}

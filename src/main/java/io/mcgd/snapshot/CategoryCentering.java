package io.mcgd.snapshot;

import io.mcgd.features.CategoryFrequencies;
import io.mcgd.features.FeatureSpace;
import io.mcgd.math.WeightStore;
import io.mcgd.model.ParameterLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Weighted effect coding: moves the frequency-weighted mean of a field's categories into the intercept. A record with one
 * known category of the field scores as before, and one without gets the field's mean effect.
 */
public final class CategoryCentering {
    private CategoryCentering() {}

    /**
     * Returns a model, without frequencies, in which each field whose frequencies sum to 1 is centred.
     *
     * @param frequencies has the frequencies, at the feature indices of {@code model}
     */
    public static ServedModel centerCategories(ServedModel model, FeatureSpace frequencies) {
        if (!frequencies.hasCategoryFrequencies()) {
            return model.features().hasCategoryFrequencies()
                    ? new ServedModel(model.features().copy(), model.architecture(), model.classes(), model.layers())
                    : model;
        }
        ParameterLayout layout = model.getLayout();
        List<WeightStore> layers =
                model.layers().stream().map(WeightStore::copy).toList();
        for (List<Integer> categories : groupCategoriesByField(model.features()).values()) {
            double[] weights = categories.stream()
                    .mapToDouble(frequencies::getCategoryFrequency)
                    .toArray();
            double weightSum = Arrays.stream(weights).sum();
            for (int layer = 0; layer < layers.size(); layer++) {
                if (weightSum >= 1 - CategoryFrequencies.MAX_ABSENT_FRACTION && layout.readsFeatures(layer)) {
                    centerRows(layers.get(layer), layout.getInputUnitCount(layer), categories, weights, weightSum);
                }
            }
        }
        return new ServedModel(model.features().copy(), model.architecture(), model.classes(), layers);
    }

    private static Map<String, List<Integer>> groupCategoriesByField(FeatureSpace space) {
        List<String> names = space.getFeatureIndex().getNames();
        Map<String, List<Integer>> categoriesByField = new LinkedHashMap<>();
        for (int index = 1; index < names.size(); index++) {
            if (!space.isNumeric(index)) {
                categoriesByField
                        .computeIfAbsent(CategoryFrequencies.getFieldName(names.get(index)), _ -> new ArrayList<>())
                        .add(index);
            }
        }
        return categoriesByField;
    }

    private static void centerRows(
            WeightStore layer, int interceptRow, List<Integer> categories, double[] weights, double weightSum) {
        double[] means = new double[layer.getColumnCount()];
        for (int i = 0; i < weights.length; i++) {
            int row = interceptRow + categories.get(i);
            for (int column = 0; column < means.length; column++) {
                means[column] += weights[i] / weightSum * layer.get(row, column);
            }
        }
        for (int category : categories) {
            for (int column = 0; column < means.length; column++) {
                layer.add(interceptRow + category, column, -means[column]);
            }
        }
        for (int column = 0; column < means.length; column++) {
            layer.add(interceptRow, column, means[column]);
        }
    }
}

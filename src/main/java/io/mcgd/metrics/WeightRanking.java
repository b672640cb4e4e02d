package io.mcgd.metrics;

import io.mcgd.math.WeightStore;
import io.mcgd.model.ParameterLayout;
import io.mcgd.snapshot.ServedModel;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Finds the largest weights of a model, for {@code inspect} and the live page. */
public final class WeightRanking {
    private WeightRanking() {}

    /** Returns the {@code maxCount} elements of {@code indices} that have the largest magnitudes, largest first. */
    public static List<Integer> findLargest(IntStream indices, IntToDoubleFunction magnitude, int maxCount) {
        record Entry(int index, double magnitude) {}
        Comparator<Entry> byMagnitude = Comparator.comparingDouble(Entry::magnitude);
        PriorityQueue<Entry> minHeap = new PriorityQueue<>(byMagnitude);
        indices.forEach(index -> {
            minHeap.add(new Entry(index, magnitude.applyAsDouble(index)));
            if (minHeap.size() > maxCount) {
                minHeap.remove();
            }
        });
        return minHeap.stream().sorted(byMagnitude.reversed()).map(Entry::index).toList();
    }

    /**
     * Returns the Euclidean norm of all weights that multiply a feature, including a network's skip connection. The norms
     * of standardized features are comparable.
     */
    public static double computeFeatureNorm(ServedModel model, int featureIndex) {
        ParameterLayout layout = model.getLayout();
        double squaredNorm = 0;
        for (int layerIndex = 0; layerIndex < layout.getLayerCount(); layerIndex++) {
            if (layout.readsFeatures(layerIndex)) {
                WeightStore layer = model.layers().get(layerIndex);
                int row = layout.getInputUnitCount(layerIndex) + featureIndex;
                for (int column = 0; column < layer.getColumnCount(); column++) {
                    squaredNorm += layer.get(row, column) * layer.get(row, column);
                }
            }
        }
        return Math.sqrt(squaredNorm);
    }
}

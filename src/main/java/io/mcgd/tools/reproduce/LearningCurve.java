package io.mcgd.tools.reproduce;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The excess loss of one run, measured eight times per doubling of the sample count. */
final class LearningCurve {
    private static final int FIRST_SAMPLE_COUNT_LOG2 = 5;
    private static final int POINTS_PER_DOUBLING = 8;

    private final List<Double> values = new ArrayList<>();

    /** Returns the number of samples read at {@code pointIndex}, which is the same for every curve. */
    static long getSampleCountAt(int pointIndex) {
        return Math.round(Math.pow(2, FIRST_SAMPLE_COUNT_LOG2 + (double) pointIndex / POINTS_PER_DOUBLING));
    }

    void add(double value) {
        values.add(value);
    }

    List<Double> getValues() {
        return Collections.unmodifiableList(values);
    }

    double getFinalValue() {
        return values.getLast();
    }

    /**
     * Returns the sample count from which the curve stays at or below {@code threshold}; infinite if its final value is
     * above.
     */
    double findSampleCountToConverge(double threshold) {
        int pointIndex = values.size();
        while (pointIndex > 0 && values.get(pointIndex - 1) <= threshold) {
            pointIndex--;
        }
        return pointIndex == values.size() ? Double.POSITIVE_INFINITY : (double) getSampleCountAt(pointIndex);
    }
}

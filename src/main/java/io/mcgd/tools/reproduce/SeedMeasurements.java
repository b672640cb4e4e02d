package io.mcgd.tools.reproduce;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** One measurement per seed. Infinity means that the target was never reached. */
record SeedMeasurements(List<Double> values) {
    double computeMedian() {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    double getMax() {
        return Collections.max(values);
    }

    SeedMeasurements divideBy(SeedMeasurements other) {
        return new SeedMeasurements(IntStream.range(0, values.size())
                .mapToObj(i -> values.get(i) / other.values.get(i))
                .toList());
    }

    long countBelow(SeedMeasurements other) {
        return IntStream.range(0, values.size())
                .filter(i -> values.get(i) < other.values.get(i))
                .count();
    }

    /** Formats the median, followed by the range. */
    @Override
    public String toString() {
        double min = Collections.min(values);
        return min == getMax()
                ? formatValue(min)
                : formatValue(computeMedian()) + " (" + formatValue(min) + " to " + formatValue(getMax()) + ")";
    }

    static String formatValue(double value) {
        if (!Double.isFinite(value)) {
            return "never";
        }
        return String.format(Locale.ROOT, value >= 100 ? "%,.0f" : value >= 0.1 ? "%.3g" : "%.2g", value);
    }
}

package io.mcgd.tools.reproduce;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The learning curves of one method, one per seed. */
record MethodResult(List<LearningCurve> curves) {
    /**
     * Runs {@code experiment} in parallel for the seeds 1 to {@code seedCount}. Each run returns a curve for every
     * method.
     */
    static <M> Map<M, MethodResult> runSeeds(int seedCount, LongFunction<Map<M, LearningCurve>> experiment) {
        List<Map<M, LearningCurve>> runs = LongStream.rangeClosed(1, seedCount)
                .parallel()
                .mapToObj(experiment)
                .toList();
        Map<M, MethodResult> results = new LinkedHashMap<>();
        for (M method : runs.getFirst().keySet()) {
            results.put(
                    method,
                    new MethodResult(runs.stream()
                            .map(run -> requireNonNull(run.get(method)))
                            .toList()));
        }
        return results;
    }

    SeedMeasurements measureCurves(ToDoubleFunction<LearningCurve> metric) {
        return new SeedMeasurements(curves.stream().map(metric::applyAsDouble).toList());
    }

    SeedMeasurements getFinalValues() {
        return measureCurves(LearningCurve::getFinalValue);
    }

    List<Double> computeMedianCurve() {
        return IntStream.range(0, curves.getFirst().getValues().size())
                .mapToObj(pointIndex -> measureCurves(curve -> curve.getValues().get(pointIndex))
                        .computeMedian())
                .toList();
    }
}

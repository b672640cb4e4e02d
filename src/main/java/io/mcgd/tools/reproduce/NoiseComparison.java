package io.mcgd.tools.reproduce;

import io.mcgd.objective.RegressionLosses;
import io.mcgd.optim.McgdRule;
import io.mcgd.tools.sim.LeastSquares;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Compares MCGD with thinning when the noise is also strongly autocorrelated, a case that the paper does not test. */
final class NoiseComparison {
    private static final int FEATURE_COUNT = 10;
    private static final double RHO = 0.99;
    private static final List<Integer> STRIDES = List.of(1, 32);
    private static final McgdRule RULE = McgdRule.withSteps(0.1, 0.501);

    private record Method(int stride, boolean averaged) {
        String getLabel() {
            return (stride == 1 ? "MCGD" : "SGD-" + stride) + (averaged ? ", average" : ", last iterate");
        }
    }

    private NoiseComparison() {}

    static ExperimentReport buildReport(int seedCount, long sampleCount) {
        Plot plot = new Plot("noise", "Least squares with correlated noise", "Median excess loss");
        List<List<Object>> rows = new ArrayList<>();
        MethodResult.runSeeds(seedCount, seed -> runSeed(seed, sampleCount)).forEach((method, result) -> {
            plot.addLine(method.getLabel(), result, method.stride == 1 ? 0 : 5, !method.averaged);
            rows.add(List.of(method.getLabel(), result.getFinalValues()));
        });
        ExperimentReport report = new ExperimentReport("Correlated noise", seedCount, sampleCount);
        report.addTable(List.of("Method", "Final excess loss"), rows);
        report.addPlot(plot);
        return report;
    }

    private static Map<Method, LearningCurve> runSeed(long seed, long sampleCount) {
        LeastSquares process = new LeastSquares(FEATURE_COUNT, RHO, 1, RHO, seed);
        double[] optimalWeights = process.getOptimalWeights().orElseThrow();
        // The features are independent and have variance 1.
        ToDoubleFunction<double[]> excessLoss = weights -> IntStream.range(0, FEATURE_COUNT)
                .mapToDouble(i -> Math.pow(weights[i] - optimalWeights[i], 2) / 2)
                .sum();
        LearnerComparison comparison = new LearnerComparison(process);
        Map<Method, LearningCurve> curves = new LinkedHashMap<>();
        for (int stride : STRIDES) {
            LearnerComparison.Candidate candidate = comparison
                    .addCandidate(RULE, new RegressionLosses.Squared())
                    .setStride(stride);
            curves.put(new Method(stride, true), candidate.trackAverage(excessLoss));
            curves.put(new Method(stride, false), candidate.trackIterate(excessLoss));
        }
        comparison.run(sampleCount);
        return curves;
    }
}

package io.mcgd.tools.reproduce;

import static java.util.Objects.requireNonNull;

import io.mcgd.base.WireNamed;
import io.mcgd.objective.BinaryLoss;
import io.mcgd.optim.GradientError;
import io.mcgd.optim.McgdRule;
import io.mcgd.optim.Schedule;
import io.mcgd.tools.sim.Autoregressive;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Compares exact MCGD with MCGD under gradient errors that do or do not decay as fast as the theorems require. */
final class ErrorComparison {
    private static final double INITIAL_ERROR_NORM = 0.5;
    private static final List<Double> DECAY_EXPONENTS = List.of(1.0, 0.6, 0.2, 0.0);

    enum Direction implements WireNamed {
        NONE("none"),
        RANDOM("random"),
        FIXED("fixed");

        private final String wireName;

        Direction(String wireName) {
            this.wireName = wireName;
        }

        @Override
        public String getWireName() {
            return wireName;
        }
    }

    /** A loss and a gradient error whose norm at step k is proportional to k^-decay. */
    record Method(BinaryLoss loss, Direction direction, double decay) {
        static Method createExact(BinaryLoss loss) {
            return new Method(loss, Direction.NONE, 0);
        }

        /** The convex theorem needs a decay above 1/2, and the nonconvex one a decay above 1 - 0.501. */
        boolean isSummable() {
            return direction == Direction.NONE || decay > 0.5;
        }

        String getLabel() {
            String norm = INITIAL_ERROR_NORM + (decay == 0 ? "" : decay == 1 ? " / k" : " / k^" + decay);
            return direction == Direction.NONE ? "exact" : norm + ", " + direction.getWireName();
        }

        private McgdRule createRule(long seed) {
            GradientError randomError = new GradientError.Injected(new Schedule(INITIAL_ERROR_NORM, decay), seed);
            return switch (direction) {
                case NONE -> SgdComparison.RULE;
                case RANDOM -> SgdComparison.RULE.withError(randomError);
                case FIXED ->
                    SgdComparison.RULE.withError((k, i, dimension) -> Math.abs(randomError.at(k, i, dimension)));
            };
        }
    }

    private final int seedCount;
    private final long sampleCount;
    private final Map<Method, MethodResult> results;

    ErrorComparison(int seedCount, long sampleCount, List<Method> methods) {
        this.seedCount = seedCount;
        this.sampleCount = sampleCount;
        results = MethodResult.runSeeds(seedCount, seed -> runSeed(methods, seed, sampleCount));
    }

    static List<Method> listAllMethods() {
        List<Method> methods = new ArrayList<>();
        for (BinaryLoss loss : SgdComparison.LOSSES) {
            methods.add(Method.createExact(loss));
            DECAY_EXPONENTS.forEach(decay -> methods.add(new Method(loss, Direction.RANDOM, decay)));
            DECAY_EXPONENTS.forEach(decay -> methods.add(new Method(loss, Direction.FIXED, decay)));
        }
        return methods;
    }

    private static Map<Method, LearningCurve> runSeed(List<Method> methods, long seed, long sampleCount) {
        Autoregressive process = new Autoregressive(seed);
        LearnerComparison comparison = new LearnerComparison(process);
        Map<Method, LearningCurve> curves = new LinkedHashMap<>();
        for (Method method : methods) {
            AutoregressiveLoss loss = new AutoregressiveLoss(process, method.loss);
            curves.put(
                    method,
                    comparison
                            .addCandidate(method.createRule(seed), method.loss)
                            .trackAverage(loss::computeExcessLoss));
        }
        comparison.run(sampleCount);
        return curves;
    }

    MethodResult getResult(Method method) {
        return requireNonNull(results.get(method));
    }

    ExperimentReport buildReport() {
        ExperimentReport report = new ExperimentReport("Exact against inexact MCGD", seedCount, sampleCount);

        for (BinaryLoss loss : SgdComparison.LOSSES) {
            String name = SgdComparison.formatLossName(loss);
            Plot plot = new Plot(
                    "errors-" + name, "Gradient errors, " + name + " loss", "Median excess loss of the average");
            SeedMeasurements exactFinalLoss =
                    getResult(Method.createExact(loss)).getFinalValues();
            List<List<Object>> rows = new ArrayList<>();
            for (Method method :
                    results.keySet().stream().filter(it -> it.loss == loss).toList()) {
                int colorIndex = method.direction == Direction.NONE ? 0 : 2 + DECAY_EXPONENTS.indexOf(method.decay);
                plot.addLine(method.getLabel(), getResult(method), colorIndex, method.direction == Direction.FIXED);
                SeedMeasurements finalLoss = getResult(method).getFinalValues();
                rows.add(List.of(
                        method.getLabel(),
                        method.isSummable() ? "yes" : "no",
                        finalLoss,
                        finalLoss.divideBy(exactFinalLoss)));
            }
            report.addTable(
                    List.of("Error, " + name + " loss", "Summable", "Final excess loss", "Times the exact run's"),
                    rows);
            report.addPlot(plot);
        }
        return report;
    }
}

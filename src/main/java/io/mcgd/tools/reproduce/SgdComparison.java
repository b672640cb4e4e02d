package io.mcgd.tools.reproduce;

import static java.util.Objects.requireNonNull;

import io.mcgd.config.LossType;
import io.mcgd.objective.BinaryLoss;
import io.mcgd.optim.McgdRule;
import io.mcgd.tools.sim.Autoregressive;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares MCGD with SGD-T, which reads T samples per step to obtain one that is nearly independent of the previous
 * one.
 */
final class SgdComparison {
    static final List<BinaryLoss> LOSSES = List.of(BinaryLoss.LOGISTIC, BinaryLoss.SIGMOID_SQUARED);
    static final List<Integer> STRIDES = List.of(1, 2, 4, 8, 16, 32);
    static final McgdRule RULE = McgdRule.withSteps(1, 0.501);

    private static final double TARGET_EXCESS_LOSS = 0.01;

    /**
     * Trains on every stride-th sample. If {@code restarts}, each of these is the last sample of a new trajectory;
     * otherwise all come from one trajectory.
     */
    record Method(BinaryLoss loss, boolean restarts, int stride) {
        static Method createMcgd(BinaryLoss loss) {
            return new Method(loss, false, 1);
        }

        String getLabel() {
            return equals(createMcgd(loss)) ? "MCGD" : "SGD-" + stride + (restarts ? ", restart" : ", thin");
        }
    }

    private final int seedCount;
    private final long sampleCount;
    private final Map<Method, MethodResult> results;

    SgdComparison(int seedCount, long sampleCount, List<Method> methods) {
        this.seedCount = seedCount;
        this.sampleCount = sampleCount;
        results = MethodResult.runSeeds(seedCount, seed -> runSeed(methods, seed, sampleCount));
    }

    static List<Method> listMethods(boolean restarts) {
        return LOSSES.stream()
                .flatMap(loss -> STRIDES.stream().map(stride -> new Method(loss, restarts, stride)))
                .toList();
    }

    static List<Method> listAllMethods() {
        return Stream.concat(listMethods(false).stream(), listMethods(true).stream())
                .toList();
    }

    /** Methods with the same trajectory length share one stream, because generating it costs as much as training. */
    private static Map<Method, LearningCurve> runSeed(List<Method> methods, long seed, long sampleCount) {
        Map<Method, LearningCurve> curves = new LinkedHashMap<>();
        methods.stream()
                .collect(Collectors.groupingBy(method -> method.restarts ? method.stride : Long.MAX_VALUE))
                .forEach((trajectoryLength, group) -> {
                    Autoregressive process = new Autoregressive(seed);
                    LearnerComparison comparison = new LearnerComparison(process);
                    for (Method method : group) {
                        LearnerComparison.Candidate candidate =
                                comparison.addCandidate(RULE, method.loss).setStride(method.stride);
                        curves.put(
                                method,
                                candidate.trackAverage(
                                        new AutoregressiveLoss(process, method.loss)::computeExcessLoss));
                    }
                    comparison.run(sampleCount, readCount -> {
                        if (readCount % trajectoryLength == 0) {
                            process.restart();
                        }
                    });
                });
        return curves;
    }

    MethodResult getResult(Method method) {
        return requireNonNull(results.get(method));
    }

    /**
     * Returns the number of samples that {@code method} needs to reach the target, divided by the number that MCGD
     * needs.
     */
    SeedMeasurements computeRelativeCost(Method method) {
        return getSampleCountsToTarget(method).divideBy(getSampleCountsToTarget(Method.createMcgd(method.loss)));
    }

    private SeedMeasurements getSampleCountsToTarget(Method method) {
        return getResult(method).measureCurves(curve -> curve.findSampleCountToConverge(TARGET_EXCESS_LOSS));
    }

    static String formatLossName(BinaryLoss loss) {
        LossType lossType = switch (loss) {
            case LOGISTIC -> LossType.LOGISTIC;
            case HINGE -> LossType.HINGE;
            case SIGMOID_SQUARED -> LossType.SIGMOID_SQUARED;
        };
        return lossType.getWireName();
    }

    ExperimentReport buildReport() {
        ExperimentReport report = new ExperimentReport("MCGD against SGD-T", seedCount, sampleCount);
        report.addParagraph(
                "The goal is an average iterate that stays within " + TARGET_EXCESS_LOSS + " of the minimum loss.");
        for (BinaryLoss loss : LOSSES) {
            Plot plot = new Plot(
                    "sgd-" + formatLossName(loss),
                    "MCGD against SGD-T, " + formatLossName(loss) + " loss",
                    "Median excess loss of the average");
            List<List<Object>> rows = new ArrayList<>();
            for (Method method :
                    listAllMethods().stream().filter(it -> it.loss == loss).toList()) {
                plot.addLine(method.getLabel(), getResult(method), STRIDES.indexOf(method.stride), method.restarts);
                rows.add(List.of(
                        method.getLabel(),
                        SeedMeasurements.formatValue(
                                getSampleCountsToTarget(method).computeMedian()),
                        computeRelativeCost(method),
                        getResult(method).getFinalValues()));
            }
            report.addTable(
                    List.of(
                            "Method, " + formatLossName(loss) + " loss",
                            "Samples to the goal",
                            "Times MCGD's",
                            "Final excess loss"),
                    rows);
            report.addPlot(plot);
        }
        return report;
    }
}

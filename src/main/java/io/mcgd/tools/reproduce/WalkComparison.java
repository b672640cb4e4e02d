package io.mcgd.tools.reproduce;

import static java.util.Objects.requireNonNull;

import io.mcgd.objective.RegressionLosses;
import io.mcgd.optim.McgdRule;
import io.mcgd.tools.chain.MarkovChain;
import io.mcgd.tools.chain.Spectrum;
import io.mcgd.tools.sim.RandomWalkScenario;
import io.mcgd.tools.sim.RandomWalkType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Compares reversible with non-reversible walks over the same nodes, on a random graph and on a ring. */
final class WalkComparison {
    private static final int NODE_COUNT = 20;
    private static final int FEATURE_COUNT = 10;

    /** An initial step size of 1 would overshoot, because a node's features have a squared norm near 10. */
    private static final McgdRule RULE = McgdRule.withSteps(0.1, 0.501);

    private static final double TARGET_EXCESS_LOSS = 1e-3;

    /** A walk, with or without the importance weights that correct for a non-uniform stationary distribution. */
    record Method(RandomWalkType walk, boolean weighted) {
        String getLabel() {
            return walk.getWireName() + (weighted ? ", weighted" : "");
        }
    }

    static final Method REVERSIBLE = new Method(RandomWalkType.MAX_DEGREE, false);
    static final Method NON_REVERSIBLE = new Method(RandomWalkType.NON_REVERSIBLE, false);
    static final Method REWEIGHTED = new Method(RandomWalkType.NON_REVERSIBLE, true);
    static final Method TWO_WAY = new Method(RandomWalkType.TWO_WAY_RING, false);
    static final Method ONE_WAY = new Method(RandomWalkType.ONE_WAY_RING, false);

    private final int seedCount;
    private final long sampleCount;

    WalkComparison(int seedCount, long sampleCount) {
        this.seedCount = seedCount;
        this.sampleCount = sampleCount;
    }

    /** Returns curves of the last iterate's excess loss, as a fraction of the initial excess loss. */
    MethodResult runMethod(Method method, double noiseScale) {
        return requireNonNull(MethodResult.runSeeds(
                        seedCount, seed -> Map.of(method, runSeed(method, noiseScale, seed)))
                .get(method));
    }

    private LearningCurve runSeed(Method method, double noiseScale, long seed) {
        RandomWalkScenario scenario =
                new RandomWalkScenario(method.walk.createChain(NODE_COUNT, seed), FEATURE_COUNT, noiseScale, seed);
        double minLoss = scenario.computeLoss(scenario.getOptimalWeights().orElseThrow());
        double initialExcessLoss = scenario.computeLoss(new double[FEATURE_COUNT]) - minLoss;
        LearnerComparison comparison = new LearnerComparison(scenario);
        LearnerComparison.Candidate candidate = comparison.addCandidate(RULE, new RegressionLosses.Squared());
        if (method.weighted) {
            candidate.setWeightFieldIndex(scenario.getFieldNames().indexOf("weight"));
        }
        LearningCurve curve =
                candidate.trackIterate(weights -> (scenario.computeLoss(weights) - minLoss) / initialExcessLoss);
        comparison.run(sampleCount);
        return curve;
    }

    ExperimentReport buildReport() {
        ExperimentReport report =
                new ExperimentReport("Reversible against non-reversible walks", seedCount, sampleCount);
        report.addParagraph("Excess loss is that of the last iterate, as a fraction of its value at the start.");
        addChainTable(report);
        addComparison(report, "graph-exact", "Random graph, exact labels", 0, List.of(REVERSIBLE, NON_REVERSIBLE));
        addComparison(
                report,
                "graph-noisy",
                "Random graph, noisy labels",
                1,
                List.of(REVERSIBLE, NON_REVERSIBLE, REWEIGHTED));
        addComparison(report, "ring", "Ring, noisy labels", 1, List.of(TWO_WAY, ONE_WAY));
        return report;
    }

    private void addChainTable(ExperimentReport report) {
        double[] nodeIndices = IntStream.range(0, NODE_COUNT).asDoubleStream().toArray();
        List<List<Object>> rows = Stream.of(REVERSIBLE, NON_REVERSIBLE, TWO_WAY, ONE_WAY)
                .map(method -> List.<Object>of(
                        method.getLabel(),
                        measureChains(method, chain -> Spectrum.of(chain).lambda2()),
                        measureChains(method, chain -> chain.computeAutocorrelationTime(nodeIndices))))
                .toList();
        report.addTable(
                List.of("Walk", "Second eigenvalue's modulus", "Autocorrelation time of the node's number"), rows);
    }

    private SeedMeasurements measureChains(Method method, ToDoubleFunction<MarkovChain> metric) {
        return new SeedMeasurements(LongStream.rangeClosed(1, seedCount)
                .mapToObj(seed -> metric.applyAsDouble(method.walk.createChain(NODE_COUNT, seed)))
                .toList());
    }

    /**
     * With {@code noiseScale} 0 the loss falls to rounding error, so the samples to the target are compared; otherwise
     * the final excess loss is.
     */
    private void addComparison(
            ExperimentReport report, String name, String title, double noiseScale, List<Method> methods) {
        ToDoubleFunction<LearningCurve> score = noiseScale == 0
                ? curve -> curve.findSampleCountToConverge(TARGET_EXCESS_LOSS)
                : LearningCurve::getFinalValue;
        List<MethodResult> results =
                methods.stream().map(method -> runMethod(method, noiseScale)).toList();
        SeedMeasurements baseline = results.getFirst().measureCurves(score);
        Plot plot = new Plot(name, title, "Median excess loss, as a fraction of its initial value");
        List<List<Object>> rows = new ArrayList<>();
        for (int i = 0; i < methods.size(); i++) {
            SeedMeasurements scores = results.get(i).measureCurves(score);
            String winLossText = i == 0 ? "" : scores.countBelow(baseline) + " : " + baseline.countBelow(scores);
            rows.add(List.of(methods.get(i).getLabel(), scores, scores.divideBy(baseline), winLossText));
            plot.addLine(methods.get(i).getLabel(), results.get(i), 2 * i + 1, false);
        }
        String scoreName = noiseScale == 0 ? "Samples to an excess of " + TARGET_EXCESS_LOSS : "Final excess loss";
        report.addTable(List.of(title, scoreName, "Times the first row's", "Seeds won : lost"), rows);
        report.addPlot(plot);
    }
}

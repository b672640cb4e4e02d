package io.mcgd.tools.reproduce;

import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.objective.BinaryLoss;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Asserts thresholds on the experiment results, over the same 20 seeds as the published tables. */
class ExperimentsTest {
    private static final int SEED_COUNT = 20;

    @Test
    void mcgdConvergesNearMinimumLoss() {
        SgdComparison.Method logistic = SgdComparison.Method.createMcgd(BinaryLoss.LOGISTIC);
        SgdComparison.Method sigmoid = SgdComparison.Method.createMcgd(BinaryLoss.SIGMOID_SQUARED);
        SgdComparison comparison = new SgdComparison(SEED_COUNT, 1 << 20, List.of(logistic, sigmoid));
        assertThat(comparison.getResult(logistic).getFinalValues().getMax()).isBetween(0.0, 0.002);
        assertThat(comparison.getResult(sigmoid).getFinalValues().getMax()).isBetween(0.0, 0.004);
    }

    /**
     * Runs are truncated at {@code sampleCount}, and one that has not reached the target counts as reaching it there,
     * which favours SGD.
     */
    @Test
    void sgdRelativeCostIsAtLeastHalfItsStride() {
        int sampleCount = 1 << 17;
        SgdComparison comparison = new SgdComparison(SEED_COUNT, sampleCount, SgdComparison.listAllMethods());
        for (SgdComparison.Method method : SgdComparison.listAllMethods()) {
            SeedMeasurements methodSampleCounts = comparison
                    .getResult(method)
                    .measureCurves(curve -> Math.min(sampleCount, curve.findSampleCountToConverge(0.01)));
            SeedMeasurements mcgdSampleCounts = comparison
                    .getResult(SgdComparison.Method.createMcgd(method.loss()))
                    .measureCurves(curve -> curve.findSampleCountToConverge(0.01));
            assertThat(methodSampleCounts.divideBy(mcgdSampleCounts).computeMedian())
                    .as("%s", method)
                    .isGreaterThanOrEqualTo(method.stride() / 2.0);
        }
        assertThat(comparison.buildReport().toMarkdown()).contains("| SGD-1, restart | never | never |");
    }

    @Test
    void oneWayRingOutperformsTwoWayRingOnEverySeed() {
        WalkComparison comparison = new WalkComparison(SEED_COUNT, 1 << 16);
        SeedMeasurements oneWay =
                comparison.runMethod(WalkComparison.ONE_WAY, 1).getFinalValues();
        SeedMeasurements twoWay =
                comparison.runMethod(WalkComparison.TWO_WAY, 1).getFinalValues();
        assertThat(oneWay.countBelow(twoWay)).isEqualTo(SEED_COUNT);
        assertThat(twoWay.divideBy(oneWay).computeMedian()).isGreaterThan(10);
    }

    @Test
    void importanceWeightsCorrectNonUniformDistribution() {
        WalkComparison comparison = new WalkComparison(SEED_COUNT, 1 << 16);
        SeedMeasurements unweighted =
                comparison.runMethod(WalkComparison.NON_REVERSIBLE, 1).getFinalValues();
        assertThat(unweighted
                        .divideBy(comparison
                                .runMethod(WalkComparison.REWEIGHTED, 1)
                                .getFinalValues())
                        .computeMedian())
                .isGreaterThan(3);
    }

    @ParameterizedTest
    @EnumSource(names = {"LOGISTIC", "SIGMOID_SQUARED"})
    void summableErrorPreservesConvergenceAndConstantBiasDoesNot(BinaryLoss loss) {
        ErrorComparison.Method exact = ErrorComparison.Method.createExact(loss);
        ErrorComparison.Method decayingError = new ErrorComparison.Method(loss, ErrorComparison.Direction.FIXED, 1);
        ErrorComparison.Method constantError = new ErrorComparison.Method(loss, ErrorComparison.Direction.FIXED, 0);
        ErrorComparison comparison =
                new ErrorComparison(SEED_COUNT, 1 << 13, List.of(exact, decayingError, constantError));
        SeedMeasurements baseline = comparison.getResult(exact).getFinalValues();
        assertThat(comparison
                        .getResult(decayingError)
                        .getFinalValues()
                        .divideBy(baseline)
                        .computeMedian())
                .isLessThan(1.5);
        assertThat(comparison
                        .getResult(constantError)
                        .getFinalValues()
                        .divideBy(baseline)
                        .computeMedian())
                .isGreaterThan(10);
    }
}

package io.mcgd.optim.mcgd;

import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.optim.ConvexSet;
import io.mcgd.optim.GradientError;
import io.mcgd.optim.McgdRule;
import io.mcgd.optim.Schedule;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests both sides of each boundary of the theorems' conditions. */
class ConvergenceConditionsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0    |      | true  | do not meet the convex MCGD theorem: constant steps track
            0.5  |      | true  | do not meet the convex MCGD theorem: the squared steps have no finite sum
            0.51 |      | true  | schedules meet the convex
            1    |      | false | schedules meet the nonconvex
            1.01 |      | false | do not meet the nonconvex MCGD theorem: the steps have a finite sum
            0.75 | 0.5  | true  | do not meet the convex MCGD theorem: the squared errors have no finite sum
            0.75 | 0.51 | true  | schedules meet the convex
            0.75 | 0.25 | false | do not meet the nonconvex MCGD theorem: steps times errors have no finite sum
            0.75 | 0.26 | false | schedules meet the nonconvex
            0.5  | 0.5  | true  | (needs --decay above 0.5); the squared errors
            """)
    void schedulesAreCheckedForSummability(double decay, Double noiseDecay, boolean convex, String expectedText) {
        McgdRule rule = McgdRule.withSteps(1, decay);
        if (noiseDecay != null) {
            rule = rule.withError(new GradientError.Injected(new Schedule(1, noiseDecay), 0));
        }

        assertThat(ConvergenceConditions.describeConditions(rule, convex, true)).contains(expectedText);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -1        | 1        | true  | false | theorem.
            0         | Infinity | true  | true  | also assumes a bounded set (--radius or --box).
            -Infinity | Infinity | false | true  | theorem.
            -Infinity | Infinity | false | false | also assumes smoothness that rectified units lack.
            0         | Infinity | false | true  | however has no projection.
            """)
    void remainingAssumptionIsReported(double low, double high, boolean convex, boolean smooth, String expectedSuffix) {
        McgdRule rule = McgdRule.withSteps(1, 1).within(new ConvexSet.Box(low, high));

        assertThat(ConvergenceConditions.describeConditions(rule, convex, smooth))
                .startsWith("The schedules meet")
                .endsWith(expectedSuffix);
    }
}

package io.mcgd.optim.ensemble;

import static io.mcgd.math.MatrixFixtures.TOLERANCE;
import static io.mcgd.math.MatrixFixtures.addRankOneTerm;
import static io.mcgd.math.MatrixFixtures.computeDotProduct;
import static io.mcgd.math.MatrixFixtures.createArray;
import static io.mcgd.math.MatrixFixtures.sampleGaussians;
import static io.mcgd.math.MatrixFixtures.solveSystem;
import static io.mcgd.state.CheckpointAssertions.assertResumesIdentically;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the online fit against batch ridge regression and non-negative least squares. */
class StackingRegressorTest {
    private static final double[] TRUE_WEIGHTS = {0.8, 0.3, -0.6, 0.05};
    private static final int EXPERT_COUNT = TRUE_WEIGHTS.length;
    private static final int DEFAULT_EXPERT = 1;
    private static final double RIDGE = 5;
    private static final double UNLIMITED_WINDOW = Double.POSITIVE_INFINITY;

    private final Random random = new Random(1);
    private final double[][] gramMatrix = new double[EXPERT_COUNT][EXPERT_COUNT];
    private final double[] targetProducts = new double[EXPERT_COUNT];

    private static StackingRegressor createStacker(boolean allowsNegative, double threshold, double windowSize) {
        return new StackingRegressor(
                EXPERT_COUNT,
                DEFAULT_EXPERT,
                new StackingRegressor.Config(allowsNegative, RIDGE, threshold, UNLIMITED_WINDOW, windowSize));
    }

    /**
     * Adds weighted squared-error samples of correlated experts to {@code stacker} and to the normal equations. The
     * prediction is output 1, minus output 0 if {@code usesReference}.
     */
    private void addSamples(
            StackingRegressor stacker, int sampleCount, boolean usesReference, double reportedGradient) {
        for (int sample = 0; sample < sampleCount; sample++) {
            double sharedTerm = random.nextGaussian();
            double[] residuals = createArray(2 * EXPERT_COUNT, i -> i % 2 * sharedTerm + random.nextGaussian());
            double[] predictors =
                    createArray(EXPERT_COUNT, i -> residuals[2 * i + 1] - (usesReference ? residuals[2 * i] : 0));
            double target = computeDotProduct(TRUE_WEIGHTS, predictors) + 0.1 * random.nextGaussian();
            double weight = 0.5 + random.nextDouble();
            double error = computeDotProduct(stacker.getWeights(), predictors) - target;
            stacker.observe(
                    residuals, 2, 1, usesReference ? 0 : StackingRegressor.NO_REFERENCE, weight * error, weight);
            stacker.completeSample(reportedGradient);
            addRankOneTerm(gramMatrix, weight, predictors);
            Arrays.setAll(targetProducts, i -> targetProducts[i] + weight * target * predictors[i]);
        }
    }

    private void decayNormalEquations(double factor) {
        Stream.concat(Stream.of(gramMatrix), Stream.of(targetProducts))
                .forEach(row -> Arrays.setAll(row, i -> factor * row[i]));
    }

    /** Returns the right-hand side, with the prior of the default expert and the L1 penalty of the others. */
    private double[] computeRightHandSide(double penaltyFactor) {
        return createArray(
                EXPERT_COUNT,
                i -> targetProducts[i]
                        + (i == DEFAULT_EXPERT
                                ? RIDGE
                                : -penaltyFactor
                                        * Math.sqrt(gramMatrix[i][i]
                                                - 2 * gramMatrix[i][DEFAULT_EXPERT]
                                                + gramMatrix[DEFAULT_EXPERT][DEFAULT_EXPERT])));
    }

    /** Solves the ridge system, with the weights whose bits are set in {@code zeroMask} fixed at zero. */
    private double[] solveRidge(double[] rightHandSide, int zeroMask) {
        double[][] system = new double[EXPERT_COUNT][];
        Arrays.setAll(
                system,
                i -> createArray(
                        EXPERT_COUNT, j -> ((zeroMask >> i & 1) == 0 ? gramMatrix[i][j] : 0) + (i == j ? RIDGE : 0)));
        return solveSystem(system, createArray(EXPERT_COUNT, i -> (zeroMask >> i & 1) == 0 ? rightHandSide[i] : 0));
    }

    private void assertWeightsEqualRidgeSolution(StackingRegressor stacker) {
        assertThat(stacker.getWeights()).containsExactly(solveRidge(computeRightHandSide(0), 0), TOLERANCE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void unconstrainedWeightsEqualRidgeRegression(boolean usesReference) {
        StackingRegressor stacker = createStacker(true, 0, UNLIMITED_WINDOW);
        addSamples(stacker, 200, usesReference, 0);

        assertWeightsEqualRidgeSolution(stacker);
    }

    /** A constant gradient has a lag-1 autocorrelation of (n - 1) / n, so its autocorrelation time is 2n - 1. */
    @ParameterizedTest
    @CsvSource({"0, 0", "1, 0", "0.1, 1"})
    void constrainedWeightsEqualNonNegativeLeastSquares(double threshold, double reportedGradient) {
        StackingRegressor stacker = createStacker(false, threshold, UNLIMITED_WINDOW);
        for (int n = 1; n <= 50; n++) {
            addSamples(stacker, 1, false, reportedGradient);
            double[] rightHandSide = computeRightHandSide(threshold * Math.sqrt(reportedGradient == 0 ? 1 : 2 * n - 1));
            // Enumerate the active sets. At the solution w for one of them, the objective is -w . rightHandSide / 2.
            double[] expected = IntStream.range(0, 1 << EXPERT_COUNT)
                    .mapToObj(zeroMask -> solveRidge(rightHandSide, zeroMask))
                    .filter(weights -> Arrays.stream(weights).allMatch(weight -> weight > -1e-12))
                    .max(Comparator.comparingDouble(weights -> computeDotProduct(weights, rightHandSide)))
                    .orElseThrow();

            assertThat(stacker.getWeights()).as("after %d samples", n).containsExactly(expected, TOLERANCE);
        }
        assertThat(stacker.getWeights()[0]).isPositive();
        assertThat(stacker.getWeights()[2]).isZero();
    }

    /** Without the constraint, weights 2 and 3 are both negative. With weight 2 at zero, weight 3 is positive. */
    @Test
    void weightThatWasFixedAtZeroIsFreedAgain() {
        StackingRegressor stacker = createStacker(false, 0, UNLIMITED_WINDOW);
        stacker.observe(new double[] {0, 0, 2, -1}, 1, 0, StackingRegressor.NO_REFERENCE, 100, 100);
        stacker.observe(new double[] {0, 0, 1, 0}, 1, 0, StackingRegressor.NO_REFERENCE, 300, 100);
        stacker.completeSample(0);

        assertThat(stacker.getWeights()).containsExactly(new double[] {0, 1, 0, 100 / (100 + RIDGE)}, TOLERANCE);
    }

    @Test
    void windowAndDiscountReduceTheWeightOfEarlierSamples() {
        StackingRegressor stacker = createStacker(true, 0, 40);
        addSamples(stacker, 16, false, 0);
        decayNormalEquations(Math.exp(-16 / 40.0));
        addSamples(stacker, 4, false, 0);
        stacker.discountHistory(0.25);
        decayNormalEquations(0.25);
        addSamples(stacker, 4, false, 0);

        assertWeightsEqualRidgeSolution(stacker);
    }

    @Test
    void clearRestoresDefaultExpert() {
        StackingRegressor stacker = createStacker(true, 0, UNLIMITED_WINDOW);
        addSamples(stacker, 20, false, 0);
        stacker.clear();
        decayNormalEquations(0);
        double[] outputs = new double[2];
        stacker.combine(new double[] {10, 20}, new double[] {1, 2, 3, 4, 5, 6, 7, 8}, outputs);
        addSamples(stacker, 3, false, 0);

        assertThat(outputs).containsExactly(13, 24);
        assertWeightsEqualRidgeSolution(stacker);
    }

    /** The fit interval exceeds 1 after 1,024 samples. */
    @Test
    void resumesIdentically() {
        assertResumesIdentically(() -> createStacker(false, 0.1, 100), 1100, (stacker, source, _) -> {
            double[] residuals = sampleGaussians(source, EXPERT_COUNT);
            double error =
                    computeDotProduct(stacker.getWeights(), residuals) - computeDotProduct(TRUE_WEIGHTS, residuals) + 1;
            stacker.observe(residuals, 1, 0, StackingRegressor.NO_REFERENCE, error, 1);
            stacker.completeSample(error);
            return stacker.getWeights();
        });
    }
}

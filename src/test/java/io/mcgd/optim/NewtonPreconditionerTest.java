package io.mcgd.optim;

import static io.mcgd.math.MatrixFixtures.TOLERANCE;
import static io.mcgd.math.MatrixFixtures.addRankOneTerm;
import static io.mcgd.math.MatrixFixtures.computeDotProduct;
import static io.mcgd.math.MatrixFixtures.createArray;
import static io.mcgd.math.MatrixFixtures.sampleGaussians;
import static io.mcgd.math.MatrixFixtures.sampleInput;
import static io.mcgd.math.MatrixFixtures.solveSystem;
import static io.mcgd.math.MatrixFixtures.toDenseArray;
import static io.mcgd.state.CheckpointAssertions.assertResumesIdentically;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.math.SparseVector;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the Newton direction against linear systems that EJML solves. */
class NewtonPreconditionerTest {
    private static final int DIMENSION = 6;

    /** A prior of this many samples reduces the decay of the Hessian to 1e-7 per sample. */
    private static final long PRIOR_SAMPLE_COUNT = 1_000_000_000;

    private final Random random = new Random(1);
    private final DiagonalPreconditioner diagonal = new DiagonalPreconditioner();
    private final NewtonPreconditioner newton = new NewtonPreconditioner(0);
    private final double[][] expectedHessian = new double[DIMENSION][DIMENSION];

    @BeforeEach
    void growPreconditioners() {
        diagonal.grow(70);
        newton.grow(DIMENSION);
    }

    /** Adds samples to the preconditioner, and their transformed inputs times {@code factor} to the expected Hessian. */
    private void addSamples(double factor, Consumer<double[]> transformation) {
        newton.initializeFromPrior(diagonal, PRIOR_SAMPLE_COUNT);
        for (int step = 0; step < 12; step++) {
            SparseVector x = sampleInput(random, 3, DIMENSION);
            double curvature = 1 + random.nextDouble();
            newton.computeDirection(x, curvature, diagonal);
            double[] input = toDenseArray(x, DIMENSION);
            transformation.accept(input);
            addRankOneTerm(expectedHessian, factor * curvature, input);
        }
    }

    private void assertDirectionSolvesRidgeSystem() {
        for (int row = 0; row < DIMENSION; row++) {
            expectedHessian[row][row] += row == 0 ? 0.01 : 1;
        }
        SparseVector x = sampleInput(random, 3, DIMENSION);
        double[] input = toDenseArray(x, DIMENSION);
        double[] expected = solveSystem(expectedHessian, input);

        newton.computeDirection(x, 1, diagonal);

        assertThat(toDenseArray(newton.direction, DIMENSION)).containsExactly(expected, within(1e-4));
        assertThat(newton.leverage).isCloseTo(computeDotProduct(input, expected), within(1e-4));
    }

    @Test
    void firstSampleIsInvertedImmediatelyWithDecay() {
        double[] input = sampleGaussians(random, DIMENSION);
        newton.computeDirection(SparseVector.of(input), 0.1, diagonal);
        addRankOneTerm(expectedHessian, 0.1 * Math.exp(-1 / 104.0), input);

        assertDirectionSolvesRidgeSystem();
    }

    @Test
    void accumulatedLeverageTriggersInversion() {
        addSamples(1, _ -> {});
        newton.accumulateLeverage(2);

        assertDirectionSolvesRidgeSystem();
    }

    @Test
    void discountScalesHessian() {
        addSamples(0.25, _ -> {});
        newton.discountHistory(0.25);

        assertDirectionSolvesRidgeSystem();
    }

    @Test
    void rescaleGivesHessianOfRescaledInputs() {
        addSamples(1, input -> input[2] = (input[2] - 3 * input[0]) / 4);
        newton.rescale(2, 4, 0, 3);
        newton.accumulateLeverage(0);

        assertDirectionSolvesRidgeSystem();
    }

    @Test
    void subsamplingIsUnbiased() {
        newton.initializeFromPrior(diagonal, PRIOR_SAMPLE_COUNT);
        double[] input = sampleGaussians(random, DIMENSION);
        IntStream.range(0, 34).forEach(_ -> newton.computeDirectionForTail(SparseVector.of(input), 0.5, diagonal));
        addRankOneTerm(expectedHessian, 34 * 0.5, input);
        newton.accumulateLeverage(2);

        assertDirectionSolvesRidgeSystem();
    }

    @ParameterizedTest
    @CsvSource({"3, true", "66, true", "3, false", "66, false"})
    void tailUsesDiagonalCurvature(int denseSize, boolean includesHead) {
        newton.grow(70);
        diagonal.initializeFromPrior(70, 3);
        SparseVector x = sampleInput(random, denseSize, 69);
        x.add(69, 2);
        double[] input = toDenseArray(x, 70);
        double[] expected = createArray(
                70, row -> row >= 64 ? input[row] / 4 : includesHead ? input[row] / (row == 0 ? 0.01 : 1) : 0);

        if (includesHead) {
            newton.computeDirection(x, 1, diagonal);
        } else {
            assertThat(toDenseArray(newton.computeDirectionForTail(x, 1, diagonal), 64))
                    .containsExactly(Arrays.copyOf(input, 64));
        }

        assertThat(toDenseArray(newton.direction, 70)).containsExactly(expected, TOLERANCE);
        assertThat(newton.leverage).isCloseTo(computeDotProduct(input, expected), TOLERANCE);
    }

    @Test
    void resumesIdentically() {
        assertResumesIdentically(() -> new NewtonPreconditioner(0), 60, (preconditioner, source, step) -> {
            int dimension = 3 + step / 20;
            preconditioner.grow(dimension);
            preconditioner.computeDirection(sampleInput(source, 2, dimension), 1, diagonal);
            return toDenseArray(preconditioner.direction, dimension);
        });
    }
}

package io.mcgd.optim;

import static io.mcgd.math.MatrixFixtures.TOLERANCE;
import static io.mcgd.math.MatrixFixtures.computeDotProduct;
import static io.mcgd.math.MatrixFixtures.createArray;
import static io.mcgd.math.MatrixFixtures.sampleInput;
import static io.mcgd.math.MatrixFixtures.toDenseArray;
import static io.mcgd.state.CheckpointAssertions.assertResumesIdentically;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.math.SparseVector;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Tests the preconditioner against the AdaGrad formula. */
class DiagonalPreconditionerTest {
    private static final int DIMENSION = 20;

    private final DiagonalPreconditioner diagonal = createPreconditioner();

    private static DiagonalPreconditioner createPreconditioner() {
        DiagonalPreconditioner preconditioner = new DiagonalPreconditioner();
        preconditioner.grow(DIMENSION);
        return preconditioner;
    }

    @Test
    void directionIsInputDividedByRootOfCurvatureSum() {
        Random random = new Random(1);
        double[] sums = new double[DIMENSION];
        for (int step = 0; step < 20; step++) {
            SparseVector x = sampleInput(random, 9, DIMENSION);
            double[] input = toDenseArray(x, DIMENSION);
            double curvature = random.nextDouble();
            Arrays.setAll(sums, row -> sums[row] + curvature * input[row] * input[row]);
            double[] expected = createArray(DIMENSION, row -> input[row] / Math.sqrt(1 + sums[row]));

            diagonal.computeDirection(x, curvature);

            assertThat(toDenseArray(diagonal.direction, DIMENSION)).containsExactly(expected, TOLERANCE);
            assertThat(diagonal.leverage).isCloseTo(computeDotProduct(input, expected), TOLERANCE);
        }
    }

    @Test
    void interceptIncrementIsIncludedInLeverage() {
        SparseVector x = SparseVector.of(1, 0);
        diagonal.computeDirection(x, 3);

        diagonal.increaseInterceptStep(x, 0);

        assertThat(toDenseArray(diagonal.direction, 2)).containsExactly(1 / 2.0 + 20 / 4.0, 0);
        assertThat(diagonal.leverage).isEqualTo(5.5);
    }

    @Test
    void sparseRowsGetRootOfPriorAndKeepItWhenClamped() {
        diagonal.initializeFromPrior(2, 100);
        assertThat(createArray(3, diagonal::getCurvatureSum)).containsExactly(100, 100, 10);

        diagonal.clampCurvatureSums(50);
        assertThat(createArray(3, diagonal::getCurvatureSum)).containsExactly(50, 50, 10);
    }

    @Test
    void resumesIdentically() {
        assertResumesIdentically(DiagonalPreconditionerTest::createPreconditioner, 5, (preconditioner, random, _) -> {
            preconditioner.computeDirection(sampleInput(random, 9, DIMENSION), 1);
            return toDenseArray(preconditioner.direction, DIMENSION);
        });
    }
}

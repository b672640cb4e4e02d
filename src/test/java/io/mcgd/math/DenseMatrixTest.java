package io.mcgd.math;

import static io.mcgd.math.MatrixFixtures.TOLERANCE;
import static io.mcgd.math.MatrixFixtures.captureOutput;
import static io.mcgd.math.MatrixFixtures.computeProduct;
import static io.mcgd.math.MatrixFixtures.createArray;
import static io.mcgd.math.MatrixFixtures.sampleInput;
import static io.mcgd.math.MatrixFixtures.sampleMatrix;
import static io.mcgd.math.MatrixFixtures.toDenseArray;
import static io.mcgd.state.CheckpointAssertions.assertResumesIdentically;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the {@link WeightStore} operations against element-wise definitions. */
class DenseMatrixTest {
    private static final int ROW_COUNT = 30;

    private final Random random = new Random(1);
    private final WeightStore matrix = WeightStore.of(new double[] {1, 2, 3, 4, 5, 6, 7, 8}, 2, 4);

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 8, 19})
    void productsMatchDefinition(int columnCount) {
        WeightStore weights = sampleMatrix(random, ROW_COUNT, columnCount);
        SparseVector x = sampleInput(random, 11, ROW_COUNT);
        // Sparse entries may repeat an index.
        x.add(3, 0.5);
        double[] expected = computeProduct(weights, x);
        int leadingCount = (columnCount + 1) / 2;

        assertThat(captureOutput(weights::multiply, x, columnCount)).containsExactly(expected, TOLERANCE);
        assertThat(captureOutput((input, out) -> weights.multiply(input, out, leadingCount), x, leadingCount))
                .containsExactly(Arrays.copyOf(expected, leadingCount), TOLERANCE);
    }

    @ParameterizedTest
    @CsvSource({"1, 0, 1", "8, 0, 8", "19, 0, 19", "19, 5, 6", "19, 9, 18"})
    void outerProductMatchesDefinition(int columnCount, int from, int to) {
        WeightStore weights = sampleMatrix(random, ROW_COUNT, columnCount);
        WeightStore rangeUpdated = weights.copy();
        SparseVector x = sampleInput(random, 11, ROW_COUNT);
        x.add(3, 0.5);
        double[] input = toDenseArray(x, ROW_COUNT);
        double[] factors = createArray(columnCount, column -> column >= from && column < to ? column + 1 : 0);
        double[] initial = weights.toArray();
        double[] expected =
                createArray(initial.length, i -> initial[i] + input[i / columnCount] * factors[i % columnCount]);

        weights.addOuterProduct(x, factors);
        rangeUpdated.addOuterProduct(x, factors, from, to);

        assertThat(weights.toArray()).containsExactly(expected, TOLERANCE);
        assertThat(rangeUpdated.toArray()).containsExactly(expected, TOLERANCE);
    }

    @Test
    void addSquaresAndNormalizeIsTheAdaGradUpdate() {
        WeightStore sums = WeightStore.of(new double[] {1, 5, 0}, 3, 1);
        SparseVector x = SparseVector.of(1);
        x.add(2, -2);

        assertThat(captureOutput((input, out) -> sums.addSquaresAndNormalize(input, 2, 1, out), x, 2))
                .containsExactly(new double[] {1 / 2.0, -2 / 3.0}, TOLERANCE);
        assertThat(sums.toArray()).containsExactly(3, 5, 8);
    }

    @Test
    void rowOperationsUseTheirOffsets() {
        double[] row = new double[5];
        matrix.getRow(1, row, 1);
        WeightStore destination = WeightStore.create(2, 2);
        destination.setRow(0, row, 3);
        destination.copyRowFrom(1, matrix, 1, 1);

        assertThat(row).containsExactly(0, 5, 6, 7, 8);
        assertThat(destination.toArray()).containsExactly(7, 8, 6, 7);
        assertThat(matrix.dotRow(1, 2, 2, new double[] {10, 1})).isEqualTo(78);
    }

    @Test
    void removedRowsAreZeroWhenAppendedAgain() {
        matrix.resize(1);
        assertThat(matrix.computeSquaredNorm()).isEqualTo(30);
        matrix.resize(3);

        assertThat(matrix.toArray()).containsExactly(1, 2, 3, 4, 0, 0, 0, 0, 0, 0, 0, 0);
    }

    @Test
    void columnIsAppendedToEachGroup() {
        matrix.appendColumnPerGroup(2);

        assertThat(matrix.toArray()).containsExactly(1, 2, 0, 3, 4, 0, 5, 6, 0, 7, 8, 0);
    }

    @Test
    void secondHalfOfEachRowMovesTowardsFirst() {
        matrix.interpolateRowHalves(0.25);

        assertThat(matrix.toArray()).containsExactly(1, 2, 2.5, 3.5, 5, 6, 6.5, 7.5);
    }

    @Test
    void copyIsIndependentOfSource() {
        WeightStore copy = matrix.copy();
        copy.scale(2);
        matrix.clear();

        assertThat(copy.toArray()).containsExactly(2, 4, 6, 8, 10, 12, 14, 16);
        assertThat(matrix.toArray()).containsOnly(0);
    }

    /** With a factor of 4 and a shift of 3, the new input 2 is the old input 11. A growth limit of 2 halves its term. */
    @ParameterizedTest
    @CsvSource({"4, 11", "2, 5.5"})
    void rescaleRowPreservesProductsUpToGrowthLimit(double maxGrowth, double equivalentOldInput) {
        double[] expected = computeProduct(matrix, SparseVector.of(1, equivalentOldInput));

        matrix.rescaleRow(1, 4, 0, 3, maxGrowth);

        assertThat(computeProduct(matrix, SparseVector.of(1, 2))).containsExactly(expected, TOLERANCE);
    }

    @Test
    void resumesIdentically() {
        assertResumesIdentically(() -> WeightStore.create(0, 2), 20, (weights, source, step) -> {
            weights.resize(1 + source.nextInt(9));
            weights.appendColumnPerGroup(2);
            weights.add(weights.getRowCount() - 1, step, source.nextGaussian());
            return weights.toArray();
        });
    }

    @Test
    void addingColumnsAllocatesLinearly() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        DenseMatrix matrix = new DenseMatrix(1000, 1);
        long initialBytes = threads.getCurrentThreadAllocatedBytes();
        for (int column = 1; column < 500; column++) {
            matrix.appendColumnPerGroup(1);
        }
        assertThat(threads.getCurrentThreadAllocatedBytes() - initialBytes).isLessThan(5L * 1000 * 500 * Double.BYTES);
    }
}

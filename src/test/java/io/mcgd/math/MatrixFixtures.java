package io.mcgd.math;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.assertj.core.data.Offset;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** Seeded inputs, and reference linear algebra that does not use {@link Kernels}. */
public final class MatrixFixtures {
    public static final Offset<Double> TOLERANCE = within(1e-9);

    private MatrixFixtures() {}

    public static double[] sampleGaussians(Random random, int length) {
        return DoubleStream.generate(random::nextGaussian).limit(length).toArray();
    }

    public static WeightStore sampleMatrix(Random random, int rowCount, int columnCount) {
        return WeightStore.of(sampleGaussians(random, rowCount * columnCount), rowCount, columnCount);
    }

    /** Returns a dense prefix that starts with an intercept of 1, then about half of the later indices, in descending order. */
    public static SparseVector sampleInput(Random random, int denseSize, int dimension) {
        SparseVector x = SparseVector.of(sampleGaussians(random, denseSize));
        x.values[0] = 1;
        for (int index = dimension - 1; index >= denseSize; index--) {
            if (random.nextBoolean()) {
                x.add(index, random.nextGaussian());
            }
        }
        return x;
    }

    public static double[] toDenseArray(SparseVector x, int dimension) {
        double[] values = new double[dimension];
        for (int k = 0; k < x.size; k++) {
            values[x.indices[k]] += x.values[k];
        }
        return values;
    }

    public static double[] createArray(int length, IntToDoubleFunction generator) {
        return IntStream.range(0, length).mapToDouble(generator).toArray();
    }

    public static double computeDotProduct(double[] left, double[] right) {
        return IntStream.range(0, left.length)
                .mapToDouble(i -> left[i] * right[i])
                .sum();
    }

    /** Returns the dot product of {@code x} with each column of {@code matrix}. */
    public static double[] computeProduct(WeightStore matrix, SparseVector x) {
        return createArray(
                matrix.getColumnCount(),
                column -> IntStream.range(0, x.size)
                        .mapToDouble(k -> x.values[k] * matrix.get(x.indices[k], column))
                        .sum());
    }

    /** Returns the array of {@code length} values that {@code operation} writes for the input {@code x}. */
    public static double[] captureOutput(BiConsumer<SparseVector, double[]> operation, SparseVector x, int length) {
        double[] output = createArray(length, _ -> Double.NaN);
        operation.accept(x, output);
        return output;
    }

    /** Adds {@code weight} times the outer product of {@code x} with itself to {@code matrix}. */
    public static void addRankOneTerm(double[][] matrix, double weight, double[] x) {
        for (int i = 0; i < x.length; i++) {
            for (int j = 0; j < x.length; j++) {
                matrix[i][j] += weight * x[i] * x[j];
            }
        }
    }

    /** Solves a linear system with EJML's LU decomposition. */
    public static double[] solveSystem(double[][] matrix, double[] rightHandSide) {
        DMatrixRMaj solution = new DMatrixRMaj(rightHandSide.length, 1);
        assertThat(CommonOps_DDRM.solve(new DMatrixRMaj(matrix), new DMatrixRMaj(rightHandSide), solution))
                .isTrue();
        return solution.data;
    }
}

package io.mcgd.math.simd;

import io.mcgd.math.Kernels;
import io.mcgd.math.SparseVector;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShuffle;
import jdk.incubator.vector.VectorSpecies;

/**
 * SIMD kernels on the Vector API. They use neither fused multiply-add nor cross-lane reduction, because both would
 * round differently from the scalar kernels.
 */
public final class VectorKernels extends Kernels {
    // One species only: with a second, the Vector API's shared code compiles to calls and runs ten times slower.
    private static final VectorSpecies<Double> SPECIES = DoubleVector.SPECIES_PREFERRED;
    private static final int LANE_COUNT = SPECIES.length();

    private static final VectorShuffle<Double> UPPER_HALF = SPECIES.iotaShuffle(LANE_COUNT / 2, 1, true);

    /** From this number of columns, it is faster to scatter row by row, in memory order. */
    private static final int MIN_ROW_WISE_COLUMN_COUNT = 64;

    private VectorKernels() {}

    public static Kernels create() {
        // Without the optimizing compiler the Vector API is many times slower than plain loops.
        boolean hasOptimisingCompiler =
                !System.getProperty("java.vm.info", "").matches(".*(interpreted|emulated-client).*");
        return hasOptimisingCompiler && DoubleVector.SPECIES_PREFERRED.length() > 1
                ? new VectorKernels()
                : new Kernels();
    }

    @Override
    public String getName() {
        return SPECIES.vectorBitSize() + "-bit vector";
    }

    @Override
    public int getLaneCount() {
        return LANE_COUNT;
    }

    @Override
    public double dot(double[] a, double[] b, int length) {
        if (LANE_COUNT != PARTIAL_SUM_COUNT && 2 * LANE_COUNT != PARTIAL_SUM_COUNT) {
            return super.dot(a, b, length);
        }
        int loopBound = length - length % PARTIAL_SUM_COUNT;
        DoubleVector low = DoubleVector.zero(SPECIES);
        DoubleVector high = low;
        for (int i = 0; i < loopBound; i += PARTIAL_SUM_COUNT) {
            low = low.add(load(a, i).mul(load(b, i)));
            if (LANE_COUNT < PARTIAL_SUM_COUNT) {
                high = high.add(load(a, i + LANE_COUNT).mul(load(b, i + LANE_COUNT)));
            }
        }
        if (LANE_COUNT == PARTIAL_SUM_COUNT) {
            high = low.rearrange(UPPER_HALF);
        }
        DoubleVector sums = low.add(high);
        return finishDot(sums.lane(0) + sums.lane(1) + sums.lane(2) + sums.lane(3), a, b, loopBound, length);
    }

    @Override
    public void addScaled(double[] y, double factor, double[] x, int from, int to) {
        int i = from;
        for (; i <= to - LANE_COUNT; i += LANE_COUNT) {
            load(x, i).mul(factor).add(load(y, i)).intoArray(y, i);
        }
        super.addScaled(y, factor, x, i, to);
    }

    @Override
    public void addSquares(double[] y, double factor, double[] x, int from, int to) {
        int i = from;
        for (; i <= to - LANE_COUNT; i += LANE_COUNT) {
            DoubleVector values = load(x, i);
            values.mul(factor).mul(values).add(load(y, i)).intoArray(y, i);
        }
        super.addSquares(y, factor, x, i, to);
    }

    @Override
    public void divideBySqrt(double[] x, double[] sums, double offset, double[] out, int from, int to) {
        int i = from;
        for (; i <= to - LANE_COUNT; i += LANE_COUNT) {
            load(x, i).div(load(sums, i).add(offset).sqrt()).intoArray(out, i);
        }
        super.divideBySqrt(x, sums, offset, out, i, to);
    }

    @Override
    public boolean standardize(
            double[] x, double[] centers, double[] factors, double limit, double[] out, int from, int to) {
        int i = from;
        boolean exceedsLimit = false;
        for (; i <= to - LANE_COUNT; i += LANE_COUNT) {
            DoubleVector scaled = load(x, i).sub(load(centers, i)).mul(load(factors, i));
            scaled.intoArray(out, i);
            exceedsLimit |= scaled.abs().compare(VectorOperators.GT, limit).anyTrue();
        }
        return super.standardize(x, centers, factors, limit, out, i, to) || exceedsLimit;
    }

    @Override
    public void gather(double[] matrix, int columnCount, int from, int to, SparseVector x, double[] out) {
        if (to - from < LANE_COUNT) {
            super.gather(matrix, columnCount, from, to, x, out);
            return;
        }
        int column = from;
        // The last vector may overlap the preceding columns, which only recomputes the same sums.
        for (; to - column > 2 * LANE_COUNT && to - from >= 4 * LANE_COUNT; column += 4 * LANE_COUNT) {
            gatherFourVectors(matrix, columnCount, Math.min(column, to - 4 * LANE_COUNT), x, out);
        }
        for (; to - column > LANE_COUNT && to - from >= 2 * LANE_COUNT; column += 2 * LANE_COUNT) {
            gatherTwoVectors(matrix, columnCount, Math.min(column, to - 2 * LANE_COUNT), x, out);
        }
        for (; column < to; column += LANE_COUNT) {
            gatherOneVector(matrix, columnCount, Math.min(column, to - LANE_COUNT), x, out);
        }
    }

    /** Four independent accumulators hide the latency of addition. The dense prefix needs no index lookups. */
    private static void gatherFourVectors(double[] matrix, int columnCount, int column, SparseVector x, double[] out) {
        DoubleVector a = DoubleVector.zero(SPECIES);
        DoubleVector b = a;
        DoubleVector c = a;
        DoubleVector d = a;
        double[] values = x.values;
        for (int k = 0, offset = column; k < x.denseSize; k++, offset += columnCount) {
            a = addProduct(a, values[k], matrix, offset);
            b = addProduct(b, values[k], matrix, offset + LANE_COUNT);
            c = addProduct(c, values[k], matrix, offset + 2 * LANE_COUNT);
            d = addProduct(d, values[k], matrix, offset + 3 * LANE_COUNT);
        }
        for (int k = x.denseSize; k < x.size; k++) {
            int offset = x.indices[k] * columnCount + column;
            a = addProduct(a, values[k], matrix, offset);
            b = addProduct(b, values[k], matrix, offset + LANE_COUNT);
            c = addProduct(c, values[k], matrix, offset + 2 * LANE_COUNT);
            d = addProduct(d, values[k], matrix, offset + 3 * LANE_COUNT);
        }
        a.intoArray(out, column);
        b.intoArray(out, column + LANE_COUNT);
        c.intoArray(out, column + 2 * LANE_COUNT);
        d.intoArray(out, column + 3 * LANE_COUNT);
    }

    private static void gatherTwoVectors(double[] matrix, int columnCount, int column, SparseVector x, double[] out) {
        DoubleVector a = DoubleVector.zero(SPECIES);
        DoubleVector b = a;
        double[] values = x.values;
        for (int k = 0, offset = column; k < x.denseSize; k++, offset += columnCount) {
            a = addProduct(a, values[k], matrix, offset);
            b = addProduct(b, values[k], matrix, offset + LANE_COUNT);
        }
        for (int k = x.denseSize; k < x.size; k++) {
            int offset = x.indices[k] * columnCount + column;
            a = addProduct(a, values[k], matrix, offset);
            b = addProduct(b, values[k], matrix, offset + LANE_COUNT);
        }
        a.intoArray(out, column);
        b.intoArray(out, column + LANE_COUNT);
    }

    private static void gatherOneVector(double[] matrix, int columnCount, int column, SparseVector x, double[] out) {
        DoubleVector sum = DoubleVector.zero(SPECIES);
        double[] values = x.values;
        for (int k = 0, offset = column; k < x.denseSize; k++, offset += columnCount) {
            sum = addProduct(sum, values[k], matrix, offset);
        }
        for (int k = x.denseSize; k < x.size; k++) {
            sum = addProduct(sum, values[k], matrix, x.indices[k] * columnCount + column);
        }
        sum.intoArray(out, column);
    }

    private static DoubleVector addProduct(DoubleVector sum, double factor, double[] matrix, int offset) {
        return sum.add(load(matrix, offset).mul(factor));
    }

    @Override
    public void scatter(double[] matrix, int columnCount, int from, int to, SparseVector x, double[] factors) {
        if (to - from >= MIN_ROW_WISE_COLUMN_COUNT) {
            scatterRows(matrix, columnCount, from, to, x, factors);
            return;
        }
        int column = from;
        for (; column <= to - LANE_COUNT; column += LANE_COUNT) {
            scatterOneVector(matrix, columnCount, column, x, factors);
        }
        super.scatter(matrix, columnCount, column, to, x, factors);
    }

    private static void scatterRows(
            double[] matrix, int columnCount, int from, int to, SparseVector x, double[] factors) {
        for (int k = 0; k < x.size; k++) {
            int start = x.indices[k] * columnCount;
            double value = x.values[k];
            int column = from;
            for (; column <= to - LANE_COUNT; column += LANE_COUNT) {
                load(factors, column)
                        .mul(value)
                        .add(load(matrix, start + column))
                        .intoArray(matrix, start + column);
            }
            for (; column < to; column++) {
                matrix[start + column] += value * factors[column];
            }
        }
    }

    @Override
    public void scatterLowerTriangle(double[] matrix, int size, SparseVector x, double[] factors) {
        if (LANE_COUNT > TRIANGLE_BLOCK_SIZE) {
            super.scatterLowerTriangle(matrix, size, x, factors);
            return;
        }
        for (int k = 0; k < x.size; k++) {
            int start = x.indices[k] * size;
            int end = (x.indices[k] | (TRIANGLE_BLOCK_SIZE - 1)) + 1;
            double value = x.values[k];
            for (int column = 0; column < end; column += LANE_COUNT) {
                addProduct(load(matrix, start + column), value, factors, column).intoArray(matrix, start + column);
            }
        }
    }

    private static void scatterOneVector(
            double[] matrix, int columnCount, int column, SparseVector x, double[] factors) {
        DoubleVector factor = load(factors, column);
        double[] values = x.values;
        for (int k = 0, offset = column, denseSize = x.denseSize; k < denseSize; k++, offset += columnCount) {
            factor.mul(values[k]).add(load(matrix, offset)).intoArray(matrix, offset);
        }
        int[] indices = x.indices;
        for (int k = x.denseSize, size = x.size; k < size; k++) {
            int offset = indices[k] * columnCount + column;
            factor.mul(values[k]).add(load(matrix, offset)).intoArray(matrix, offset);
        }
    }

    private static DoubleVector load(double[] array, int offset) {
        return DoubleVector.fromArray(SPECIES, array, offset);
    }
}

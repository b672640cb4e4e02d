package io.mcgd.math;

/**
 * Scalar implementations of the numeric kernels that dominate training time. The SIMD subclass sums in the same order,
 * so a model is bit-identical under either implementation.
 */
public class Kernels {
    /**
     * The SIMD kernels if the JVM was started with {@code --add-modules=jdk.incubator.vector}, else the scalar ones.
     */
    public static final Kernels FASTEST = selectImplementation();

    /** The number of independent accumulators in a dot product. */
    protected static final int PARTIAL_SUM_COUNT = 8;

    /** A multiple of the lane count of every vector of up to 512 bits. */
    protected static final int TRIANGLE_BLOCK_SIZE = 8;

    private static Kernels selectImplementation() {
        if (ModuleLayer.boot().findModule("jdk.incubator.vector").isEmpty()) {
            return new Kernels();
        }
        try {
            return (Kernels) Class.forName("io.mcgd.math.simd.VectorKernels")
                    .getMethod("create")
                    .invoke(null);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot load the vector kernels", e);
        }
    }

    public String getName() {
        return "scalar";
    }

    /** Returns the number of doubles that one instruction processes; a power of two. */
    public int getLaneCount() {
        return 1;
    }

    public double dot(double[] a, double[] b, int length) {
        int loopBound = length - length % PARTIAL_SUM_COUNT;
        double s0 = 0, s1 = 0, s2 = 0, s3 = 0, s4 = 0, s5 = 0, s6 = 0, s7 = 0;
        for (int i = 0; i < loopBound; i += PARTIAL_SUM_COUNT) {
            s0 += a[i] * b[i];
            s1 += a[i + 1] * b[i + 1];
            s2 += a[i + 2] * b[i + 2];
            s3 += a[i + 3] * b[i + 3];
            s4 += a[i + 4] * b[i + 4];
            s5 += a[i + 5] * b[i + 5];
            s6 += a[i + 6] * b[i + 6];
            s7 += a[i + 7] * b[i + 7];
        }
        return finishDot((s0 + s4) + (s1 + s5) + (s2 + s6) + (s3 + s7), a, b, loopBound, length);
    }

    protected static double finishDot(double sum, double[] a, double[] b, int from, int to) {
        for (int i = from; i < to; i++) {
            sum += a[i] * b[i];
        }
        return sum;
    }

    /** Adds {@code factor * x[i]} to {@code y[i]}, for i in the range. */
    public void addScaled(double[] y, double factor, double[] x, int from, int to) {
        for (int i = from; i < to; i++) {
            y[i] += factor * x[i];
        }
    }

    /** Adds {@code factor * x[i] * x[i]} to {@code y[i]}, for i in the range. */
    public void addSquares(double[] y, double factor, double[] x, int from, int to) {
        for (int i = from; i < to; i++) {
            y[i] += factor * x[i] * x[i];
        }
    }

    /** Sets {@code out[i]} to {@code x[i] / sqrt(sums[i] + offset)}, for i in the range. */
    public void divideBySqrt(double[] x, double[] sums, double offset, double[] out, int from, int to) {
        for (int i = from; i < to; i++) {
            out[i] = x[i] / Math.sqrt(sums[i] + offset);
        }
    }

    /**
     * Sets {@code out[i]} to {@code (x[i] - centers[i]) * factors[i]}, for i in the range. Returns whether the
     * magnitude of any result exceeds {@code limit}.
     */
    public boolean standardize(
            double[] x, double[] centers, double[] factors, double limit, double[] out, int from, int to) {
        boolean exceedsLimit = false;
        for (int i = from; i < to; i++) {
            out[i] = (x[i] - centers[i]) * factors[i];
            exceedsLimit |= Math.abs(out[i]) > limit;
        }
        return exceedsLimit;
    }

    /**
     * For each column c in the range, sets {@code out[c]} to the dot product of {@code x} and column c of {@code
     * matrix}.
     */
    public void gather(double[] matrix, int columnCount, int from, int to, SparseVector x, double[] out) {
        for (int column = from; column < to; column++) {
            double sum = 0;
            for (int k = 0; k < x.size; k++) {
                sum += x.values[k] * matrix[x.indices[k] * columnCount + column];
            }
            out[column] = sum;
        }
    }

    /** For each column c in the range, adds {@code factors[c] * x} to column c of {@code matrix}. */
    public void scatter(double[] matrix, int columnCount, int from, int to, SparseVector x, double[] factors) {
        for (int column = from; column < to; column++) {
            for (int k = 0; k < x.size; k++) {
                matrix[x.indices[k] * columnCount + column] += x.values[k] * factors[column];
            }
        }
    }

    /**
     * Adds the outer product of {@code x} and {@code factors} to the lower triangle of a square matrix, whose {@code size}
     * is a multiple of {@link #TRIANGLE_BLOCK_SIZE}. Each row is updated to the end of the block that has its diagonal.
     */
    public void scatterLowerTriangle(double[] matrix, int size, SparseVector x, double[] factors) {
        for (int k = 0; k < x.size; k++) {
            int row = x.indices[k];
            for (int column = 0; column <= (row | (TRIANGLE_BLOCK_SIZE - 1)); column++) {
                matrix[row * size + column] += x.values[k] * factors[column];
            }
        }
    }
}

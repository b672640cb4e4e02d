package io.mcgd.math;

import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Compares the vector and scalar kernels, on a weight matrix with one column per expert of the default optimizer. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 300, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 300, timeUnit = TimeUnit.MILLISECONDS)
public class KernelsBenchmark {
    private static final int COLUMN_COUNT = 8;

    @Param({"50", "1000"})
    public int featureCount;

    @Param({"scalar", "vector"})
    public String implementation = "";

    private Kernels kernels = new Kernels();
    private SparseVector x = new SparseVector();
    private double[] matrix = {};
    private double[] out = {};

    @Setup
    public void createInputs() {
        Random random = new Random(1);
        kernels = implementation.equals("vector") ? Kernels.FASTEST : new Kernels();
        x = SparseVector.of(random.doubles(featureCount).toArray());
        matrix = random.doubles((long) featureCount * COLUMN_COUNT).toArray();
        out = random.doubles(featureCount).toArray();
    }

    @Benchmark
    public double dot() {
        return kernels.dot(x.values, matrix, featureCount);
    }

    @Benchmark
    public double[] gather() {
        kernels.gather(matrix, COLUMN_COUNT, 0, COLUMN_COUNT, x, out);
        return out;
    }

    @Benchmark
    public double[] scatter() {
        kernels.scatter(matrix, COLUMN_COUNT, 0, COLUMN_COUNT, x, out);
        return matrix;
    }

    @Benchmark
    public double[] divideBySqrt() {
        kernels.divideBySqrt(x.values, matrix, 1, out, 0, featureCount);
        return out;
    }
}

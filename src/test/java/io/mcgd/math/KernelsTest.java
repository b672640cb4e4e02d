package io.mcgd.math;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests that the scalar and SIMD kernels give bit-identical results, and the matrix operations built on them. */
class KernelsTest {
    private static final Kernels SCALAR = new Kernels();
    private static final int TRIANGLE_SIZE = 72;

    /**
     * Entry point of the child JVMs that the tests start. It runs enough iterations to trigger the optimizing compiler.
     */
    public static void main(String[] arguments) {
        Random random = new Random(1);
        for (int iteration = 0; iteration < 3000; iteration++) {
            compareOnRandomInput(random);
        }
        System.out.print(Kernels.FASTEST.getName());
    }

    private static void compareOnRandomInput(Random random) {
        int columnCount = 1 + random.nextInt(random.nextInt(8) == 0 ? 200 : 40);
        int rowCount = 1 + random.nextInt(70);
        int from = random.nextInt(columnCount);
        int to = from + random.nextInt(columnCount - from + 1);
        double[] matrix = random.doubles((long) rowCount * columnCount, -1, 1).toArray();
        double[] factors = random.doubles(columnCount, -1, 1).toArray();
        SparseVector x =
                SparseVector.of(random.doubles(random.nextInt(rowCount), -1, 1).toArray());
        random.ints(random.nextInt(9), 0, rowCount).forEach(index -> x.add(index, random.nextGaussian()));

        List<double[]> results = new ArrayList<>();
        for (Kernels kernels : List.of(SCALAR, Kernels.FASTEST)) {
            double[] changed = matrix.clone();
            double[] out = new double[columnCount + 1];
            kernels.gather(changed, columnCount, from, to, x, out);
            kernels.scatter(changed, columnCount, from, to, x, factors);
            kernels.addScaled(changed, 0.3, factors, from, to);
            kernels.addSquares(changed, 0.7, factors, from, to);
            boolean exceedsLimit = kernels.standardize(changed, factors, matrix, 2, changed, from, to);
            kernels.divideBySqrt(changed, factors, 1, changed, from, to);
            out[columnCount] = kernels.dot(matrix, changed, matrix.length) + (exceedsLimit ? 1 : 0);
            double[] triangle = new double[TRIANGLE_SIZE * TRIANGLE_SIZE];
            kernels.scatterLowerTriangle(triangle, TRIANGLE_SIZE, x, Arrays.copyOf(matrix, TRIANGLE_SIZE));
            results.add(Stream.of(out, changed, triangle)
                    .flatMapToDouble(Arrays::stream)
                    .toArray());
        }
        if (!Arrays.equals(results.get(0), results.get(1))) {
            throw new AssertionError("the kernels differ at width " + columnCount + ", columns " + from + " to " + to);
        }
    }

    /** Returns this JDK, and those of version 25 or later in sibling directories. */
    static List<Path> findJdks() throws IOException {
        Path home = Path.of(System.getProperty("java.home")).toRealPath();
        Set<Path> found = new TreeSet<>(Set.of(home));
        try (Stream<Path> siblings = Files.list(home.getParent())) {
            for (Path sibling : siblings.toList()) {
                Path release = sibling.resolve("release");
                if (Files.isRegularFile(release)
                        && Files.readString(release).matches("(?s).*JAVA_VERSION=\"(2[5-9]|[3-9]\\d).*")) {
                    found.add(sibling.toRealPath());
                }
            }
        }
        return List.copyOf(found);
    }

    @ParameterizedTest
    @MethodSource("findJdks")
    void vectorKernelsAreBitIdenticalToScalar(Path jdk) throws Exception {
        assertThat(runComparisonInJvm(jdk, "--add-modules=jdk.incubator.vector"))
                .endsWith("-bit vector");
    }

    @Test
    void lowerTriangleEqualsThatOfFullOuterProduct() {
        SparseVector x = SparseVector.of(1, -2, 3);
        x.add(8, 4);
        x.add(15, -5);
        x.add(8, 6);
        double[] factors = new Random(1).doubles(16).toArray();
        DenseMatrix full = new DenseMatrix(16, 16);
        DenseMatrix triangle = new DenseMatrix(16, 16);

        full.addOuterProduct(x, factors);
        triangle.addOuterProductToLowerTriangle(x, factors);

        for (int row = 0; row < 16; row++) {
            for (int column = 0; column <= row; column++) {
                assertThat(triangle.get(row, column)).isEqualTo(full.get(row, column));
            }
        }
    }

    @Test
    void fallsBackToScalarWithoutVectorModule() throws Exception {
        assertThat(runComparisonInJvm(Path.of(System.getProperty("java.home")), "-ea"))
                .isEqualTo("scalar");
    }

    private static String runComparisonInJvm(Path jdk, String flag) throws Exception {
        Process process = new ProcessBuilder(
                        jdk.resolve("bin/java").toString(),
                        flag,
                        "-cp",
                        System.getProperty("java.class.path"),
                        KernelsTest.class.getName())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    @Test
    void matrixOperationsMatchExpectedValues() {
        DenseMatrix matrix = new DenseMatrix(new double[] {1, 2, 3, 4, 5, 6}, 3, 2);
        SparseVector x = SparseVector.of(2);
        x.add(2, 10);
        x.add(2, 1);
        double[] out = new double[2];

        matrix.multiply(x, out);
        matrix.addOuterProduct(x, new double[] {1, -1});
        matrix.appendColumnPerGroup(2);

        assertThat(out).containsExactly(57, 70);
        assertThat(matrix.toArray()).containsExactly(3, 0, 0, 0, 3, 0, 4, 0, 16, 0, -5, 0);
    }
}

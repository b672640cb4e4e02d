package io.mcgd.optim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests the defining properties of the Euclidean projection onto each convex set. */
public class ConvexSetTest {
    public static List<ConvexSet> createSets() {
        return List.of(
                new ConvexSet.Ball(1.5),
                new ConvexSet.Box(-0.5, 2),
                new ConvexSet.Box(1, 2),
                ConvexSet.Box.NON_NEGATIVE,
                new ConvexSet.Simplex(1),
                new ConvexSet.L1Ball(2));
    }

    private static boolean contains(ConvexSet set, double[] x) {
        double tolerance = 1e-9;
        return switch (set) {
            case ConvexSet.Ball ball -> computeDistance(x, new double[x.length]) <= ball.radius() + tolerance;
            case ConvexSet.Box box -> Arrays.stream(x).allMatch(value -> value >= box.low() && value <= box.high());
            case ConvexSet.L1Ball ball -> Arrays.stream(x).map(Math::abs).sum() <= ball.radius() + tolerance;
            default ->
                Arrays.stream(x).allMatch(value -> value >= 0)
                        && Math.abs(Arrays.stream(x).sum() - 1) < tolerance;
        };
    }

    private static double computeDistance(double[] a, double[] b) {
        return Math.sqrt(IntStream.range(0, a.length)
                .mapToDouble(i -> Math.pow(a[i] - b[i], 2))
                .sum());
    }

    private static double[] projectCopy(ConvexSet set, double[] x) {
        double[] copy = x.clone();
        set.project(copy);
        return copy;
    }

    /** Returns a point of random scale, often with equal coordinates. */
    private static double[] createRandomPoint(Random random, int dimension) {
        double scale = Math.pow(10, random.nextDouble(-2, 2));
        boolean ties = random.nextBoolean();
        return random.doubles(dimension, -3, 3)
                .map(value -> scale * (ties ? Math.rint(value) : value))
                .toArray();
    }

    @ParameterizedTest
    @MethodSource("createSets")
    void projectionIsIdempotentNonExpansiveAndOptimal(ConvexSet set) {
        Random random = new Random(7);
        for (int iteration = 0; iteration < 2000; iteration++) {
            int dimension = 1 + random.nextInt(12);
            double[] x = createRandomPoint(random, dimension);
            double[] y = createRandomPoint(random, dimension);
            double[] px = projectCopy(set, x);
            double[] py = projectCopy(set, y);

            assertThat(contains(set, px)).isTrue();
            assertThat(projectCopy(set, px)).containsExactly(px, within(1e-9));
            assertThat(computeDistance(px, py)).isLessThanOrEqualTo(computeDistance(x, y) + 1e-9);
            // Variational inequality: px is the nearest point if no feasible direction from it points towards x.
            assertThat(IntStream.range(0, dimension)
                            .mapToDouble(i -> (x[i] - px[i]) * (py[i] - px[i]))
                            .sum())
                    .isLessThanOrEqualTo(1e-8);
        }
    }
}

package io.mcgd.tools.chain;

import static io.mcgd.base.InputException.require;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * Computes how fast the rows of P^k converge to the stationary distribution. Uses powers of P, so it needs no
 * eigenvectors.
 */
final class MixingTimeCalculator {
    /** Mixing times are searched up to 2^50 steps, which a JSON parser that uses doubles still represents exactly. */
    static final int MAX_SQUARINGS = 50;

    /** Distances below this are dominated by rounding error. */
    static final double MIN_EPSILON = 1e-12;

    /** Smaller entries are set to 0, because their products would be subnormal and a hundred times slower. */
    private static final double FLUSH_TO_ZERO_THRESHOLD = 1e-150;

    /** Multiplies epsilon, so that a distance exactly equal to epsilon counts as mixed despite rounding error. */
    private static final double EPSILON_TOLERANCE_FACTOR = 1 + 1e-12;

    private static final int BLOCK_ROW_COUNT = 30;

    /**
     * The distance of P^k from the stationary distribution, maximised over initial states.
     *
     * @param deviation the maximum absolute difference in one entry
     */
    record Distance(long steps, double deviation, double totalVariation) {}

    private final double[] stationary;

    /** P, P^2, P^4 and so on. */
    private final List<double[][]> cachedPowers = new ArrayList<>();

    MixingTimeCalculator(MarkovChain chain) {
        stationary = chain.getStationaryDistribution();
        cachedPowers.add(chain.getTransitionMatrix());
    }

    Distance computeDistance(long steps) {
        require(
                steps >= 1 && steps <= 1L << MAX_SQUARINGS,
                "--steps must be from 1 to 2^%d, not %d.",
                MAX_SQUARINGS,
                steps);
        int lowestBit = Long.numberOfTrailingZeros(steps);
        double[][] power = getRepeatedSquare(lowestBit);
        for (int bit = lowestBit + 1; steps >> bit > 0; bit++) {
            if ((steps >> bit & 1) == 1) {
                power = multiply(power, getRepeatedSquare(bit));
            }
        }
        double deviation = 0;
        double totalVariation = 0;
        for (double[] row : power) {
            totalVariation = Math.max(totalVariation, computeTotalVariation(row));
            for (int j = 0; j < row.length; j++) {
                deviation = Math.max(deviation, Math.abs(row[j] - stationary[j]));
            }
        }
        return new Distance(steps, deviation, totalVariation);
    }

    /**
     * Returns the minimum k with total variation at most {@code epsilon} from every initial state; empty if k exceeds
     * 2^MAX_SQUARINGS.
     */
    OptionalLong computeMixingTime(double epsilon) {
        require(
                epsilon >= MIN_EPSILON && epsilon < 1,
                "--epsilon must be at least 1e-12 and below 1, not %s.",
                epsilon);
        if (DoubleStream.of(stationary)
                .allMatch(probability -> 1 - probability <= epsilon * EPSILON_TOLERANCE_FACTOR)) {
            return OptionalLong.of(0);
        }
        int squaringCount = 0;
        while (filterUnmixedRows(getRepeatedSquare(squaringCount), epsilon).length > 0) {
            if (++squaringCount > MAX_SQUARINGS) {
                return OptionalLong.empty();
            }
        }
        if (squaringCount == 0) {
            return OptionalLong.of(1);
        }
        // Binary search for the last unmixed step. Total variation never increases, so rows that have mixed can be
        // dropped.
        long steps = 1L << (squaringCount - 1);
        double[][] rows = filterUnmixedRows(getRepeatedSquare(squaringCount - 1), epsilon);
        for (int bit = squaringCount - 2; bit >= 0; bit--) {
            double[][] advancedRows = filterUnmixedRows(multiply(rows, getRepeatedSquare(bit)), epsilon);
            if (advancedRows.length > 0) {
                rows = advancedRows;
                steps += 1L << bit;
            }
        }
        return OptionalLong.of(steps + 1);
    }

    private double[][] filterUnmixedRows(double[][] rows, double epsilon) {
        return Stream.of(rows)
                .filter(row -> computeTotalVariation(row) > epsilon * EPSILON_TOLERANCE_FACTOR)
                .toArray(double[][]::new);
    }

    private double computeTotalVariation(double[] row) {
        double sum = 0;
        for (int j = 0; j < row.length; j++) {
            sum += Math.abs(row[j] - stationary[j]);
        }
        return sum / 2;
    }

    private double[][] getRepeatedSquare(int squaringCount) {
        while (cachedPowers.size() <= squaringCount) {
            double[][] last = cachedPowers.getLast();
            cachedPowers.add(multiply(last, last));
        }
        return cachedPowers.get(squaringCount);
    }

    /**
     * Multiplies by accumulating whole rows, a form that the JIT compiler vectorises and that skips the zeros of a
     * sparse chain.
     */
    private static double[][] multiply(double[][] left, double[][] right) {
        double[][] product = new double[left.length][right.length];
        for (int startRow = 0; startRow < right.length; startRow += BLOCK_ROW_COUNT) {
            int endRow = Math.min(right.length, startRow + BLOCK_ROW_COUNT);
            for (int i = 0; i < left.length; i++) {
                addScaledRows(product[i], left[i], right, startRow, endRow);
            }
        }
        for (double[] row : product) {
            // Renormalize; otherwise each squaring doubles the rounding error of the row sum.
            double sum = MarkovChain.sum(row);
            Arrays.setAll(row, j -> row[j] < FLUSH_TO_ZERO_THRESHOLD ? 0 : row[j] / sum);
        }
        return product;
    }

    /** Adds three rows at a time, which saves two of every three passes over {@code sum}. */
    private static void addScaledRows(double[] sum, double[] scales, double[][] rows, int startRow, int endRow) {
        for (int k = startRow; k < endRow; k += 3) {
            double a = scales[k];
            double b = k + 1 < endRow ? scales[k + 1] : 0;
            double c = k + 2 < endRow ? scales[k + 2] : 0;
            if (a + b + c > 0) {
                addScaled(sum, a, rows[k], b, rows[Math.min(k + 1, endRow - 1)], c, rows[Math.min(k + 2, endRow - 1)]);
            }
        }
    }

    private static void addScaled(double[] sum, double a, double[] x, double b, double[] y, double c, double[] z) {
        for (int j = 0; j < sum.length; j++) {
            sum[j] += a * x[j] + b * y[j] + c * z[j];
        }
    }
}

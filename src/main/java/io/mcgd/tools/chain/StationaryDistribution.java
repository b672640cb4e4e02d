package io.mcgd.tools.chain;

import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** Computes the stationary distribution and autocorrelation times of an irreducible chain. */
final class StationaryDistribution {
    private StationaryDistribution() {}

    /**
     * Uses Grassmann-Taksar-Heyman (GTH) elimination. It never subtracts, so unlike a general solver it stays accurate
     * for a nearly decomposable chain.
     */
    static double[] of(double[][] rows) {
        int size = rows.length;
        double[][] reduced = Stream.of(rows).map(double[]::clone).toArray(double[][]::new);
        double[] exitProbabilities = new double[size];
        for (int last = size - 1; last > 0; last--) {
            double[] eliminatedRow = reduced[last];
            exitProbabilities[last] = Math.max(
                    Double.MIN_NORMAL, Arrays.stream(eliminatedRow, 0, last).sum());
            for (int i = 0; i < last; i++) {
                double[] row = reduced[i];
                double factor = row[last] / exitProbabilities[last];
                for (int j = 0; j < last; j++) {
                    row[j] += factor * eliminatedRow[j];
                }
            }
        }
        double[] stationary = new double[size];
        stationary[0] = 1;
        for (int j = 1; j < size; j++) {
            for (int i = 0; i < j; i++) {
                stationary[j] += stationary[i] * reduced[i][j] / exitProbabilities[j];
            }
            // Renormalize after each state, because the probability ratios of a biased walk can exceed the range of a
            // double.
            double total = 1 + stationary[j];
            for (int i = 0; i <= j; i++) {
                stationary[i] /= total;
            }
        }
        return stationary;
    }

    /** Sums all autocovariances at once, by solving the Poisson equation (I - P + 1 pi) g = f - mean. */
    static double computeAutocorrelationTime(double[][] rows, double[] stationary, double[] values) {
        int size = rows.length;
        double mean = IntStream.range(0, size)
                .mapToDouble(i -> stationary[i] * values[i])
                .sum();
        DMatrixRMaj centered = new DMatrixRMaj(
                DoubleStream.of(values).map(value -> value - mean).toArray());
        DMatrixRMaj system = CommonOps_DDRM.identity(size);
        for (int i = 0; i < size; i++) {
            for (int j = 0; j < size; j++) {
                system.add(i, j, stationary[j] - rows[i][j]);
            }
        }
        DMatrixRMaj poissonSolution = new DMatrixRMaj(size, 1);
        if (!CommonOps_DDRM.solve(system, centered, poissonSolution)) {
            return Double.NaN;
        }
        double variance = 0;
        double covarianceSum = 0;
        for (int i = 0; i < size; i++) {
            variance += stationary[i] * centered.get(i) * centered.get(i);
            covarianceSum += stationary[i] * centered.get(i) * poissonSolution.get(i);
        }
        return 2 * covarianceSum / variance - 1;
    }
}

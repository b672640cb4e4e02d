package io.mcgd.tools.chain;

import static io.mcgd.base.InputException.require;

import io.mcgd.base.InputException;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An irreducible, aperiodic finite-state Markov chain: the class for which MCGD is proved to converge. */
public final class MarkovChain {
    /** Running time is cubic in the number of states, and memory is quadratic. */
    public static final int MAX_STATES = 2000;

    /** Accepts a row of 3 x 0.333 or 6 x 0.167. */
    private static final double ROW_SUM_TOLERANCE = 0.0025;

    private final List<String> states;
    private final double[][] rows;
    private final double[] stationary;

    /**
     * Creates a chain in which {@code probabilities[i][j]} is the probability of a transition from state i to state j.
     *
     * @throws InputException if the matrix is not stochastic, is reducible or is periodic
     */
    public MarkovChain(List<String> states, double[][] probabilities) {
        requireSquareAndNonNegative(states, probabilities);
        requireStochastic(states, probabilities);
        this.states = List.copyOf(states);
        rows = normalizeRows(probabilities);
        ErgodicityChecks.requireErgodic(this.states, rows);
        stationary = StationaryDistribution.of(rows);
    }

    /** Names the states 0, 1, 2 and so on. */
    public MarkovChain(double[][] probabilities) {
        this(createIndexNames(probabilities.length), probabilities);
    }

    /** Creates a chain from counts or weights, by dividing each row by its sum. */
    public static MarkovChain ofWeights(List<String> states, double[][] weights) {
        requireSquareAndNonNegative(states, weights);
        for (int i = 0; i < weights.length; i++) {
            require(sum(weights[i]) > 0, "state %s has no transition out of it.", states.get(i));
        }
        return new MarkovChain(states, normalizeRows(weights));
    }

    public static List<String> createIndexNames(int size) {
        return IntStream.range(0, size).mapToObj(Integer::toString).toList();
    }

    public int size() {
        return rows.length;
    }

    public List<String> getStates() {
        return states;
    }

    /** Returns a copy of the transition matrix. */
    public double[][] getTransitionMatrix() {
        return Stream.of(rows).map(double[]::clone).toArray(double[][]::new);
    }

    /** Returns the stationary distribution: the long-run fraction of steps spent in each state. */
    public double[] getStationaryDistribution() {
        return stationary.clone();
    }

    /** Returns whether the chain satisfies detailed balance. */
    public boolean isReversible() {
        return ErgodicityChecks.isReversible(rows);
    }

    /**
     * Returns the integrated autocorrelation time of the function that maps state i to {@code values[i]}; NaN if it is
     * constant.
     */
    public double computeAutocorrelationTime(double[] values) {
        return StationaryDistribution.computeAutocorrelationTime(rows, stationary, values);
    }

    private static void requireSquareAndNonNegative(List<String> states, double[][] matrix) {
        int size = states.size();
        require(size >= 1 && size <= MAX_STATES, "a chain can have 1 to %d states, not %d.", MAX_STATES, size);
        require(
                matrix.length == size && Stream.of(matrix).allMatch(row -> row.length == size),
                "the matrix is not square with a row and a column for each of its %d states.",
                size);
        for (int i = 0; i < size; i++) {
            for (int j = 0; j < size; j++) {
                if (matrix[i][j] < 0 || !Double.isFinite(matrix[i][j])) {
                    throw new InputException(
                            "the matrix is not stochastic: the entry from state %s to state %s is %s (%s)."
                                    .formatted(
                                            states.get(i),
                                            states.get(j),
                                            matrix[i][j] < 0 ? "negative" : "not finite",
                                            matrix[i][j]));
                }
            }
        }
    }

    private static void requireStochastic(List<String> states, double[][] matrix) {
        for (int i = 0; i < matrix.length; i++) {
            if (!isCloseToOne(sum(matrix[i]))) {
                String hint = isColumnStochastic(matrix)
                        ? "its columns do, so add --transpose"
                        : "if it holds counts, weights or roughly rounded numbers, add --normalize";
                throw new InputException(String.format(
                        Locale.ROOT,
                        "the matrix is not stochastic: the row of state %s sums to %.6g and should sum to 1; %s.",
                        states.get(i),
                        sum(matrix[i]),
                        hint));
            }
        }
    }

    private static boolean isColumnStochastic(double[][] matrix) {
        return IntStream.range(0, matrix.length)
                .allMatch(j -> isCloseToOne(
                        Stream.of(matrix).mapToDouble(row -> row[j]).sum()));
    }

    private static boolean isCloseToOne(double sum) {
        return Math.abs(sum - 1) <= ROW_SUM_TOLERANCE;
    }

    private static double[][] normalizeRows(double[][] matrix) {
        double[][] rows = new double[matrix.length][];
        for (int i = 0; i < rows.length; i++) {
            double sum = sum(matrix[i]);
            rows[i] = DoubleStream.of(matrix[i]).map(entry -> entry / sum).toArray();
        }
        return rows;
    }

    static double sum(double[] values) {
        double sum = 0;
        for (double value : values) {
            sum += value;
        }
        return sum;
    }
}

package io.mcgd.tools.chain;

import static io.mcgd.base.InputException.require;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Checks irreducibility, aperiodicity and reversibility on a chain's transition graph. */
final class ErgodicityChecks {
    private static final int UNVISITED = -1;

    /** The relative difference between opposite probability flows that is attributed to rounding in a saved matrix. */
    private static final double BALANCE_TOLERANCE = 1e-5;

    /** A breadth-first search from state 0: the states in visit order, and the parent and depth of each. */
    private static final class BreadthFirstSearch {
        final List<Integer> order = new ArrayList<>(List.of(0));
        final int[] parent;
        final int[] depth;

        BreadthFirstSearch(double[][] rows, boolean forward) {
            parent = new int[rows.length];
            depth = new int[rows.length];
            Arrays.fill(depth, 1, depth.length, UNVISITED);
            for (int queueIndex = 0; queueIndex < order.size(); queueIndex++) {
                int i = order.get(queueIndex);
                for (int j = 0; j < rows.length; j++) {
                    if (depth[j] == UNVISITED && (forward ? rows[i][j] : rows[j][i]) > 0) {
                        parent[j] = i;
                        depth[j] = depth[i] + 1;
                        order.add(j);
                    }
                }
            }
        }
    }

    private ErgodicityChecks() {}

    static void requireErgodic(List<String> states, double[][] rows) {
        BreadthFirstSearch forwardSearch = new BreadthFirstSearch(rows, true);
        BreadthFirstSearch backwardSearch = new BreadthFirstSearch(rows, false);
        String reducibleMessage = "the chain is reducible: state %s cannot be reached from state %s, so one trajectory"
                + " does not keep visiting every state.";
        for (int i = 0; i < rows.length; i++) {
            require(forwardSearch.depth[i] != UNVISITED, reducibleMessage, states.get(i), states.getFirst());
            require(backwardSearch.depth[i] != UNVISITED, reducibleMessage, states.getFirst(), states.get(i));
        }
        int period = computePeriod(rows, forwardSearch.depth);
        require(
                period == 1,
                "the chain is periodic with period %d, so it never mixes; adding self-loops, as in (P + I) / 2,"
                        + " makes it aperiodic and preserves the stationary distribution.",
                period);
    }

    /** Returns the greatest common divisor of depth[i] + 1 - depth[j] over all transitions from i to j. */
    private static int computePeriod(double[][] rows, int[] depth) {
        BigInteger period = BigInteger.ZERO;
        for (int i = 0; i < rows.length && !period.equals(BigInteger.ONE); i++) {
            for (int j = 0; j < rows.length; j++) {
                if (rows[i][j] > 0) {
                    period = period.gcd(BigInteger.valueOf(depth[i] + 1L - depth[j]));
                }
            }
        }
        return period.intValue();
    }

    /** Tests detailed balance in logarithms, because the stationary probabilities of a long chain can underflow. */
    static boolean isReversible(double[][] rows) {
        BreadthFirstSearch tree = new BreadthFirstSearch(rows, true);
        double[] logProbabilities = new double[rows.length];
        for (int j : tree.order.subList(1, rows.length)) {
            int i = tree.parent[j];
            logProbabilities[j] = logProbabilities[i] + Math.log(rows[i][j]) - Math.log(rows[j][i]);
        }
        for (int i = 0; i < rows.length; i++) {
            for (int j = 0; j < i; j++) {
                if (rows[i][j] > 0 || rows[j][i] > 0) {
                    double imbalance =
                            logProbabilities[i] + Math.log(rows[i][j]) - logProbabilities[j] - Math.log(rows[j][i]);
                    if (Double.isNaN(imbalance) || Math.abs(imbalance) > BALANCE_TOLERANCE) {
                        return false;
                    }
                }
            }
        }
        return true;
    }
}

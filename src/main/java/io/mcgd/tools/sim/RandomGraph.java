package io.mcgd.tools.sim;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** A connected random graph, and the transition matrices of the walks on it that the MCGD paper compares. */
final class RandomGraph {
    private static final double EDGE_PROBABILITY = 0.4;
    private static final int CYCLE_COUNT = 5;

    private final boolean[][] adjacency;
    private final int[] degrees;

    private RandomGraph(int nodeCount, Random random) {
        adjacency = new boolean[nodeCount][nodeCount];
        degrees = new int[nodeCount];
        for (int i = 0; i < nodeCount; i++) {
            for (int j = 0; j < i; j++) {
                if (random.nextDouble() < EDGE_PROBABILITY) {
                    adjacency[i][j] = true;
                    adjacency[j][i] = true;
                    degrees[i]++;
                    degrees[j]++;
                }
            }
        }
    }

    /**
     * Samples graphs until one is connected, has a triangle (so that every walk on it is aperiodic) and has a 4-cycle.
     */
    static RandomGraph generate(int nodeCount, Random random) {
        while (true) {
            RandomGraph graph = new RandomGraph(nodeCount, random);
            if (graph.isConnected() && graph.hasCommonNeighbours(1, true) && graph.hasCommonNeighbours(2, false)) {
                return graph;
            }
        }
    }

    /** Each neighbour is equally likely, so a node's stationary probability is proportional to its degree. */
    double[][] buildSimpleWalkMatrix() {
        return buildTransitionMatrix((i, j) -> 1.0 / degrees[i]);
    }

    double[][] buildMaxDegreeWalkMatrix() {
        int maxDegree = getMaxDegree();
        return buildTransitionMatrix((i, j) -> 1.0 / maxDegree);
    }

    /** Metropolis-Hastings with the simple walk as the proposal and a uniform stationary distribution as the target. */
    double[][] buildMetropolisWalkMatrix() {
        return buildTransitionMatrix((i, j) -> 1.0 / Math.max(degrees[i], degrees[j]));
    }

    /**
     * Returns the max-degree matrix with 0.5 added to each edge of five random directed 4-cycles. Rows are not
     * normalized.
     */
    double[][] buildNonReversibleWeights(Random random) {
        double[][] base = buildMaxDegreeWalkMatrix();
        double[][] weights = buildMaxDegreeWalkMatrix();
        for (int cycle = 0; cycle < CYCLE_COUNT; cycle++) {
            int[] cycleNodes = sampleFourCycle(random);
            for (int position = 0; position < cycleNodes.length; position++) {
                int from = cycleNodes[position];
                int to = cycleNodes[(position + 1) % cycleNodes.length];
                weights[from][to] = base[from][to] + 0.5;
            }
        }
        return weights;
    }

    private int[] sampleFourCycle(Random random) {
        while (true) {
            int[] cycleNodes = IntStream.generate(() -> random.nextInt(degrees.length))
                    .limit(4)
                    .toArray();
            if (cycleNodes[0] != cycleNodes[2]
                    && cycleNodes[1] != cycleNodes[3]
                    && IntStream.range(0, 4).allMatch(i -> adjacency[cycleNodes[i]][cycleNodes[(i + 1) % 4]])) {
                return cycleNodes;
            }
        }
    }

    /** Assigns {@code probability} to each edge, and the remainder of each row to the self-loop. */
    private double[][] buildTransitionMatrix(ToDoubleBiFunction<Integer, Integer> probability) {
        double[][] rows = new double[degrees.length][degrees.length];
        for (int i = 0; i < rows.length; i++) {
            for (int j : getNeighbours(i).toArray()) {
                rows[i][j] = probability.applyAsDouble(i, j);
            }
            double selfLoopProbability = 1 - DoubleStream.of(rows[i]).sum();
            rows[i][i] = selfLoopProbability > 1e-12 ? selfLoopProbability : 0;
        }
        return rows;
    }

    private int getMaxDegree() {
        return IntStream.of(degrees).max().orElseThrow();
    }

    private IntStream getNeighbours(int node) {
        return IntStream.range(0, degrees.length).filter(other -> adjacency[node][other]);
    }

    private boolean isConnected() {
        Set<Integer> visited = new LinkedHashSet<>(List.of(0));
        Deque<Integer> frontier = new ArrayDeque<>(visited);
        while (!frontier.isEmpty()) {
            getNeighbours(frontier.remove()).filter(visited::add).forEach(frontier::add);
        }
        return visited.size() == degrees.length;
    }

    /**
     * Returns whether some pair of nodes, adjacent if {@code requireAdjacent}, has at least {@code minCount} common
     * neighbours.
     */
    private boolean hasCommonNeighbours(int minCount, boolean requireAdjacent) {
        return IntStream.range(0, degrees.length)
                .anyMatch(i -> IntStream.range(0, i)
                        .filter(j -> adjacency[i][j] || !requireAdjacent)
                        .anyMatch(j ->
                                getNeighbours(i).filter(k -> adjacency[j][k]).count() >= minCount));
    }
}

package io.mcgd.tools.sim;

import static io.mcgd.base.InputException.require;

import io.mcgd.base.WireNamed;
import io.mcgd.tools.chain.MarkovChain;
import java.util.Random;

/** The built-in random walks. Those on a random graph use the same graph for the same seed. */
public enum RandomWalkType implements WireNamed {
    SIMPLE("simple"),
    MAX_DEGREE("max-degree"),
    METROPOLIS("metropolis"),
    NON_REVERSIBLE("non-reversible"),
    ONE_WAY_RING("one-way-ring"),
    TWO_WAY_RING("two-way-ring");

    private static final int MIN_NODES = 4;
    private static final double RING_SELF_LOOP_PROBABILITY = 0.2;

    private final String wireName;

    RandomWalkType(String wireName) {
        this.wireName = wireName;
    }

    @Override
    public String getWireName() {
        return wireName;
    }

    public MarkovChain createChain(int nodeCount, long seed) {
        require(
                nodeCount >= MIN_NODES && nodeCount <= MarkovChain.MAX_STATES,
                "--nodes must be from %d to %d, not %d.",
                MIN_NODES,
                MarkovChain.MAX_STATES,
                nodeCount);
        // Use ~seed, because seed itself generates the node data.
        Random random = RandomVectors.createRandom(~seed);
        double[][] weights = switch (this) {
            case SIMPLE -> RandomGraph.generate(nodeCount, random).buildSimpleWalkMatrix();
            case MAX_DEGREE -> RandomGraph.generate(nodeCount, random).buildMaxDegreeWalkMatrix();
            case METROPOLIS -> RandomGraph.generate(nodeCount, random).buildMetropolisWalkMatrix();
            case NON_REVERSIBLE -> RandomGraph.generate(nodeCount, random).buildNonReversibleWeights(random);
            case ONE_WAY_RING -> buildRingMatrix(nodeCount, 1);
            case TWO_WAY_RING -> buildRingMatrix(nodeCount, 0.5);
        };
        return MarkovChain.ofWeights(MarkovChain.createIndexNames(nodeCount), weights);
    }

    /** Returns the wire name, which picocli lists in help and completion. */
    @Override
    public String toString() {
        return wireName;
    }

    private static double[][] buildRingMatrix(int nodeCount, double forwardFraction) {
        double[][] rows = new double[nodeCount][nodeCount];
        for (int i = 0; i < nodeCount; i++) {
            rows[i][i] = RING_SELF_LOOP_PROBABILITY;
            rows[i][(i + 1) % nodeCount] = (1 - RING_SELF_LOOP_PROBABILITY) * forwardFraction;
            rows[i][(i + nodeCount - 1) % nodeCount] = (1 - RING_SELF_LOOP_PROBABILITY) * (1 - forwardFraction);
        }
        return rows;
    }
}

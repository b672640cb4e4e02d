package io.mcgd.learner;

import io.mcgd.math.Kernels;
import io.mcgd.math.SparseVector;
import io.mcgd.model.Mlp;
import io.mcgd.objective.ScalarLoss;
import io.mcgd.optim.McgdRule;
import io.mcgd.optim.mcgd.McgdOptimizer;
import java.util.Iterator;

/**
 * MCGD as a library: a linear model trained with a caller-supplied loss and samples. It has no intercept; to get one,
 * add a feature that is always 1.
 */
public final class LinearMcgd {
    private final McgdOptimizer optimizer;
    private final Learner learner;
    private final SparseVector row = new SparseVector();
    private final int dimension;
    private final ScalarLoss loss;

    public LinearMcgd(int dimension, ScalarLoss loss, McgdRule rule) {
        this.dimension = dimension;
        this.loss = loss;
        optimizer = new McgdOptimizer(rule, Mlp.LINEAR.getLayout(), 1, true, 0);
        learner = new Learner(Mlp.LINEAR, optimizer, 1);
        learner.grow(dimension);
        row.reset(dimension);
    }

    /** Takes one step for each example, in order. */
    public LinearMcgd train(Iterator<? extends Example> examples) {
        examples.forEachRemaining(example -> step(example.features(), example.target(), example.weight()));
        return this;
    }

    /** Takes one step, and returns the model's output before the step. */
    public double step(double[] features, double target, double weight) {
        if (features.length != dimension) {
            throw new IllegalArgumentException("expected " + dimension + " features, not " + features.length);
        }
        if (!(weight >= 0 && Double.isFinite(weight + target + Kernels.FASTEST.dot(features, features, dimension)))) {
            throw new IllegalArgumentException(
                    "features, target and weight must be finite and weight must be >= 0; got target " + target
                            + ", weight " + weight);
        }
        System.arraycopy(features, 0, row.values, 0, dimension);
        learner.predict(row, row);
        double output = learner.getLiveOutputs()[0];
        learner.update(loss, target, weight);
        return output;
    }

    /** Returns the current weights. */
    public double[] iterate() {
        return optimizer.getIterates().getFirst().toArray();
    }

    /** Returns the step-weighted average of the iterates, to which the convex convergence theorem applies. */
    public double[] average() {
        return learner.getUpdateCount() == 0
                ? iterate()
                : learner.getServedWeights().getFirst().toArray();
    }
}

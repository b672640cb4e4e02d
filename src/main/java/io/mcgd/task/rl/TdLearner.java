package io.mcgd.task.rl;

import static java.util.Objects.requireNonNull;

import io.mcgd.learner.Learner;
import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.model.Mlp;
import io.mcgd.objective.LinearLoss;
import io.mcgd.optim.SingleIterateOptimizer;
import io.mcgd.optim.td.NormalizedTdOptimizer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A learner as the TD algorithms use it: they compute the output gradient themselves, and descend along it. */
final class TdLearner {
    private final Learner learner;
    private final SingleIterateOptimizer optimizer;
    private final @Nullable NormalizedTdOptimizer selfTuningOptimizer;
    private final LinearLoss loss = new LinearLoss();

    /** @param selfTuningOptimizer the same as {@code optimizer}, or null if the user chose the step sizes */
    TdLearner(Learner learner, SingleIterateOptimizer optimizer, @Nullable NormalizedTdOptimizer selfTuningOptimizer) {
        this.learner = learner;
        this.optimizer = optimizer;
        this.selfTuningOptimizer = selfTuningOptimizer;
    }

    /** Returns a self-tuning learner of a linear model with one output. */
    static TdLearner createLinear(long seed) {
        NormalizedTdOptimizer optimizer = new NormalizedTdOptimizer(Mlp.LINEAR.getLayout(), 1, true, seed);
        return new TdLearner(new Learner(Mlp.LINEAR, optimizer, 1), optimizer, optimizer);
    }

    Learner getLearner() {
        return learner;
    }

    boolean isSelfTuning() {
        return selfTuningOptimizer != null;
    }

    /** Requires {@link #isSelfTuning}. */
    NormalizedTdOptimizer getSelfTuningOptimizer() {
        return requireNonNull(selfTuningOptimizer);
    }

    List<WeightStore> copyIterates() {
        return optimizer.getIterates();
    }

    int getOutputCount() {
        return learner.getLiveOutputs().length;
    }

    double[] evaluate(SparseVector row) {
        return learner.evaluate(row);
    }

    /** Takes a step on the row that was last evaluated. */
    void applyGradient(double[] outputGradient) {
        System.arraycopy(outputGradient, 0, loss.resetCoefficients(getOutputCount()), 0, getOutputCount());
        learner.update(loss, 0, 1);
    }

    /** Takes a step on the row that was last evaluated, where only {@code output} has a non-zero gradient. */
    void applyGradient(int output, double gradient) {
        loss.resetCoefficients(getOutputCount())[output] = gradient;
        learner.update(loss, 0, 1);
    }

    void applyGradient(SparseVector row, int output, double gradient) {
        evaluate(row);
        applyGradient(output, gradient);
    }
}

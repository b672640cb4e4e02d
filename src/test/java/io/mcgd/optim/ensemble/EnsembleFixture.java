package io.mcgd.optim.ensemble;

import static io.mcgd.math.MatrixFixtures.sampleInput;

import io.mcgd.learner.Learner;
import io.mcgd.math.SparseVector;
import io.mcgd.model.Mlp;
import io.mcgd.objective.Link;
import io.mcgd.objective.Loss;
import java.util.Random;

/** An ensemble optimizer with its learner. It has more features than the Newton preconditioner's full matrix. */
record EnsembleFixture(Loss loss, Learner learner, EnsembleOutputLayer layer) {
    static final int FEATURE_COUNT = 70;

    static EnsembleFixture of(Loss loss, Mlp model, boolean intercept) {
        int outputCount = loss.getLink() == Link.SOFTMAX ? 3 : 1;
        EnsembleOptimizer optimizer =
                new EnsembleOptimizer(loss.getLink(), model.getLayout(), outputCount, intercept, 0, 1);
        Learner learner = new Learner(model, optimizer, outputCount);
        learner.grow(FEATURE_COUNT);
        return new EnsembleFixture(
                loss, learner, (EnsembleOutputLayer) optimizer.getLayers().getLast());
    }

    static SparseVector sampleFeatures(Random random) {
        return sampleInput(random, 4, FEATURE_COUNT);
    }

    void trainOnSample(SparseVector x, double target, double weight) {
        learner.predict(x, x);
        learner.update(loss, target, weight);
    }

    /** Trains on a sample whose target is a noisy function of feature 1. */
    void trainOnRandomSample(Random random) {
        SparseVector x = sampleFeatures(random);
        double value = x.values[1] + 0.3 * random.nextGaussian();
        trainOnSample(
                x,
                switch (loss.getLink()) {
                    case IDENTITY -> value;
                    case SIGMOID -> value > 0 ? 1 : 0;
                    case SOFTMAX -> Math.clamp(Math.round(value + 1), 0, 2);
                },
                0.5 + random.nextDouble());
    }

    /** Returns the outputs of each expert, then those of the base model. */
    double[] evaluateExperts(SparseVector x) {
        learner.evaluate(x);
        return layer.liveOutputs.experts.clone();
    }
}

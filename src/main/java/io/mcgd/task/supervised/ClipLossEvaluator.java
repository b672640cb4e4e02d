package io.mcgd.task.supervised;

import io.mcgd.features.OnlineFeatureScaler;
import io.mcgd.learner.Learner;
import io.mcgd.math.SparseVector;
import io.mcgd.objective.Loss;
import java.util.function.ToDoubleFunction;

/**
 * Computes, for the feature scaler, the loss of a row that has an outlier value, with and without clipping. It is a
 * class because a capturing lambda would allocate on every call.
 */
final class ClipLossEvaluator implements ToDoubleFunction<SparseVector> {
    private final OnlineFeatureScaler featureScaler;
    private final Learner learner;
    private final Loss loss;
    private double target;

    ClipLossEvaluator(OnlineFeatureScaler featureScaler, Learner learner, Loss loss) {
        this.featureScaler = featureScaler;
        this.learner = learner;
        this.loss = loss;
    }

    /**
     * Evaluates the clip limits on {@code row}, which is clipped further if its value proves to be a spike. Then
     * predicts it again, so that the learner is ready to train on it.
     */
    void evaluateClipping(SparseVector row, double label) {
        target = label;
        SparseVector frozenRow = featureScaler.getFrozenRow();
        featureScaler.runClipTest(frozenRow, this);
        learner.predict(row, frozenRow);
    }

    @Override
    public double applyAsDouble(SparseVector row) {
        double[] outputs = learner.evaluate(row);
        return loss.computeLoss(outputs, 0, outputs.length, target);
    }
}

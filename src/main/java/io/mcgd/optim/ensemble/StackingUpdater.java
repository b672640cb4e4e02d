package io.mcgd.optim.ensemble;

import io.mcgd.math.DecayingMean;
import io.mcgd.objective.Link;
import io.mcgd.objective.Loss;
import io.mcgd.objective.RegressionLosses;
import io.mcgd.state.StateSerializer;

/** Trains the live and the served {@link StackingRegressor} on a quadratic approximation of each sample's loss. */
final class StackingUpdater {
    /**
     * Inflates the curvature for stacking, which changes the weights of all experts at once and so needs smaller steps.
     */
    private static final double STACKING_CURVATURE_FACTOR = 1.5;

    /** Stacking skips a competing class whose probability is at most this value, because its gradient is negligible. */
    private static final double MIN_COMPETING_CLASS_PROBABILITY = 1e-4;

    /**
     * The served fit assumes that one error so far was this fraction of the label range. Otherwise, until it has seen a
     * rare large label, the samples without one would select an expert that ignores such labels.
     */
    private static final double ASSUMED_ERROR_FRACTION = 0.25;

    private final DecayingMean liveNoiseVariance = new DecayingMean();
    private final DecayingMean servedNoiseVariance = new DecayingMean();
    private double[] stackedOutputs = new double[0];
    private double[] gradients = new double[0];

    // The current sample.
    private Loss loss = new RegressionLosses.Squared();
    private double target;
    private double weight;
    private double errorScale;
    private double squaredLabelRange;

    /**
     * Sets the sample for the following updates.
     *
     * @param newErrorScale converts a gradient of a regression loss to the units of the label
     * @param labelRange the range of the labels that the model was trained on
     */
    void setSample(Loss newLoss, double newTarget, double newWeight, double newErrorScale, double labelRange) {
        loss = newLoss;
        target = newTarget;
        weight = newWeight;
        errorScale = newErrorScale;
        squaredLabelRange = labelRange * labelRange;
    }

    void updateLiveStacker(EnsembleOutputLayer layer) {
        update(layer.liveStacker, layer.liveOutputs, liveNoiseVariance, 1e-18 * squaredLabelRange);
    }

    void updateServedStacker(EnsembleOutputLayer layer, long samplesSinceDrift) {
        double minVariance = ASSUMED_ERROR_FRACTION * ASSUMED_ERROR_FRACTION * squaredLabelRange / samplesSinceDrift;
        update(layer.servedStacker, layer.frozenOutputs, servedNoiseVariance, minVariance);
    }

    /** Returns the loss that the stacker of the last update had before it. */
    double computeStackedLoss() {
        return loss.computeLoss(stackedOutputs, 0, stackedOutputs.length, target);
    }

    private void update(
            StackingRegressor stacker,
            EnsembleOutputLayer.ExpertOutputs outputs,
            DecayingMean noiseVariance,
            double minVariance) {
        int outputCount = outputs.base.length;
        if (stackedOutputs.length != outputCount) {
            stackedOutputs = new double[outputCount];
            gradients = new double[outputCount];
        }
        stacker.combine(outputs.base, outputs.residuals, stackedOutputs);
        loss.computeGradients(stackedOutputs, 0, outputCount, target, gradients);
        if (loss.getLink() == Link.IDENTITY) {
            double error = errorScale * gradients[0];
            double precision = weight / (Math.max(noiseVariance.add(error * error), minVariance) + Double.MIN_NORMAL);
            stacker.observe(
                    outputs.residuals, outputCount, 0, StackingRegressor.NO_REFERENCE, precision * error, precision);
        } else {
            observeClassification(stacker, outputs.residuals, outputCount);
        }
        stacker.completeSample(gradients[0]);
    }

    private void observeClassification(StackingRegressor stacker, double[] residuals, int outputCount) {
        // Softmax depends only on the differences between the true class's logit and the other logits.
        int targetClass = loss.getLink() == Link.SOFTMAX ? (int) target : StackingRegressor.NO_REFERENCE;
        double curvature = STACKING_CURVATURE_FACTOR
                * weight
                * loss.computeSecantCurvature(stackedOutputs, 0, outputCount, target, gradients);
        for (int output = 0; output < outputCount; output++) {
            if (targetClass == StackingRegressor.NO_REFERENCE) {
                stacker.observe(residuals, outputCount, output, targetClass, weight * gradients[output], curvature);
            } else if (output != targetClass && gradients[output] > MIN_COMPETING_CLASS_PROBABILITY) {
                double curvatureFraction = gradients[output] / -gradients[targetClass] / 2;
                stacker.observe(
                        residuals,
                        outputCount,
                        output,
                        targetClass,
                        weight * gradients[output],
                        curvatureFraction * curvature);
            }
        }
    }

    void clear() {
        liveNoiseVariance.clear();
        servedNoiseVariance.clear();
    }

    void serialize(StateSerializer serializer) {
        liveNoiseVariance.serialize(serializer);
        servedNoiseVariance.serialize(serializer);
    }
}

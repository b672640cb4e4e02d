package io.mcgd.optim;

import io.mcgd.math.SparseVector;
import io.mcgd.model.Activations;
import io.mcgd.model.DifferentiableParameters;
import io.mcgd.model.Model;
import io.mcgd.model.SampleGradient;
import io.mcgd.objective.Loss;
import io.mcgd.objective.RegressionLosses;

/** The weighted loss of the sample of the last forward pass, as a function of the weights. An instance is reused. */
public final class Objective {
    private final Model model;
    private final DifferentiableParameters weights;
    private final Activations activations;
    private final SampleGradient gradient;
    private double[] outputs = new double[0];
    private double[] outputGradient = new double[0];
    private Loss loss = new RegressionLosses.Squared();
    private double target;
    private double weight;

    /** Creates the objective for the forward passes of {@code model} that use {@code weights} and {@code activations}. */
    public Objective(Model model, DifferentiableParameters weights, Activations activations) {
        this.model = model;
        this.weights = weights;
        this.activations = activations;
        gradient = new SampleGradient(model.getLayout());
    }

    /** Makes this the objective of the forward pass that has just computed {@code newOutputs}. */
    @SuppressWarnings("ReferenceEquality")
    public void set(double[] newOutputs, Loss newLoss, double newTarget, double newWeight) {
        // These rarely change, and storing a reference costs a write barrier.
        if (outputs != newOutputs || loss != newLoss) {
            outputs = newOutputs;
            loss = newLoss;
            outputGradient = outputGradient.length == outputs.length ? outputGradient : new double[outputs.length];
        }
        target = newTarget;
        weight = newWeight;
    }

    /** Returns the input that the forward pass gave to {@code layer}. */
    public SparseVector getInput(int layer) {
        return activations.getInput(layer);
    }

    /** Returns the unweighted loss of the forward pass on {@code label}. */
    public double computeLoss(double label) {
        return loss.computeLoss(outputs, 0, outputs.length, label);
    }

    public Loss getLoss() {
        return loss;
    }

    public double getTarget() {
        return target;
    }

    public double getWeight() {
        return weight;
    }

    /** Returns the gradient at the outputs of the forward pass. It is valid until the next pass. */
    public SampleGradient computeGradient() {
        loss.computeGradients(outputs, 0, outputs.length, target, outputGradient);
        return backpropagate(outputGradient, 0, weight);
    }

    /**
     * Returns the gradient of the weights for an output gradient that the optimizer has computed itself: {@code factor}
     * times the values of {@code outputGradients} from {@code offset}.
     */
    public SampleGradient backpropagate(double[] outputGradients, int offset, double factor) {
        for (int output = 0; output < outputGradient.length; output++) {
            outputGradient[output] = factor * outputGradients[offset + output];
        }
        model.backward(weights, activations, outputGradient, gradient);
        return gradient;
    }
}

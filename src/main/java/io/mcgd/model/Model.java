package io.mcgd.model;

import io.mcgd.math.SparseVector;

/**
 * A differentiable function of features and weights. A model is immutable and owns no weights, so training, diagnostics
 * and scoring share one implementation.
 *
 * <p>Its weights are a matrix for each layer of {@link #getLayout}. The outputs must be the product of the last matrix
 * with that layer's input, because the ensemble optimizer keeps several versions of that matrix.
 */
public interface Model {
    ParameterLayout getLayout();

    /**
     * Computes the outputs for one sample, before the link function.
     *
     * @param activations receives what {@link #backward} needs
     */
    void forward(Parameters weights, SparseVector features, Activations activations, double[] outputs);

    /**
     * Backpropagates from the sample whose forward pass filled {@code activations}, and adds the gradient of each layer to
     * {@code gradient}. Adding several samples to one {@link DenseGradient} gives the gradient of a minibatch.
     *
     * @param outputGradient the derivative of the loss with respect to each output
     */
    void backward(
            DifferentiableParameters weights, Activations activations, double[] outputGradient, Gradient gradient);

    /** Returns whether the outputs are one weight matrix times the features. */
    default boolean isLinear() {
        return false;
    }
}

package io.mcgd.model;

import io.mcgd.math.SparseVector;

/**
 * Receives the gradient of a loss with respect to the weights. For one sample, the gradient of a layer is an outer
 * product, so that a sparse input costs only its non-zeros.
 */
public interface Gradient {
    /** Adds the outer product of a layer's input and the gradient with respect to its outputs. */
    void add(int layer, SparseVector input, double[] outputGradient);
}

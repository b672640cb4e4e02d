package io.mcgd.model;

import io.mcgd.math.SparseVector;

/** The weights of a model as the forward pass uses them, however their owner stores them. */
public interface Parameters {
    /** Sets {@code output} to the product of {@code input} with the weight matrix of {@code layer}. */
    void multiply(int layer, SparseVector input, double[] output);
}

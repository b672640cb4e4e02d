/** Models as functions of their weights: the forward pass and backpropagation. An optimizer or a snapshot owns the weights. */
@NullMarked
package io.mcgd.model;

import org.jspecify.annotations.NullMarked;

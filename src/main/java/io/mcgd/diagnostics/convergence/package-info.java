/** Estimates the gradient norm of the served model, allowing for autocorrelation. */
@NullMarked
package io.mcgd.diagnostics.convergence;

import org.jspecify.annotations.NullMarked;

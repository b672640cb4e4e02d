/** Convergence, drift and divergence diagnostics that are valid for correlated samples. */
@NullMarked
package io.mcgd.diagnostics;

import org.jspecify.annotations.NullMarked;

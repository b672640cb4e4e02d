/** Gradients at a frozen copy of the model, and their sketches, on which the other diagnostics build. */
@NullMarked
package io.mcgd.diagnostics.gradient;

import org.jspecify.annotations.NullMarked;

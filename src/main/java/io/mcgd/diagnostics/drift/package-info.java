/** Detects a shift of the mean gradient, and distinguishes it from a slowly mixing chain. */
@NullMarked
package io.mcgd.diagnostics.drift;

import org.jspecify.annotations.NullMarked;

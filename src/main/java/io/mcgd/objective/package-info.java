/** Loss functions, and the link functions that map a model's outputs to predictions. */
@NullMarked
package io.mcgd.objective;

import org.jspecify.annotations.NullMarked;

/** The optimizers: the MCGD iteration of the paper, and the self-tuning ones. */
@NullMarked
package io.mcgd.optim;

import org.jspecify.annotations.NullMarked;

/** Markov chain gradient descent as in the paper: projected subgradient steps with a step-weighted average. */
@NullMarked
package io.mcgd.optim.mcgd;

import org.jspecify.annotations.NullMarked;

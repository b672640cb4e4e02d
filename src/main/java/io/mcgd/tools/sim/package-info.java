/** Seeded Markov processes with known ground truth, for demos, tests and experiments. */
@NullMarked
package io.mcgd.tools.sim;

import org.jspecify.annotations.NullMarked;

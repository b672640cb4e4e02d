/** Finite Markov chains: ergodicity, stationary distribution, spectrum and mixing time. */
@NullMarked
package io.mcgd.tools.chain;

import org.jspecify.annotations.NullMarked;

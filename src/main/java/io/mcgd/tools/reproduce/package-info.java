/** The MCGD paper's experiments, run with the production learner. */
@NullMarked
package io.mcgd.tools.reproduce;

import org.jspecify.annotations.NullMarked;

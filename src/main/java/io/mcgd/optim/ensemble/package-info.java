/** The default optimizer of supervised tasks: a stacked ensemble of AdaGrad and online Newton learners. */
@NullMarked
package io.mcgd.optim.ensemble;

import org.jspecify.annotations.NullMarked;

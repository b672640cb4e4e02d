/** The training step that all tasks, models and optimizers share. */
@NullMarked
package io.mcgd.learner;

import org.jspecify.annotations.NullMarked;

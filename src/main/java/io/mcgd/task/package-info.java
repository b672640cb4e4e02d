/** The extension point for tasks, and the model state that every task trains. */
@NullMarked
package io.mcgd.task;

import org.jspecify.annotations.NullMarked;

/** Value and control tasks, by temporal-difference learning. */
@NullMarked
package io.mcgd.task.rl;

import org.jspecify.annotations.NullMarked;

/** The trainer of one file or partition: it runs a task on samples, responds to diagnostics and saves checkpoints. */
@NullMarked
package io.mcgd.train;

import org.jspecify.annotations.NullMarked;

/** Prequential scores, baselines and the statistics of a training run. */
@NullMarked
package io.mcgd.evaluation;

import org.jspecify.annotations.NullMarked;

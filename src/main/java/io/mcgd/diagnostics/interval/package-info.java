/** The estimators behind confidence intervals for weights. */
@NullMarked
package io.mcgd.diagnostics.interval;

import org.jspecify.annotations.NullMarked;

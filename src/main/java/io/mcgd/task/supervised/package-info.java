/** Classification, regression and forecasting. */
@NullMarked
package io.mcgd.task.supervised;

import org.jspecify.annotations.NullMarked;

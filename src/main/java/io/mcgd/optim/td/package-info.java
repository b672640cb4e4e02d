/** The default optimizer of value and control tasks. */
@NullMarked
package io.mcgd.optim.td;

import org.jspecify.annotations.NullMarked;

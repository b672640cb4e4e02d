/** Sparse vectors, weight matrices and the numeric kernels that operate on them. */
@NullMarked
package io.mcgd.math;

import org.jspecify.annotations.NullMarked;

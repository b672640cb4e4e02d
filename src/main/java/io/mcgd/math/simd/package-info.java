/** The only package that uses the Vector API. It is loaded by reflection and never imported. */
@NullMarked
package io.mcgd.math.simd;

import org.jspecify.annotations.NullMarked;

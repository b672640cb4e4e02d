/** Computes predictions from a snapshot, and writes them as JSON. */
@NullMarked
package io.mcgd.scoring;

import org.jspecify.annotations.NullMarked;

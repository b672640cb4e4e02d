/** Detects the dialect of a CSV file and reads its rows. */
@NullMarked
package io.mcgd.format.csv;

import org.jspecify.annotations.NullMarked;

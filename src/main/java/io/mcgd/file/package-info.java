/** Opens input files of any format, trains on them, and writes output files. */
@NullMarked
package io.mcgd.file;

import org.jspecify.annotations.NullMarked;

/** Defines input formats, splits text into records, decodes records into samples, and validates all input. */
@NullMarked
package io.mcgd.decode;

import org.jspecify.annotations.NullMarked;

/** Decodes JSON records. */
@NullMarked
package io.mcgd.decode.json;

import org.jspecify.annotations.NullMarked;

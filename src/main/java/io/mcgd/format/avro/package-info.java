/** Decodes Avro records and container files. */
@NullMarked
package io.mcgd.format.avro;

import org.jspecify.annotations.NullMarked;

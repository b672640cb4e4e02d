/** The data types passed from sources to decoders, and from decoders to the trainer. */
@NullMarked
package io.mcgd.data;

import org.jspecify.annotations.NullMarked;

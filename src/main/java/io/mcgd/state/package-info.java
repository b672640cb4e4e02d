/** Binary serialization of training state as named, versioned sections. */
@NullMarked
package io.mcgd.state;

import org.jspecify.annotations.NullMarked;

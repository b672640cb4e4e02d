/** Decodes Vowpal Wabbit and LIBSVM lines. */
@NullMarked
package io.mcgd.decode.sparse;

import org.jspecify.annotations.NullMarked;

/** Exceptions, wire names and the extension registry, which every package may use. */
@NullMarked
package io.mcgd.base;

import org.jspecify.annotations.NullMarked;

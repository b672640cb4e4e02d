/** Encodes a sample's named values as a numeric vector, identically for training and scoring. */
@NullMarked
package io.mcgd.features;

import org.jspecify.annotations.NullMarked;

/** The published model: its configuration, serialization, scoring and merging. */
@NullMarked
package io.mcgd.snapshot;

import org.jspecify.annotations.NullMarked;

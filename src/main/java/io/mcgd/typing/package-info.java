/** Infers the type of each field from its name and its values, and merges the schemas of several learners. */
@NullMarked
package io.mcgd.typing;

import org.jspecify.annotations.NullMarked;

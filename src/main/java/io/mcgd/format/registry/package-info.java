/** A client of a Confluent-compatible schema registry, for any schema type. */
@NullMarked
package io.mcgd.format.registry;

import org.jspecify.annotations.NullMarked;

/** Scores the records of a topic into another topic. */
@NullMarked
package io.mcgd.kafka.predict;

import org.jspecify.annotations.NullMarked;

/** Exactly-once, crash-tolerant training and scoring on Kafka topics, and writing records to a topic. */
@NullMarked
package io.mcgd.kafka;

import org.jspecify.annotations.NullMarked;

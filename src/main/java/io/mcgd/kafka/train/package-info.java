/** Exactly-once training on a topic: restore, fencing, and the transactional commit of state, model and offsets. */
@NullMarked
package io.mcgd.kafka.train;

import org.jspecify.annotations.NullMarked;

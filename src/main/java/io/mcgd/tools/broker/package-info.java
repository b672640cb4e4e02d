/** An in-process single-node Kafka broker, for development, the demo and tests. */
@NullMarked
package io.mcgd.tools.broker;

import org.jspecify.annotations.NullMarked;

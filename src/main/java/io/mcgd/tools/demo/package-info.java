/** The {@code demo} command's system: a broker, a simulated producer, the trainer and a consumer in one process. */
@NullMarked
package io.mcgd.tools.demo;

import org.jspecify.annotations.NullMarked;

/** Merges the models of several learners. It does not depend on Kafka. */
@NullMarked
package io.mcgd.merge;

import org.jspecify.annotations.NullMarked;

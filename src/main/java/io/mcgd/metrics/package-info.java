/** Exposes job status as Prometheus metrics. The only package that uses Micrometer. */
@NullMarked
package io.mcgd.metrics;

import org.jspecify.annotations.NullMarked;

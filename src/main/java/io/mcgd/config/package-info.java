/** The option table of {@code train}, and the typed, validated configuration of a job. */
@NullMarked
package io.mcgd.config;

import org.jspecify.annotations.NullMarked;

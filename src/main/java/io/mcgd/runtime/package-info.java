/** The threads that decode, and the status of a running job. */
@NullMarked
package io.mcgd.runtime;

import org.jspecify.annotations.NullMarked;

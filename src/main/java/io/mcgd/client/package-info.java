/** Client library with which downstream programs load and follow a job's models. */
@NullMarked
package io.mcgd.client;

import org.jspecify.annotations.NullMarked;

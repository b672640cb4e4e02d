/** Commands that convert options to configuration and assemble the components. */
@NullMarked
package io.mcgd.cli;

import org.jspecify.annotations.NullMarked;

/** The HTTP server and its endpoints. The only package that uses Jetty. */
@NullMarked
package io.mcgd.http;

import org.jspecify.annotations.NullMarked;

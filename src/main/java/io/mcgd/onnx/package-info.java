/** Export of a snapshot as an ONNX graph. */
@NullMarked
package io.mcgd.onnx;

import org.jspecify.annotations.NullMarked;

package io.mcgd.snapshot;

import static io.mcgd.base.InputException.require;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Base64;

/**
 * Encodes arrays as Base64 of little-endian IEEE 754 doubles, which is exact, half the size of decimal text and much
 * faster.
 */
final class DoubleArrayCodec {
    private DoubleArrayCodec() {}

    static String encode(double[] values) {
        ByteBuffer bytes = ByteBuffer.allocate(Math.multiplyExact(values.length, Double.BYTES));
        bytes.order(ByteOrder.LITTLE_ENDIAN).asDoubleBuffer().put(values);
        return Base64.getEncoder().encodeToString(bytes.array());
    }

    static double[] decode(String text) {
        byte[] bytes = Base64.getDecoder().decode(text);
        require(
                bytes.length % Double.BYTES == 0,
                "a number array in the snapshot has %d bytes; expected a multiple of 8.",
                bytes.length);
        double[] values = new double[bytes.length / Double.BYTES];
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asDoubleBuffer().get(values);
        require(
                Arrays.stream(values).allMatch(Double::isFinite),
                "a number array in the snapshot contains NaN or infinity.");
        return values;
    }
}

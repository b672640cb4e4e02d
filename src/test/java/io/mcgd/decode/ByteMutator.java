package io.mcgd.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;

/** Corrupts bytes by random truncation, deletion, insertion and substitution, simulating bugs and failed transfers. */
public final class ByteMutator {
    private static final byte[] SYNTAX_CHARACTERS = "{}[]\",:;|'\\/ \t\n\r.-+eE019#=\0".getBytes(UTF_8);

    private ByteMutator() {}

    public static byte[] mutate(byte[] original, Random random) {
        byte[] bytes = original;
        for (int remainingEdits = 1 + random.nextInt(3); remainingEdits > 0 && bytes.length > 0; remainingEdits--) {
            int offset = random.nextInt(bytes.length);
            byte[] inserted = {
                random.nextInt(3) == 0
                        ? (byte) random.nextInt()
                        : SYNTAX_CHARACTERS[random.nextInt(SYNTAX_CHARACTERS.length)]
            };
            bytes = switch (random.nextInt(7)) {
                case 0 -> Arrays.copyOf(bytes, offset);
                case 1, 2 -> splice(bytes, offset, 1, new byte[0]);
                case 3, 4 -> splice(bytes, offset, 0, inserted);
                default -> splice(bytes, offset, 1, inserted);
            };
        }
        return bytes;
    }

    private static byte[] splice(byte[] bytes, int offset, int removedCount, byte[] added) {
        return ByteBuffer.allocate(bytes.length - removedCount + added.length)
                .put(bytes, 0, offset)
                .put(added)
                .put(bytes, offset + removedCount, bytes.length - offset - removedCount)
                .array();
    }
}

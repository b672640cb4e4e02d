package io.mcgd.features;

/**
 * The quantities that determine the memory use of a feature space.
 *
 * @param hashedCount the number of shared indices; 0 until the index has overflowed
 * @param excessNameBytes the sum of {@link #countExcessBytes} over all names
 */
public record FeatureSpaceSize(int maxNames, int nameCount, int hashedCount, long excessNameBytes) {
    /** The name length that the fixed cost of a named feature covers. */
    public static final int SHORT_NAME_BYTES = 64;

    /** Returns an upper bound on the bytes of {@code name} in a JSON string, less {@link #SHORT_NAME_BYTES}; at least 0. */
    public static long countExcessBytes(String name) {
        long byteCount = 0;
        for (int i = 0; i < name.length(); i++) {
            char character = name.charAt(i);
            byteCount += character < ' ' ? 6 : character >= 0x80 ? 3 : character == '"' || character == '\\' ? 2 : 1;
        }
        return Math.max(0, byteCount - SHORT_NAME_BYTES);
    }

    /** Returns the number of indices, which is the number of weight rows. */
    public int getFeatureCount() {
        return hashedCount > 0 ? maxNames + hashedCount : nameCount;
    }

    public FeatureSpaceSize withName(String name) {
        return new FeatureSpaceSize(maxNames, nameCount + 1, hashedCount, excessNameBytes + countExcessBytes(name));
    }

    public FeatureSpaceSize withHashing() {
        return new FeatureSpaceSize(maxNames, nameCount, 2 * maxNames, excessNameBytes);
    }
}

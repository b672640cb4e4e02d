package io.mcgd.data;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * A feature name or name prefix, with the 64-bit FNV-1a hash of its UTF-8 bytes. A numeric feature is named after its
 * field; a categorical feature is named {@code field=value}.
 */
public record HashedName(String text, long hash) {
    public static final HashedName EMPTY = new HashedName("", 0xcbf29ce484222325L);

    private static final long FNV_PRIME = 0x100000001b3L;

    public static HashedName of(String text) {
        return EMPTY.concat(text);
    }

    public HashedName concat(String suffix) {
        byte[] bytes = suffix.getBytes(UTF_8);
        return new HashedName(text + suffix, extendHash(hash, bytes, 0, bytes.length));
    }

    /** Returns the hash of the name that has {@code hash}, extended by {@code bytes[from, to)}. */
    public static long extendHash(long hash, byte[] bytes, int from, int to) {
        for (int i = from; i < to; i++) {
            hash = extendHash(hash, bytes[i]);
        }
        return hash;
    }

    static long extendHash(long hash, byte nextByte) {
        return (hash ^ (nextByte & 0xff)) * FNV_PRIME;
    }
}

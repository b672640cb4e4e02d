package io.mcgd.state;

import java.nio.ByteBuffer;
import java.util.Locale;

/**
 * Maps checkpoint format 1 onto sections. Format 1 holds the fields of version 1 of each section, in the same order but
 * without section headers; this class lists every other difference. State that is loaded from it is saved in the current
 * format.
 */
final class Format1Migration {
    private Format1Migration() {}

    /**
     * Moves {@code buffer} to the first field of the section {@code id}.
     *
     * @return false if format 1 lacks the section, whose fields then keep their initial values
     */
    static boolean enterSection(String id, ByteBuffer buffer) {
        int headerFieldCount = switch (id) {
            // A trainer was a byte array: its length, then its own format number.
            case "trainer" -> 2;
            // The length of this one, zero if absent, has been read as the flag that now precedes the section.
            case "correction-trainer" -> 1;
            default -> 0;
        };
        buffer.position(buffer.position() + headerFieldCount * Long.BYTES);
        return !id.equals("defaulted-options");
    }

    /** Format 1 stored the name of an enum constant, which was its wire name in upper case. */
    static String toWireName(String storedName) {
        return storedName.toLowerCase(Locale.ROOT);
    }

    /** In format 1, the length of an array of doubles follows the capacity that it had in memory. */
    static void skipArrayCapacity(ByteBuffer buffer) {
        buffer.getLong();
    }
}

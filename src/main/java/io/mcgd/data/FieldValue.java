package io.mcgd.data;

import static java.nio.charset.StandardCharsets.UTF_8;

/** One value of a field that is not missing, as trimmed UTF-8 text in {@code bytes[from, to)}. Instances are reused. */
public final class FieldValue {
    /** How the record's format marks the value. */
    public enum Syntax {
        /** A JSON or Avro string. */
        STRING,
        /** A JSON or Avro number. */
        NUMBER,
        /** Text in a format that does not distinguish the two, such as a CSV cell. */
        UNMARKED
    }

    public byte[] bytes = new byte[0];
    public int from;
    public int to;
    public Syntax syntax = Syntax.UNMARKED;
    public boolean isListElement;
    /** Whether no earlier value of this sample had the same field or list. */
    public boolean isFirstInSample;
    /** Whether the file writes its numbers with a decimal comma. */
    public boolean hasDecimalComma;

    public String getText() {
        return new String(bytes, from, to - from, UTF_8);
    }

    public long computeHash() {
        return HashedName.extendHash(HashedName.EMPTY.hash(), bytes, from, to);
    }
}

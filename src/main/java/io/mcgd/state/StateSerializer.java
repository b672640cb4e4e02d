package io.mcgd.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.base.WireNamed;
import java.util.ArrayList;
import java.util.List;

/**
 * Symmetric binary serializer. A class lists its fields once, as {@code field = serializer.readOrWrite(field)}. When
 * saving, the call writes its argument and returns it; when loading, it ignores the argument and returns the stored
 * value.
 *
 * <p>Values are little-endian. Every scalar takes 8 bytes, and an array starts with its length. Fields are positional
 * within a section, which has a header of its id, version and length in bytes. Sections nest without copying.
 */
public abstract sealed class StateSerializer permits StateReader, StateWriter {
    StateSerializer() {}

    /** Saves the fields of {@code root}. The root has no header, so only its sections can have versions. */
    public static StoredState save(Checkpointed root) {
        StateWriter writer = new StateWriter();
        root.serialize(writer);
        return writer.finish();
    }

    /**
     * Restores the fields of {@code root}.
     *
     * @throws InputException if {@code state} does not match the fields that {@code root} lists
     */
    public static void load(StoredState state, Checkpointed root) {
        new StateReader(state).read(root, true);
    }

    /** Like {@link #load}, for a {@code root} that lists only the first fields of each section that it enters. */
    public static void loadPrefix(StoredState state, Checkpointed root) {
        new StateReader(state).read(root, false);
    }

    public abstract boolean isLoading();

    /** Returns the version of the innermost section: the stored version when loading, else the current one. */
    public abstract int getSectionVersion();

    /** Saves or loads {@code part} as the section {@code id}. The id is stored, so it never changes. */
    public abstract void readOrWriteSection(String id, Checkpointed part);

    public abstract long readOrWrite(long value);

    public abstract byte[] readOrWrite(byte[] values);

    public abstract int[] readOrWrite(int[] values);

    /** Stores the first {@code length} values. Loading returns an array of exactly the stored values. */
    public abstract double[] readOrWrite(double[] values, int length);

    /** Stores the length of a sequence whose elements take at least {@code elementBytes} each. */
    abstract int readOrWriteLength(int length, int elementBytes);

    /** Stores {@code value} by its wire name, and restores the one of {@code values} that has that name. */
    public abstract <T extends WireNamed> T readOrWrite(T value, List<T> values);

    public final int readOrWrite(int value) {
        return (int) readOrWrite((long) value);
    }

    public final boolean readOrWrite(boolean value) {
        return readOrWrite(value ? 1L : 0L) != 0;
    }

    public final double readOrWrite(double value) {
        return Double.longBitsToDouble(readOrWrite(Double.doubleToRawLongBits(value)));
    }

    public final String readOrWrite(String value) {
        byte[] bytes = readOrWrite(value.getBytes(UTF_8));
        return isLoading() ? new String(bytes, UTF_8) : value;
    }

    public final double[] readOrWrite(double[] values) {
        return readOrWrite(values, values.length);
    }

    public final long[] readOrWrite(long[] values) {
        int length = readOrWriteLength(values.length, Long.BYTES);
        long[] result = isLoading() ? new long[length] : values;
        for (int i = 0; i < length; i++) {
            result[i] = readOrWrite(result[i]);
        }
        return result;
    }

    public final List<String> readOrWrite(List<String> values) {
        int size = readOrWriteLength(values.size(), Long.BYTES);
        List<String> result = new ArrayList<>(size);
        for (int i = 0; i < size; i++) {
            result.add(readOrWrite(isLoading() ? "" : values.get(i)));
        }
        return result;
    }
}

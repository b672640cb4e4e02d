package io.mcgd.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.state.StateSerializer;
import java.util.Arrays;

/** A reusable list of named feature values. Name strings are built only on request, since the hash usually suffices. */
public final class FeatureList extends CacheLinePadded {
    /** Small, because every pending sample of every key has its own lists. */
    private static final int INITIAL_CAPACITY = 2;

    private int size;
    private long[] hashes = new long[INITIAL_CAPACITY];
    private double[] values = new double[INITIAL_CAPACITY];
    private HashedName[] prefixes = new HashedName[INITIAL_CAPACITY];
    private int[] suffixEnds = new int[INITIAL_CAPACITY];
    private byte[] suffixes = new byte[INITIAL_CAPACITY];
    private int suffixByteCount;

    /** While positive, later entries repeat the names of the first {@code namePeriod} entries and store only values. */
    private int namePeriod;

    private int periodOffset;

    /**
     * Declares that the current sequence of names is likely to repeat. Not storing the repeated names saves two thirds
     * of the memory traffic.
     */
    void expectRepeatedNames() {
        materializeNames();
        namePeriod = suffixByteCount == 0 ? size : 0;
        periodOffset = 0;
    }

    private void materializeNames() {
        for (int entry = namePeriod; namePeriod > 0 && entry < size; entry++) {
            hashes[entry] = hashes[entry - namePeriod];
            prefixes[entry] = prefixes[entry - namePeriod];
            suffixEnds[entry] = 0;
        }
        namePeriod = 0;
    }

    @SuppressWarnings("ReferenceEquality")
    public void add(HashedName name, double value) {
        if (namePeriod > 0 && prefixes[periodOffset] == name && size < values.length) {
            values[size++] = value;
            periodOffset = periodOffset + 1 < namePeriod ? periodOffset + 1 : 0;
        } else {
            add(name, name.hash(), value);
        }
    }

    /** Appends an entry whose name is {@code prefix} followed by the UTF-8 bytes {@code suffix[from, to)}. */
    public void add(HashedName prefix, byte[] suffix, int from, int to, double value) {
        int offset = reserveSuffix(to - from) - from;
        byte[] destination = suffixes;
        long hash = prefix.hash();
        // One loop copies and hashes, because each branch on the length of a short suffix is often mispredicted.
        for (int i = from; i < to; i++) {
            destination[offset + i] = suffix[i];
            hash = HashedName.extendHash(hash, suffix[i]);
        }
        add(prefix, hash, value);
    }

    /** Extends {@code suffixes} by {@code length} bytes, and returns the offset of the first. */
    private int reserveSuffix(int length) {
        int start = suffixByteCount;
        suffixByteCount += length;
        if (suffixByteCount > suffixes.length) {
            suffixes = Arrays.copyOf(suffixes, 2 * suffixByteCount);
        }
        return start;
    }

    /**
     * Appends the first {@code count} of {@code newValues}, with the names in {@code names} starting at {@code
     * firstIndex}. No name in {@code names} may have a suffix.
     */
    public void addAll(FeatureList names, int firstIndex, double[] newValues, int count) {
        while (size + count > hashes.length) {
            grow();
        }
        if (namePeriod > 0
                && periodOffset + count <= namePeriod
                && matchesHashes(periodOffset, names.hashes, firstIndex, count)) {
            periodOffset = (periodOffset + count) % namePeriod;
        } else {
            materializeNames();
            System.arraycopy(names.hashes, firstIndex, hashes, size, count);
            System.arraycopy(names.prefixes, firstIndex, prefixes, size, count);
            Arrays.fill(suffixEnds, size, size + count, suffixByteCount);
        }
        System.arraycopy(newValues, 0, values, size, count);
        size += count;
    }

    public void addAll(FeatureList other, int from, int to) {
        other.materializeNames();
        for (int i = from; i < to; i++) {
            if (other.suffixByteCount > 0) {
                int start = other.getSuffixStart(i);
                int length = other.suffixEnds[i] - start;
                int offset = reserveSuffix(length);
                System.arraycopy(other.suffixes, start, suffixes, offset, length);
            }
            add(other.prefixes[i], other.hashes[i], other.values[i]);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void add(HashedName prefix, long hash, double value) {
        materializeNames();
        if (size == hashes.length) {
            grow();
        }
        hashes[size] = hash;
        values[size] = value;
        // A reused list usually has the same name at this index already, and a reference store is expensive.
        if (prefixes[size] != prefix) {
            prefixes[size] = prefix;
        }
        suffixEnds[size++] = suffixByteCount;
    }

    private void grow() {
        int capacity = 2 * hashes.length;
        hashes = Arrays.copyOf(hashes, capacity);
        values = Arrays.copyOf(values, capacity);
        prefixes = Arrays.copyOf(prefixes, capacity);
        suffixEnds = Arrays.copyOf(suffixEnds, capacity);
    }

    /** Retains only the first {@code newSize} entries. */
    public void truncate(int newSize) {
        size = newSize;
        namePeriod = newSize < namePeriod ? 0 : namePeriod;
        periodOffset = namePeriod > 0 ? newSize % namePeriod : 0;
        suffixByteCount = namePeriod > 0 ? 0 : getSuffixStart(newSize);
    }

    /** Reads one value from each cache line. */
    double prefetch() {
        double sum = 0;
        for (int entry = 0; entry < size; entry += 8) {
            sum += values[entry];
        }
        return sum;
    }

    int getSuffixByteCount() {
        return suffixByteCount;
    }

    public int size() {
        return size;
    }

    /**
     * Returns whether the name hashes in {@code [from, to)} equal the first {@code count} of {@code expected}, in
     * order.
     */
    public boolean hasHashes(int from, int to, long[] expected, int count) {
        if (namePeriod > 0 && from % namePeriod + count > namePeriod) {
            materializeNames();
        }
        return to - from == count && matchesHashes(namePeriod > 0 ? from % namePeriod : from, expected, 0, count);
    }

    private boolean matchesHashes(int from, long[] expected, int firstIndex, int count) {
        return Arrays.equals(hashes, from, from + count, expected, firstIndex, firstIndex + count);
    }

    /** Returns the backing array, which is valid until the next entry is added. */
    public long[] getHashes() {
        materializeNames();
        return hashes;
    }

    /** Returns the backing array, which is valid until the next entry is added. */
    public double[] getValues() {
        return values;
    }

    /** Returns the hash of the entry's name without its suffix: that of {@code field} or {@code field=}. */
    public long getPrefixHash(int entry) {
        materializeNames();
        return prefixes[entry].hash();
    }

    public String getName(int entry) {
        materializeNames();
        int start = getSuffixStart(entry);
        String prefix = prefixes[entry].text();
        int length = suffixEnds[entry] - start;
        return length == 0 ? prefix : prefix + new String(suffixes, start, length, UTF_8);
    }

    /** Hashes values in single precision, since actors often write the same number as both a float and a double. */
    long computeFingerprint(int from, int to) {
        materializeNames();
        long sum = 0;
        for (int entry = from; entry < to; entry++) {
            long mixed = (hashes[entry] + Float.hashCode((float) values[entry] + 0f)) * 0x9e3779b97f4a7c15L;
            sum += mixed * (mixed >>> 32 | 1);
        }
        return sum;
    }

    void serialize(StateSerializer serializer) {
        for (int entry = 0, count = serializer.readOrWrite(size); entry < count; entry++) {
            String name = serializer.readOrWrite(serializer.isLoading() ? "" : getName(entry));
            double value = serializer.readOrWrite(serializer.isLoading() ? 0 : values[entry]);
            if (serializer.isLoading()) {
                add(HashedName.of(name), value);
            }
        }
    }

    private int getSuffixStart(int entry) {
        return entry == 0 ? 0 : suffixEnds[entry - 1];
    }
}

package io.mcgd.features;

import io.mcgd.data.HashedName;
import io.mcgd.state.StateSerializer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Assigns each feature an index, in order of first appearance. After {@code maxNames} names, further features are
 * hashed into {@code 2 * maxNames} shared indices, so memory is bounded for any number of features. Hashing may also
 * start earlier, which leaves the indices between the names and the shared ones unused.
 */
public final class FeatureIndex {
    public static final int ABSENT = -1;

    /** Starts the name that a snapshot gives to an unused index. No feature gets such a name. */
    public static final String PLACEHOLDER_PREFIX = "?unused ";

    private final int maxNames;
    private final List<String> names = new ArrayList<>();
    private final List<String> namesView = Collections.unmodifiableList(names);
    private boolean overflowed;
    private long excessNameBytes;

    /** Open-addressing table of pairs: the name's hash, then its feature index plus 1. */
    private long[] hashTable = new long[64];

    @SuppressWarnings("UnusedVariable") // Prevents dead-code elimination of the prefetch reads.
    private long prefetchSink;

    FeatureIndex(int maxNames) {
        this.maxNames = maxNames;
    }

    public List<String> getNames() {
        return namesView;
    }

    public boolean hasOverflowed() {
        return overflowed;
    }

    public int getFeatureCount() {
        return overflowed ? 3 * maxNames : names.size();
    }

    public FeatureSpaceSize getSize() {
        return new FeatureSpaceSize(maxNames, names.size(), overflowed ? 2 * maxNames : 0, excessNameBytes);
    }

    public boolean isNamed(int featureIndex) {
        return featureIndex >= 0 && featureIndex < names.size();
    }

    public boolean isFull() {
        return names.size() == maxNames;
    }

    public int indexOf(String name) {
        return indexOf(HashedName.of(name).hash());
    }

    /** Returns the index of the feature whose name has this hash, or {@link #ABSENT}. */
    public int indexOf(long hash) {
        int featureIndex = (int) hashTable[findPosition(hash) + 1] - 1;
        if (!overflowed) {
            return featureIndex;
        }
        // Branch-free, because named and hashed features arrive in an unpredictable order.
        return featureIndex + (featureIndex >> 31 & (1 + maxNames + foldHash(hash) % (2 * maxNames)));
    }

    /** Reads the table entries of hashes that are about to be looked up, so that their cache misses overlap. */
    void prefetch(long[] hashes, int from, int to) {
        long sum = 0;
        for (int i = from; i < to; i++) {
            sum += hashTable[getInitialPosition(hashes[i])];
        }
        prefetchSink = sum;
    }

    private int getInitialPosition(long hash) {
        return foldHash(hash) << 1 & (hashTable.length - 1);
    }

    private static int foldHash(long hash) {
        return (int) (hash ^ hash >>> 32) & Integer.MAX_VALUE;
    }

    private int findPosition(long hash) {
        int mask = hashTable.length - 1;
        int position = getInitialPosition(hash);
        while (hashTable[position] != hash && hashTable[position + 1] != 0) {
            position = (position + 2) & mask;
        }
        return position;
    }

    /** Returns the index of {@code name}, and gives it one of its own if it has none and one is unused. */
    public int add(String name) {
        long hash = HashedName.of(name).hash();
        if (!isNamed(indexOf(hash))) {
            if (isFull()) {
                overflowed = true;
            } else {
                names.add(name);
                excessNameBytes += FeatureSpaceSize.countExcessBytes(name);
                put(hash, names.size());
            }
        }
        return indexOf(hash);
    }

    public void enableOverflow() {
        overflowed = true;
    }

    private void put(long hash, long entry) {
        if (4 * names.size() > hashTable.length) {
            long[] oldTable = hashTable;
            hashTable = new long[2 * oldTable.length];
            for (int position = 0; position < oldTable.length; position += 2) {
                if (oldTable[position + 1] != 0) {
                    put(oldTable[position], oldTable[position + 1]);
                }
            }
        }
        int position = findPosition(hash);
        hashTable[position] = hash;
        hashTable[position + 1] = entry;
    }

    void copyFrom(FeatureIndex other) {
        names.clear();
        names.addAll(other.names);
        hashTable = other.hashTable.clone();
        overflowed = other.overflowed;
        excessNameBytes = other.excessNameBytes;
    }

    void serialize(StateSerializer serializer) {
        List<String> stored = serializer.readOrWrite(names);
        if (serializer.isLoading()) {
            stored.forEach(this::add);
        }
        overflowed = serializer.readOrWrite(overflowed);
    }
}

package io.mcgd.features;

import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the fields that have exactly one category in each sample, and counts the samples of their categories. */
public final class CategoryFrequencies implements Checkpointed {
    private static final int FIELD_BITS = 12;
    private static final int FIELD_MASK = (1 << FIELD_BITS) - 1;

    /** The id of the empty field name, which stands for every field that is not tracked. */
    private static final int UNTRACKED_FIELD = 0;

    /** Above this fraction of samples without the field, training has learned the effect of its absence. */
    public static final double MAX_ABSENT_FRACTION = 0.001;

    /** Above this fraction of samples with a rare category, training has learned the effect of an unknown one. */
    private static final double MAX_PRIVATE_FRACTION = 0.1;

    /** The samples to count before they represent a model that was trained on earlier, uncounted ones. */
    private static final int MIN_SAMPLES_AFTER_PRIOR = 1000;

    /** Far enough below 0 that a field's sample count never recovers. */
    private static final long MULTI_VALUED = Long.MIN_VALUE / 2;

    /** After this many samples, only one in {@code SAMPLING_STRIDE} is counted; a prime, to avoid aliasing. */
    private static final int FULLY_COUNTED_SAMPLES = 1 << 16;

    private static final int SAMPLING_STRIDE = 13;

    private final FeatureIndex featureIndex;
    private final Map<String, Integer> fieldIds = new HashMap<>(Map.of("", UNTRACKED_FIELD));
    private List<String> fieldNames = new ArrayList<>(List.of(""));

    // By field id.
    private long[] fieldSampleCounts = new long[1];
    private long[] lastSampleNumbers = new long[1];

    /** By feature index: the category's count, above {@code FIELD_BITS} bits for the id of its field. */
    private long[] entries = new long[0];

    private long sampleCount;
    private int remainingSkipCount;
    private boolean hasPrior;
    private boolean isEnabled;

    CategoryFrequencies(FeatureIndex featureIndex) {
        this.featureIndex = featureIndex;
    }

    /** Returns the field of a category, or both fields of a cross; empty if {@code name} is no such category. */
    public static String getFieldName(String name) {
        int separatorIndex = name.indexOf('=');
        if (separatorIndex < 0
                || name.endsWith(FeatureSpace.PRESENT_SUFFIX)
                || name.endsWith(FeatureSpace.MISSING_SUFFIX)) {
            return "";
        }
        int crossIndex = name.indexOf('*', separatorIndex);
        int secondSeparatorIndex = crossIndex < 0 ? -1 : name.indexOf('=', crossIndex);
        String field = name.substring(0, separatorIndex);
        return secondSeparatorIndex < 0 ? field : field + name.substring(crossIndex, secondSeparatorIndex);
    }

    public void enable() {
        isEnabled = true;
    }

    /** Declares that the model was trained on samples that were not counted. */
    public void markPrior() {
        hasPrior = true;
    }

    /** Counts a sample whose categories are the first {@code count} of {@code indices}. */
    void recordSample(int[] indices, int count) {
        if (!isEnabled || remainingSkipCount-- > 0) {
            return;
        }
        sampleCount++;
        remainingSkipCount = sampleCount < FULLY_COUNTED_SAMPLES ? 0 : SAMPLING_STRIDE - 1;
        for (int k = 0; k < count; k++) {
            int index = indices[k];
            if (featureIndex.isNamed(index)) {
                if (index >= entries.length || entries[index] == 0) {
                    addCategory(index);
                }
                entries[index] += 1 << FIELD_BITS;
                int field = (int) entries[index] & FIELD_MASK;
                fieldSampleCounts[field] =
                        lastSampleNumbers[field] == sampleCount ? MULTI_VALUED : fieldSampleCounts[field] + 1;
                lastSampleNumbers[field] = sampleCount;
            }
        }
    }

    private void addCategory(int index) {
        if (index >= entries.length) {
            entries = Arrays.copyOf(entries, index + index / 2 + 1);
        }
        String field = getFieldName(featureIndex.getNames().get(index));
        if (fieldNames.size() <= FIELD_MASK && fieldIds.putIfAbsent(field, fieldNames.size()) == null) {
            fieldNames.add(field);
            fieldSampleCounts = Arrays.copyOf(fieldSampleCounts, fieldNames.size());
            lastSampleNumbers = Arrays.copyOf(lastSampleNumbers, fieldNames.size());
        }
        entries[index] = fieldIds.getOrDefault(field, UNTRACKED_FIELD);
    }

    /**
     * Returns, by feature index, the relative frequency of each category among the public categories of its field. It is
     * 0 in a field that does not always have exactly one category, and beyond the end of the array.
     */
    public double[] computeFrequencies(BitSet privateIndices) {
        long[] publicCounts = new long[fieldNames.size()];
        for (int index = 0; index < entries.length; index++) {
            publicCounts[(int) entries[index] & FIELD_MASK] +=
                    privateIndices.get(index) ? 0 : entries[index] >>> FIELD_BITS;
        }
        double[] frequencies = new double[entries.length];
        for (int index = 0; index < entries.length; index++) {
            int field = (int) entries[index] & FIELD_MASK;
            if (!privateIndices.get(index) && isSingleValued(field, publicCounts[field])) {
                frequencies[index] = (double) (entries[index] >>> FIELD_BITS) / (double) publicCounts[field];
            }
        }
        return frequencies;
    }

    private boolean isSingleValued(int field, long publicCount) {
        // A hashed category is not counted, and must not be mistaken for an absent one.
        double maxAbsentFraction = featureIndex.hasOverflowed() ? 0 : MAX_ABSENT_FRACTION;
        return field != UNTRACKED_FIELD
                && (!hasPrior || sampleCount >= MIN_SAMPLES_AFTER_PRIOR)
                && (double) fieldSampleCounts[field] >= (1 - maxAbsentFraction) * (double) sampleCount
                && (double) publicCount >= (1 - MAX_PRIVATE_FRACTION) * (double) sampleCount;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        fieldNames = serializer.readOrWrite(fieldNames);
        fieldSampleCounts = serializer.readOrWrite(fieldSampleCounts);
        entries = serializer.readOrWrite(entries);
        sampleCount = serializer.readOrWrite(sampleCount);
        hasPrior = serializer.readOrWrite(hasPrior);
        remainingSkipCount = serializer.readOrWrite(remainingSkipCount);
        if (serializer.isLoading()) {
            fieldNames.forEach(field -> fieldIds.putIfAbsent(field, fieldIds.size()));
            lastSampleNumbers = new long[fieldNames.size()];
        }
    }
}

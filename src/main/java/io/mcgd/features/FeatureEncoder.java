package io.mcgd.features;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.data.FeatureList;
import io.mcgd.data.HashedName;
import io.mcgd.data.Sample;
import io.mcgd.math.Kernels;
import io.mcgd.math.SparseVector;
import java.util.Arrays;

/** Encodes samples as vectors, identically for training and scoring. Not thread-safe. */
public final class FeatureEncoder {
    private static final byte[] MISSING = FeatureSpace.MISSING_SUFFIX.getBytes(UTF_8);
    private static final byte[] PRESENT = FeatureSpace.PRESENT_SUFFIX.getBytes(UTF_8);

    private final FeatureSpace space;
    private final FeatureIndex featureIndex;
    private final FeatureConfig config;

    /** Indicators and hashed numeric features, which are appended after the numeric features that need scaling. */
    private final SparseVector unscaledEntries = new SparseVector();

    private final SparseVector scaled = new SparseVector();
    private final FeatureAdmission admission;
    private final OccurrenceCounter occurrenceCounter;
    private boolean isTraining;
    private boolean addsFeatures;

    /** By feature index, the entry of {@link #raw} that last held it. Valid only if that entry still has the index. */
    private int[] entryByIndex = new int[0];

    private int[] categoryIndices = new int[0];

    /** The last sample before scaling. With standardization, a missing dense numeric feature is NaN. */
    final SparseVector raw = new SparseVector();

    /** The entries of {@link #raw} in [1, numericEnd) are named numeric features. */
    int numericEnd;

    /** The bare tokens that the last sample has made numeric, with the value that they had until then. */
    final SparseVector convertedTokens = new SparseVector();

    boolean anyMissing;

    /** Whether a standardized value of the last row exceeded {@link FeatureSpace#DEFAULT_CLIP_LIMIT} in magnitude. */
    boolean anyOutlier;

    public FeatureEncoder(FeatureSpace space) {
        this.space = space;
        this.featureIndex = space.getFeatureIndex();
        this.config = space.getConfig();
        admission = space.getAdmission();
        occurrenceCounter = space.getOccurrenceCounter();
    }

    /** Returns a vector that is valid until the next call. Features that are not in the feature space are omitted. */
    public SparseVector encode(Sample sample) {
        encodeRaw(sample, false);
        return scale();
    }

    /** Fills {@link #raw}. A training sample is counted, and adds the features that {@link FeatureAdmission} allows. */
    void encodeRaw(Sample sample, boolean isTrainingSample) {
        isTraining = isTrainingSample;
        FeatureList numbers = sample.numbers;
        int denseCount = space.getDenseCount();
        boolean hasDenseNames = numbers.hasHashes(sample.numbersFrom, sample.numbersTo, space.denseHashes, denseCount);
        addsFeatures = isTraining && admission.admitSample(sample, hasDenseNames ? -1 : denseCount);
        if (addsFeatures && featureIndex.getFeatureCount() == 1 && !config.sparse()) {
            denseCount = selectDenseFeatures(sample);
        }
        raw.reset(1 + denseCount);
        raw.values[0] = config.intercept() ? 1 : 0;
        unscaledEntries.reset(0);
        convertedTokens.reset(0);
        anyMissing = false;
        anyOutlier = false;
        int categoryCount;
        if (hasDenseNames) {
            System.arraycopy(numbers.getValues(), sample.numbersFrom, raw.values, 1, denseCount);
            if (isTraining) {
                occurrenceCounter.recordLeadingOccurrences(denseCount);
            }
            categoryCount = resolveCategories(sample);
        } else if (config.implicitValues()) {
            // Categories come first, so that a name that is both bare and valued in its first sample is seen as such.
            categoryCount = resolveCategories(sample);
            encodeRawValues(numbers, sample.numbersFrom, sample.numbersTo);
        } else {
            encodeRawNumbers(numbers, sample.numbersFrom, sample.numbersTo);
            categoryCount = resolveCategories(sample);
        }
        if (config.implicitValues() && space.hasNumericFeatures()) {
            categoryCount = addImplicitValues(categoryCount);
        }
        numericEnd = raw.size;
        for (int k = 0; k < unscaledEntries.size; k++) {
            raw.add(unscaledEntries.indices[k], unscaledEntries.values[k]);
        }
        raw.addOnes(categoryIndices, categoryCount);
        if (addsFeatures) {
            space.getCategoryCounter().recordSample(categoryIndices, categoryCount);
        }
    }

    /** Fills {@code categoryIndices}, and returns their number. */
    private int resolveCategories(Sample sample) {
        if (categoryIndices.length < sample.categoriesTo - sample.categoriesFrom) {
            categoryIndices = new int[2 * (sample.categoriesTo - sample.categoriesFrom)];
        }
        featureIndex.prefetch(sample.categories.getHashes(), sample.categoriesFrom, sample.categoriesTo);
        int denseCount = space.getDenseCount();
        int count = 0;
        for (int entry = sample.categoriesFrom; entry < sample.categoriesTo; entry++) {
            int index = resolveIndex(sample.categories, entry);
            if (index > denseCount) {
                categoryIndices[count++] = index;
            }
        }
        // In a loop of its own, so that its mispredicted branches do not stall the lookups.
        for (int k = 0; k < count; k++) {
            recordOccurrence(categoryIndices[k]);
        }
        return count;
    }

    /** Makes the numeric features of {@code sample} dense, as far as they can be named, and returns their number. */
    private int selectDenseFeatures(Sample sample) {
        for (int entry = sample.numbersFrom; entry < sample.numbersTo; entry++) {
            String name = sample.numbers.getName(entry);
            if (admission.canAddName(name)) {
                markNumeric(featureIndex.add(name));
            }
        }
        space.setDenseCount(featureIndex.getFeatureCount() - 1);
        return space.getDenseCount();
    }

    private void markNumeric(int index) {
        if (index > 0 && !space.isNumeric(index)) {
            space.setScaling(index, 0, config.standardized() ? 0 : 1);
        }
    }

    private void encodeRawNumbers(FeatureList numbers, int from, int to) {
        int denseCount = space.getDenseCount();
        Arrays.fill(raw.values, 1, 1 + denseCount, config.standardized() ? Double.NaN : 0);
        featureIndex.prefetch(numbers.getHashes(), from, to);
        for (int entry = from, previousIndex = 0; entry < to; entry++) {
            long hash = numbers.getHashes()[entry];
            double value = numbers.getValues()[entry];
            int index = previousIndex < denseCount && space.denseHashes[previousIndex] == hash
                    ? previousIndex + 1
                    : resolveIndex(numbers, entry);
            if (index <= 0) {
                continue;
            }
            recordOccurrence(index);
            if (space.isDense(index)) {
                raw.values[index] = value;
                previousIndex = index;
            } else if (!featureIndex.isNamed(index)) {
                // A hashed index has no scaling parameters, so a signed logarithm limits the magnitude.
                unscaledEntries.add(index, config.standardized() ? computeSignedLog(value) : value);
            } else if (addsFeatures || space.isNumeric(index)) {
                // Rescaling moves weight to the indicator, so a value is not trained on without it.
                if (addIndicator(index, hash, PRESENT) || !isTraining) {
                    markNumeric(index);
                    raw.add(index, value);
                }
            }
        }
        for (int index = 1; index <= denseCount; index++) {
            if (Double.isNaN(raw.values[index])) {
                anyMissing = true;
                addIndicator(index, space.denseHashes[index - 1], MISSING);
            }
        }
    }

    private static double computeSignedLog(double value) {
        return Math.copySign(Math.log1p(Math.abs(value)), value);
    }

    /** Encodes the name:value pairs of a line with {@link FeatureConfig#implicitValues}. */
    private void encodeRawValues(FeatureList numbers, int from, int to) {
        featureIndex.prefetch(numbers.getHashes(), from, to);
        for (int entry = from; entry < to; entry++) {
            int featureCount = featureIndex.getFeatureCount();
            int index = resolveIndex(numbers, entry);
            double value = numbers.getValues()[entry];
            if (index <= 0) {
                continue;
            }
            recordOccurrence(index);
            if (!featureIndex.isNamed(index)) {
                recordImplicitValueUse();
                // A hashed index has no scaling parameters, so the part beyond the clip limit is compressed.
                double clipped = FeatureSpace.clip(value, FeatureSpace.DEFAULT_CLIP_LIMIT);
                unscaledEntries.add(index, config.standardized() ? clipped + computeSignedLog(value - clipped) : value);
                continue;
            }
            if (index >= featureCount) {
                markNumeric(index);
            } else if (isTraining && !space.isNumeric(index)) {
                // The identity scaling preserves the effect of a token that has been bare until now.
                space.setScaling(index, 0, 1);
                convertedTokens.add(index, 1);
                recordImplicitValueUse();
            }
            if (space.isNumeric(index)) {
                addValue(index, value);
            } else {
                unscaledEntries.add(index, value);
            }
        }
    }

    /**
     * Gives the value 1 to each bare token that is numeric, and 0 to each centred feature that is omitted. Returns the number
     * of categories that remain.
     */
    private int addImplicitValues(int categoryCount) {
        int remainingCount = 0;
        for (int k = 0; k < categoryCount; k++) {
            if (space.isNumeric(categoryIndices[k])) {
                addValue(categoryIndices[k], 1);
                recordImplicitValueUse();
            } else {
                categoryIndices[remainingCount++] = categoryIndices[k];
            }
        }
        for (int index = space.findNextCenteredIndex(1); index >= 0; index = space.findNextCenteredIndex(index + 1)) {
            if (!hasValue(index)) {
                addValue(index, 0);
            }
        }
        return remainingCount;
    }

    private boolean hasValue(int index) {
        return index < entryByIndex.length
                && entryByIndex[index] < raw.size
                && raw.indices[entryByIndex[index]] == index;
    }

    /** Adds {@code value} to the only entry of the numeric feature {@code index}. */
    private void addValue(int index, double value) {
        if (hasValue(index)) {
            raw.values[entryByIndex[index]] += value;
            recordImplicitValueUse();
            return;
        }
        if (index >= entryByIndex.length) {
            entryByIndex = Arrays.copyOf(entryByIndex, 2 * index);
        }
        entryByIndex[index] = raw.size;
        raw.add(index, value);
    }

    private void recordImplicitValueUse() {
        if (isTraining) {
            space.markImplicitValueUse();
        }
    }

    private void recordOccurrence(int index) {
        if (isTraining) {
            occurrenceCounter.recordOccurrence(index);
        }
    }

    /** Returns false if the feature needs an indicator, and that has no index. */
    private boolean addIndicator(int numericIndex, long numericHash, byte[] suffix) {
        if (!config.hasIndicators()) {
            return true;
        }
        int index = featureIndex.indexOf(HashedName.extendHash(numericHash, suffix, 0, suffix.length));
        if (index == FeatureIndex.ABSENT && addsFeatures) {
            index = admission.addName(space.getIndicatorName(numericIndex));
        }
        if (index != FeatureIndex.ABSENT) {
            unscaledEntries.add(index, 1);
            recordOccurrence(index);
        }
        return index != FeatureIndex.ABSENT;
    }

    private int resolveIndex(FeatureList entries, int entry) {
        int index = featureIndex.indexOf(entries.getHashes()[entry]);
        return index == FeatureIndex.ABSENT && addsFeatures ? admission.addName(entries.getName(entry)) : index;
    }

    /** Returns {@link #raw} with the current scaling parameters applied. */
    SparseVector scale() {
        if (!config.standardized() || numericEnd == 1) {
            return raw;
        }
        scaled.copyIndicesFrom(raw);
        double[] rawValues = raw.values;
        double[] scaledValues = scaled.values;
        int denseCount = raw.denseSize;
        anyOutlier = Kernels.FASTEST.standardize(
                rawValues, space.centers, space.factors, FeatureSpace.DEFAULT_CLIP_LIMIT, scaledValues, 1, denseCount);
        for (int k = 1; anyMissing && k < denseCount; k++) {
            scaledValues[k] = Double.isNaN(rawValues[k]) ? 0 : scaledValues[k];
        }
        for (int k = denseCount; k < numericEnd; k++) {
            scaledValues[k] = space.scale(raw.indices[k], rawValues[k]);
            anyOutlier |= Math.abs(scaledValues[k]) > FeatureSpace.DEFAULT_CLIP_LIMIT;
        }
        for (int k = 1; anyOutlier && k < numericEnd; k++) {
            if (Math.abs(scaledValues[k]) > FeatureSpace.DEFAULT_CLIP_LIMIT) {
                scaledValues[k] = FeatureSpace.clip(scaledValues[k], space.getClipLimit(raw.indices[k]));
            }
        }
        scaledValues[0] = rawValues[0];
        System.arraycopy(rawValues, numericEnd, scaledValues, numericEnd, raw.size - numericEnd);
        return scaled;
    }
}

package io.mcgd.features;

import io.mcgd.data.FeatureList;
import io.mcgd.data.Sample;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.function.Predicate;

/**
 * Decides which new names of training samples get an index. A name that the memory bound cannot hold starts hashing, or
 * is omitted if the bound cannot hold the shared indices either.
 *
 * <p>A <em>wide</em> sample, which has very many new names, adds none unless wide samples recur. One malformed record
 * therefore cannot take the indices of all later ones.
 */
public final class FeatureAdmission implements Checkpointed {
    private static final int MIN_WIDE_NAME_COUNT = 64;
    private static final int MAX_WIDE_NAME_COUNT = 1024;

    /** Wide samples recur once this many have each followed the previous one within {@code MAX_WIDE_SAMPLE_GAP} samples. */
    private static final int MIN_WIDE_SAMPLE_COUNT = 3;

    private static final int MAX_WIDE_SAMPLE_GAP = 100;

    /** A longer name never starts hashing, so that one record cannot. */
    private static final int MAX_HASHED_NAME_LENGTH = 1 << 16;

    private final FeatureIndex featureIndex;
    private final int wideNameCount;
    private Predicate<FeatureSpaceSize> isWithinBound = _ -> true;
    private long samplesSinceWideSample;
    private int wideSampleCount;
    private long omittedCount;

    FeatureAdmission(FeatureIndex featureIndex, int maxNames) {
        this.featureIndex = featureIndex;
        wideNameCount = Math.clamp(maxNames / 2, MIN_WIDE_NAME_COUNT, MAX_WIDE_NAME_COUNT);
    }

    public void setBound(Predicate<FeatureSpaceSize> newBound) {
        isWithinBound = newBound;
    }

    /** Returns how often a feature of a training sample was omitted because of the bound. */
    public long getOmittedCount() {
        return omittedCount;
    }

    /**
     * Counts a sample, and returns whether it may add names.
     *
     * @param unmatchedDenseCount the number of dense features, or -1 if the sample's numbers are exactly those
     */
    public boolean admitSample(Sample sample, int unmatchedDenseCount) {
        samplesSinceWideSample++;
        int numberCount = unmatchedDenseCount < 0 ? 0 : sample.numbersTo - sample.numbersFrom;
        // Each missing dense feature may add an indicator.
        int missingCount = Math.max(0, unmatchedDenseCount - numberCount);
        if (missingCount + numberCount + sample.categoriesTo - sample.categoriesFrom <= wideNameCount) {
            return true;
        }
        int newNameCount = missingCount
                + countUnknownNames(sample.numbers, sample.numbersFrom, sample.numbersFrom + numberCount)
                + countUnknownNames(sample.categories, sample.categoriesFrom, sample.categoriesTo);
        if (newNameCount <= wideNameCount) {
            return true;
        }
        wideSampleCount =
                samplesSinceWideSample > MAX_WIDE_SAMPLE_GAP ? 1 : Math.min(MIN_WIDE_SAMPLE_COUNT, wideSampleCount + 1);
        samplesSinceWideSample = 0;
        return wideSampleCount == MIN_WIDE_SAMPLE_COUNT;
    }

    private int countUnknownNames(FeatureList features, int from, int to) {
        int count = 0;
        for (int entry = from; entry < to; entry++) {
            count += featureIndex.indexOf(features.getHashes()[entry]) == FeatureIndex.ABSENT ? 1 : 0;
        }
        return count;
    }

    /** Returns whether {@code name} can have an index of its own. */
    boolean canAddName(String name) {
        return !featureIndex.isFull()
                && !name.startsWith(FeatureIndex.PLACEHOLDER_PREFIX)
                && isWithinBound.test(featureIndex.getSize().withName(name));
    }

    /** Returns the index of {@code name}, which has none yet; {@link FeatureIndex#ABSENT} if it is omitted. */
    int addName(String name) {
        if (canAddName(name)) {
            return featureIndex.add(name);
        }
        if (name.length() <= MAX_HASHED_NAME_LENGTH
                && !name.startsWith(FeatureIndex.PLACEHOLDER_PREFIX)
                && isWithinBound.test(featureIndex.getSize().withHashing())) {
            featureIndex.enableOverflow();
        } else {
            omittedCount++;
        }
        return featureIndex.indexOf(name);
    }

    @Override
    public void serialize(StateSerializer serializer) {
        samplesSinceWideSample = serializer.readOrWrite(samplesSinceWideSample);
        wideSampleCount = serializer.readOrWrite(wideSampleCount);
        omittedCount = serializer.readOrWrite(omittedCount);
    }
}

package io.mcgd.features;

import io.mcgd.data.HashedName;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import java.util.BitSet;

/**
 * The name and scaling parameters of each feature index. Index 0 is the intercept. The next {@link #getDenseCount}
 * indices are the numeric features of the first sample, which every row has; a later numeric feature, a category or an
 * indicator is in a row only when present.
 */
public final class FeatureSpace {
    /**
     * A standardized value is clipped to this magnitude, unless its {@link #getClipLimit clip limit} has been raised.
     */
    public static final double DEFAULT_CLIP_LIMIT = 6;

    /** Name suffix of the indicator that is 1 when a dense numeric feature is missing. */
    public static final String MISSING_SUFFIX = "?missing";

    /** Name suffix of the indicator that is 1 when a sparse numeric feature is present. */
    public static final String PRESENT_SUFFIX = "?present";

    private static final String INTERCEPT_NAME = "?intercept";

    private final FeatureConfig config;
    private final FeatureIndex featureIndex;

    long[] denseHashes = new long[0];
    double[] centers = new double[0];

    /** The reciprocal of each numeric feature's scale, or 0 while it has not varied. NaN for a non-numeric feature. */
    double[] factors = new double[0];

    private double[] clipLimits = new double[0];

    /**
     * With {@link FeatureConfig#implicitValues}, the features that have been centred, so that they need an entry even when
     * omitted. None is removed, because the frozen scaling may still centre it.
     */
    private final BitSet centeredIndices = new BitSet();

    private boolean hasImplicitValueUse;

    // Training state, which a copy does not have.
    private final FeatureAdmission admission;
    private final OccurrenceCounter occurrenceCounter = new OccurrenceCounter();
    private final CategoryFrequencies categoryCounter;
    private double[] categoryFrequencies = new double[0];

    public FeatureSpace(FeatureConfig config) {
        this.config = config;
        featureIndex = new FeatureIndex(config.maxNames());
        featureIndex.add(INTERCEPT_NAME);
        admission = new FeatureAdmission(featureIndex, config.maxNames());
        categoryCounter = new CategoryFrequencies(featureIndex);
        setScaling(0, 0, Double.NaN);
    }

    public FeatureConfig getConfig() {
        return config;
    }

    public FeatureIndex getFeatureIndex() {
        return featureIndex;
    }

    public FeatureAdmission getAdmission() {
        return admission;
    }

    public OccurrenceCounter getOccurrenceCounter() {
        return occurrenceCounter;
    }

    public CategoryFrequencies getCategoryCounter() {
        return categoryCounter;
    }

    /** Returns whether the space has the frequencies by which its model's categories are yet to be centred. */
    public boolean hasCategoryFrequencies() {
        return categoryFrequencies.length > 0;
    }

    public double getCategoryFrequency(int index) {
        return index < categoryFrequencies.length ? categoryFrequencies[index] : 0;
    }

    /** Sets the result of {@link CategoryFrequencies#computeFrequencies}, by feature index. */
    public void setCategoryFrequencies(double[] frequencies) {
        categoryFrequencies =
                Arrays.stream(frequencies).anyMatch(frequency -> frequency > 0) ? frequencies : new double[0];
    }

    /** Returns whether training had a line whose scaled values depend on {@link FeatureConfig#implicitValues}. */
    public boolean hasImplicitValueUse() {
        return hasImplicitValueUse;
    }

    public void markImplicitValueUse() {
        hasImplicitValueUse = config.standardized();
    }

    /** Returns the first index from {@code from} whose omitted value may not scale to 0, or -1 if there is none. */
    public int findNextCenteredIndex(int from) {
        return centeredIndices.nextSetBit(from);
    }

    public int getDenseCount() {
        return denseHashes.length;
    }

    /** Marks the first {@code count} named features after the intercept as dense. */
    public void setDenseCount(int count) {
        denseHashes = featureIndex.getNames().subList(1, 1 + count).stream()
                .mapToLong(name -> HashedName.of(name).hash())
                .toArray();
    }

    public boolean isDense(int index) {
        return index >= 1 && index <= getDenseCount();
    }

    public boolean isNumeric(int index) {
        return index >= 0 && index < factors.length && !Double.isNaN(factors[index]);
    }

    boolean hasNumericFeatures() {
        return factors.length > 1;
    }

    public double getCenter(int index) {
        return centers[index];
    }

    public double getFactor(int index) {
        return factors[index];
    }

    /** Returns the magnitude to which the standardized value is clipped; at least {@link #DEFAULT_CLIP_LIMIT}. */
    public double getClipLimit(int index) {
        return clipLimits[index];
    }

    public void setClipLimit(int index, double limit) {
        clipLimits[index] = limit;
    }

    public void setScaling(int index, double center, double factor) {
        if (index >= factors.length) {
            int oldLength = factors.length;
            centers = Arrays.copyOf(centers, 2 * index + 1);
            factors = Arrays.copyOf(factors, 2 * index + 1);
            Arrays.fill(factors, oldLength, factors.length, Double.NaN);
            clipLimits = Arrays.copyOf(clipLimits, factors.length);
            Arrays.fill(clipLimits, oldLength, clipLimits.length, DEFAULT_CLIP_LIMIT);
        }
        centers[index] = center;
        factors[index] = factor;
        if (center != 0 && config.implicitValues()) {
            centeredIndices.set(index);
        }
    }

    /** Returns the name of the missing or present indicator of a numeric feature. */
    public String getIndicatorName(int index) {
        return featureIndex.getNames().get(index) + (isDense(index) ? MISSING_SUFFIX : PRESENT_SUFFIX);
    }

    /** Returns the standardized value, before clipping. */
    double scale(int index, double value) {
        return (value - centers[index]) * factors[index];
    }

    /** Scales {@code value} and clips it to the magnitude {@code limit}. A missing value, NaN, becomes 0. */
    static double standardize(double value, double center, double factor, double limit) {
        return Double.isNaN(value) ? 0 : clip((value - center) * factor, limit);
    }

    /** Standardizes {@code value} with the current parameters of feature {@code index}. */
    double standardize(int index, double value) {
        return standardize(value, centers[index], factors[index], getClipLimit(index));
    }

    /** Clips {@code scaled} to the magnitude {@code limit}. NaN is returned unchanged. */
    static double clip(double scaled, double limit) {
        return Math.abs(scaled) > limit ? Math.copySign(limit, scaled) : scaled;
    }

    public FeatureSpace copy() {
        FeatureSpace copy = new FeatureSpace(config);
        copy.copyFrom(this);
        return copy;
    }

    /** Returns a copy with only the named features at {@code indices}, which ascend from 0, and the hashed ones. */
    public FeatureSpace selectFeatures(int[] indices) {
        FeatureSpace selection = new FeatureSpace(config);
        for (int index : indices) {
            int newIndex = selection.featureIndex.add(featureIndex.getNames().get(index));
            if (isNumeric(index)) {
                selection.setScaling(newIndex, centers[index], factors[index]);
                selection.setClipLimit(newIndex, clipLimits[index]);
            }
        }
        selection.setDenseCount(
                (int) Arrays.stream(indices).filter(this::isDense).count());
        if (featureIndex.hasOverflowed()) {
            selection.featureIndex.enableOverflow();
        }
        selection.hasImplicitValueUse = hasImplicitValueUse;
        return selection;
    }

    void copyFrom(FeatureSpace other) {
        centeredIndices.or(other.centeredIndices);
        hasImplicitValueUse = other.hasImplicitValueUse;
        featureIndex.copyFrom(other.featureIndex);
        denseHashes = other.denseHashes;
        centers = other.centers.clone();
        factors = other.factors.clone();
        clipLimits = other.clipLimits.clone();
    }

    public void serialize(StateSerializer serializer) {
        featureIndex.serialize(serializer);
        denseHashes = serializer.readOrWrite(denseHashes);
        centers = serializer.readOrWrite(centers);
        factors = serializer.readOrWrite(factors);
        clipLimits = serializer.readOrWrite(clipLimits);
    }

    /** Saves or loads what is known of how samples use the features, which {@link #serialize} omits. */
    public void serializeUsage(StateSerializer serializer) {
        serializer.readOrWriteSection("admission", admission);
        serializer.readOrWriteSection("occurrences", occurrenceCounter);
        serializer.readOrWriteSection("categories", categoryCounter);
        centeredIndices.or(BitSet.valueOf(serializer.readOrWrite(centeredIndices.toLongArray())));
        hasImplicitValueUse = serializer.readOrWrite(hasImplicitValueUse);
    }
}

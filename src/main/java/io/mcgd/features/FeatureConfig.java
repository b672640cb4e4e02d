package io.mcgd.features;

/**
 * Options for encoding samples as vectors.
 *
 * @param standardized whether numeric features are centred, scaled and clipped, with indicators for missing values
 * @param sparse whether the format omits zeros, so that an absent numeric feature is zero and not missing
 * @param maxNames the maximum number of features with their own name and weight, including the intercept
 * @param implicitValues whether features of a sparse format mean what they mean to Vowpal Wabbit and LIBSVM: a bare token
 *     has the value 1, the values of a repeated name add up, and an omitted feature has the value 0 before scaling
 */
public record FeatureConfig(
        boolean standardized, boolean intercept, boolean sparse, int maxNames, boolean implicitValues) {
    /** Creates a configuration without {@code implicitValues}. */
    public FeatureConfig(boolean standardized, boolean intercept, boolean sparse, int maxNames) {
        this(standardized, intercept, sparse, maxNames, false);
    }

    public boolean hasIndicators() {
        return standardized && !sparse;
    }
}

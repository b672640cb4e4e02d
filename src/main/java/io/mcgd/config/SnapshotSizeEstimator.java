package io.mcgd.config;

import static io.mcgd.base.InputException.require;

import io.mcgd.model.ParameterLayout;

/**
 * Estimates the worst-case size of a snapshot under given settings, with every named and hashed feature index in use.
 */
public final class SnapshotSizeEstimator {
    /** The maximum size of a snapshot on a topic. By default, a broker accepts requests of up to 100 MiB. */
    public static final int MAX_SNAPSHOT_BYTES = 64 << 20;

    /** Leaves headroom for longer names and more classes than are assumed. */
    private static final int DEFAULT_BUDGET_BYTES = MAX_SNAPSHOT_BYTES / 4 * 3;

    private static final int MAX_DEFAULT_FEATURES = 65_536;
    private static final int MAX_DEFAULT_MULTICLASS_FEATURES = 16_384;
    private static final int MIN_DEFAULT_FEATURES = 1024;
    private static final int INDICES_PER_NAME = 3;
    static final double BYTES_PER_WEIGHT = Double.BYTES * 4 / 3.0;

    private static final int ASSUMED_NAME_BYTES = 64;
    private static final int ASSUMED_CLASS_COUNT = 64;
    private static final int ASSUMED_ACTION_COUNT = 16;

    private SnapshotSizeEstimator() {}

    static int computeDefaultMaxFeatures(OptionValues settings) {
        int maxFeatures = settings.get(Options.TASK).getPredictionType() == PredictionType.CLASS_PROBABILITIES
                ? MAX_DEFAULT_MULTICLASS_FEATURES
                : MAX_DEFAULT_FEATURES;
        while (maxFeatures > MIN_DEFAULT_FEATURES && estimateBytes(settings, maxFeatures) > DEFAULT_BUDGET_BYTES) {
            maxFeatures /= 2;
        }
        return maxFeatures;
    }

    /**
     * Rejects settings under which a snapshot could exceed {@link #MAX_SNAPSHOT_BYTES}, because they cannot be changed
     * later.
     */
    public static void requireWithinTopicLimit(TrainingConfig settings) {
        int maxFeatures = settings.getFeatureConfig().maxNames();
        long byteCount = estimateBytes(settings.getValues(), maxFeatures);
        require(
                byteCount <= MAX_SNAPSHOT_BYTES,
                "with --max-features %d the model could grow to %d MiB, but the limit for a snapshot on a topic is %d MiB; %s.",
                maxFeatures,
                byteCount >> 20,
                MAX_SNAPSHOT_BYTES >> 20,
                getSizeReductionHint(settings));
    }

    /** Returns the options to change, as a clause for an error message. */
    public static String getSizeReductionHint(TrainingConfig settings) {
        String hint = settings.has(Options.HIDDEN) ? "lower --max-features or --hidden" : "lower --max-features";
        return switch (settings.getPredictionType()) {
            case CLASS_PROBABILITIES -> settings.has(Options.CLASSES) ? hint : hint + ", or give --classes";
            case ACTION_VALUES -> settings.isGiven(Options.ACTIONS) ? hint : hint + ", or give --actions";
            case NUMBER, PROBABILITY -> hint;
        };
    }

    private static long estimateBytes(OptionValues settings, int maxFeatures) {
        ParameterLayout layout = settings.createModel().getLayout();
        long weightCount = 0;
        for (int layer = 0; layer < layout.getLayerCount(); layer++) {
            weightCount += (long) layout.getRowCount(layer, INDICES_PER_NAME * maxFeatures)
                    * layout.getColumnCount(layer, estimateOutputCount(settings));
        }
        return (long) (BYTES_PER_WEIGHT * (double) weightCount) + (long) ASSUMED_NAME_BYTES * maxFeatures;
    }

    private static int estimateOutputCount(OptionValues settings) {
        return switch (settings.get(Options.TASK).getPredictionType()) {
            case CLASS_PROBABILITIES ->
                settings.has(Options.CLASSES)
                        ? settings.getList(Options.CLASSES).size()
                        : ASSUMED_CLASS_COUNT;
            case ACTION_VALUES ->
                settings.isGiven(Options.ACTIONS) ? settings.get(Options.ACTIONS) : ASSUMED_ACTION_COUNT;
            case NUMBER, PROBABILITY -> 1;
        };
    }
}

package io.mcgd.config;

import static io.mcgd.base.InputException.require;

import io.mcgd.features.FeatureSpaceSize;
import io.mcgd.model.ParameterLayout;

/**
 * One model's share of {@code --model-memory}. Sizes are estimated from counts, never measured, so that the same samples
 * reach the bound on every instance and after every restart.
 */
public final class MemoryBudget {
    static final int MIN_MEBIBYTES = 16;

    /** The heap that buffers, decoders and the young generation need. */
    private static final int RESERVED_HEAP_MEBIBYTES = 96;

    // Fractions of the remaining heap. The gap tolerates the slightly different limits of different collectors.
    private static final double DEFAULT_HEAP_FRACTION = 0.75;
    private static final double MAX_HEAP_FRACTION = 0.85;

    /** The merger holds a trainer with one more copy of its state, and several merged models. */
    private static final int MERGER_SHARE_COUNT = 2;

    // The stored values of a weight: the live and frozen ones of each expert, and three references of the diagnostics.
    private static final int VALUES_PER_ENSEMBLE_WEIGHT = 2 * 8 + 3;
    private static final int VALUES_PER_HIDDEN_WEIGHT = 2 + 3;
    private static final int VALUES_PER_AVERAGED_WEIGHT = 4 + 3;

    // A value's bytes include the spare capacity of its array and, on a topic, its copy in a checkpoint.
    private static final int FILE_VALUE_BYTES = 14;
    private static final int TOPIC_VALUE_BYTES = 20;

    /** The served copy of a weight, and the buffers that encode it in a snapshot. */
    private static final int PUBLISHED_WEIGHT_BYTES = 56;

    private static final int INDEX_BYTES = 48;

    private static final int NAME_BYTES = 400;

    private static final int NAME_COPY_COUNT = 6;
    private static final double MAX_NAME_FRACTION = 0.25;
    private static final long MAX_EXCESS_NAME_BYTES = 16 << 20;

    // A named feature's name, scaling and frequency in a snapshot; and the settings, classes and test vectors.
    private static final int SNAPSHOT_NAME_BYTES = FeatureSpaceSize.SHORT_NAME_BYTES + 56;
    private static final int SNAPSHOT_METADATA_BYTES = 5 << 20;

    private static final int KEY_BYTES = 160;
    private static final int PENDING_SAMPLE_BYTES = 768;
    private static final double MAX_KEY_FRACTION = 0.4;

    // A model of this size is always allowed, so that a small share of a job with many partitions can still learn.
    private static final int GUARANTEED_FEATURE_COUNT = 256;
    private static final int GUARANTEED_OUTPUT_COUNT = 16;

    private final TrainingConfig config;
    private final ParameterLayout layout;
    private final boolean isOnTopic;
    private final int partitionCount;
    private final long modelBytes;

    private MemoryBudget(TrainingConfig config, boolean isOnTopic, int partitionCount) {
        this.config = config;
        this.isOnTopic = isOnTopic;
        this.partitionCount = partitionCount;
        layout = config.getModel().getLayout();
        long keyBytes = (long) partitionCount * computeMaxKeyCount(config, partitionCount) * computeKeyBytes(config);
        modelBytes = (getTotalBytes(config) - keyBytes) / countShares(partitionCount);
    }

    public static MemoryBudget forFile(TrainingConfig config) {
        return new MemoryBudget(config, false, 1);
    }

    /** Returns the share of one learner, or of the merged model. One instance may hold all partitions and the merger. */
    public static MemoryBudget forTopic(TrainingConfig config, int partitionCount) {
        return new MemoryBudget(config, true, partitionCount);
    }

    private static int countShares(int partitionCount) {
        return partitionCount == 1 ? 1 : partitionCount + MERGER_SHARE_COUNT;
    }

    private static long getTotalBytes(TrainingConfig config) {
        return (long) config.get(Options.MODEL_MEMORY) << 20;
    }

    static int computeDefaultMebibytes() {
        return computeMebibytes(DEFAULT_HEAP_FRACTION) / MIN_MEBIBYTES * MIN_MEBIBYTES;
    }

    static boolean canHeapHold(long mebibytes) {
        return mebibytes <= computeMebibytes(MAX_HEAP_FRACTION);
    }

    private static int computeMebibytes(double heapFraction) {
        long heapMebibytes = Runtime.getRuntime().maxMemory() >> 20;
        return Math.clamp(
                (long) (heapFraction * (double) (heapMebibytes - RESERVED_HEAP_MEBIBYTES)),
                MIN_MEBIBYTES,
                Options.MAX_MODEL_MEBIBYTES);
    }

    /**
     * Rejects a bound that this process's heap cannot hold. A bound that the user gave may assume that the partitions are
     * divided among instances, so it is checked for one learner and the merger.
     */
    public void requireSufficientHeap() {
        long mebibytes = config.get(Options.MODEL_MEMORY);
        boolean isDivided = config.isGiven(Options.MODEL_MEMORY) && partitionCount > 1;
        long requiredMebibytes =
                isDivided ? mebibytes * (1 + MERGER_SHARE_COUNT) / countShares(partitionCount) : mebibytes;
        require(
                canHeapHold(requiredMebibytes),
                "the job's --model-memory is %d MiB, which a heap of %d MiB cannot hold; set JAVA_OPTS=-Xmx%dm, or give --model-memory %d to stop the model from growing beyond that.",
                mebibytes,
                Runtime.getRuntime().maxMemory() >> 20,
                (long) ((double) requiredMebibytes / DEFAULT_HEAP_FRACTION) + RESERVED_HEAP_MEBIBYTES + MIN_MEBIBYTES,
                computeDefaultMebibytes());
    }

    /** Returns the number of keys for which one of {@code partitionCount} learners may keep state. */
    public static int computeMaxKeyCount(TrainingConfig config, int partitionCount) {
        int maxKeys = config.get(Options.MAX_KEYS);
        // Allow twice the even share of keys, because keys are never distributed evenly.
        int share = Math.min(maxKeys, Math.ceilDiv(2 * maxKeys, partitionCount));
        long maxBytes = (long) (MAX_KEY_FRACTION * (double) getTotalBytes(config)) / partitionCount;
        return Math.clamp(maxBytes / computeKeyBytes(config), 1, share);
    }

    private static long computeKeyBytes(TrainingConfig config) {
        long pendingSampleCount = config.getTask().learnsFromTransitions() ? 1 : config.get(Options.AHEAD);
        return KEY_BYTES + 2L * Double.BYTES * config.get(Options.LAGS) + PENDING_SAMPLE_BYTES * pendingSampleCount;
    }

    /** Returns whether a model of this size is within the share and, on a topic, within the size limit of a snapshot. */
    public boolean canHold(FeatureSpaceSize size, int outputCount) {
        long excessNameBytes = size.excessNameBytes();
        if (excessNameBytes > MAX_EXCESS_NAME_BYTES
                || (double) (NAME_COPY_COUNT * excessNameBytes) > MAX_NAME_FRACTION * (double) modelBytes) {
            return false;
        }
        long heapBytes = (long) INDEX_BYTES * size.getFeatureCount()
                + (long) NAME_BYTES * size.nameCount()
                + NAME_COPY_COUNT * excessNameBytes;
        double snapshotBytes =
                (double) (SNAPSHOT_METADATA_BYTES + (long) SNAPSHOT_NAME_BYTES * size.nameCount() + excessNameBytes);
        for (int layer = 0; layer < layout.getLayerCount(); layer++) {
            long weightCount = (long) layout.getRowCount(layer, size.getFeatureCount())
                    * layout.getColumnCount(layer, outputCount);
            heapBytes += weightCount * computeWeightBytes(layer);
            snapshotBytes += SnapshotSizeEstimator.BYTES_PER_WEIGHT * (double) weightCount;
        }
        return (heapBytes <= modelBytes && (!isOnTopic || snapshotBytes <= SnapshotSizeEstimator.MAX_SNAPSHOT_BYTES))
                || (size.getFeatureCount() <= GUARANTEED_FEATURE_COUNT && outputCount <= GUARANTEED_OUTPUT_COUNT);
    }

    private int computeWeightBytes(int layer) {
        int valueCount = VALUES_PER_AVERAGED_WEIGHT;
        if (config.isAutoOptimizer() && !config.getTask().learnsFromTransitions()) {
            valueCount = layer == layout.getOutputLayerIndex() ? VALUES_PER_ENSEMBLE_WEIGHT : VALUES_PER_HIDDEN_WEIGHT;
        }
        return valueCount * (isOnTopic ? TOPIC_VALUE_BYTES : FILE_VALUE_BYTES) + PUBLISHED_WEIGHT_BYTES;
    }

    /** Names the bound, as the object of a sentence. */
    public String formatBound() {
        return "--model-memory (%d MiB%s)%s"
                .formatted(
                        config.get(Options.MODEL_MEMORY),
                        partitionCount > 1 ? " for " + partitionCount + " partitions" : "",
                        isOnTopic ? " or the size limit of a snapshot" : "");
    }
}

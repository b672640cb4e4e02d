package io.mcgd.math;

import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;

/**
 * Estimates the extreme quantiles of the recent values of a stream, and winsorizes values with them. The window is an
 * exponential histogram (Datar, Gionis, Indyk and Motwani, 2002): buckets of consecutive values, whose sizes grow with
 * their age. Each bucket keeps its minimum and maximum. The high quantile is the third largest of these block maxima,
 * and the low quantile is the third smallest minimum. Therefore:
 *
 * <ul>
 *   <li>One or two outliers, or a burst of up to 32, do not move the quantiles, whatever their size.
 *   <li>A rare value is within the quantiles from its third separate occurrence in the window.
 *   <li>A permanent change is within the quantiles after at most 65 values.
 *   <li>A longer incident is outside them again once it fits in two buckets, which takes a few times its length.
 * </ul>
 *
 * <p>The sketch takes about 400 bytes for any window size, and allocates nothing after its construction.
 */
public final class WindowedQuantileSketch implements Checkpointed {
    private static final int MAX_BUCKET_COUNT = 16;
    private static final int MAX_NEWEST_BUCKET_SIZE = 32;

    /** The bounds are Tukey's outer fences: this multiple of the interquantile range beyond each quantile. */
    private static final double FENCE_FACTOR = 3;

    private final int windowSize;

    // The closed buckets, oldest first. Each has its minimum, then its maximum, in extremes.
    private double[] extremes = new double[2 * MAX_BUCKET_COUNT];
    private int[] sizes = new int[MAX_BUCKET_COUNT];
    private int bucketCount;
    private int closedSize;

    // The bucket that receives new values.
    private double openMin = Double.POSITIVE_INFINITY;
    private double openMax = Double.NEGATIVE_INFINITY;
    private int openSize;

    private double lowQuantile = Double.NaN;
    private double highQuantile = Double.NaN;

    /**
     * Creates an empty sketch.
     *
     * @param windowSize the approximate number of recent values that it covers, from 1,024 to 2^29. A value that occurs
     *     once in n values needs a window of at least 10 n to stay within the quantiles.
     */
    public WindowedQuantileSketch(int windowSize) {
        this.windowSize = windowSize;
    }

    /** Adds {@code value}, which must not be NaN. */
    public void add(double value) {
        if (value < openMin) {
            openMin = value;
        }
        if (value > openMax) {
            openMax = value;
        }
        if (++openSize >= Math.min(MAX_NEWEST_BUCKET_SIZE, closedSize / MAX_BUCKET_COUNT)) {
            closeBucket();
            updateQuantiles();
        } else if (value < lowQuantile || value > highQuantile) {
            updateQuantiles();
        }
    }

    /** Adds {@code value} and returns it winsorized. The first three values of a stream are returned unchanged. */
    public double addAndWinsorize(double value) {
        add(value);
        return winsorize(value);
    }

    /** Clamps {@code value} to the bounds. An empty sketch returns it unchanged. */
    public double winsorize(double value) {
        if (value > highQuantile) {
            return Math.min(value, getUpperBound());
        }
        return value < lowQuantile ? Math.max(value, getLowerBound()) : value;
    }

    /** Returns the smallest value that recurs, or NaN if the sketch is empty. */
    public double getLowQuantile() {
        return lowQuantile;
    }

    /** Returns the largest value that recurs, or NaN if the sketch is empty. */
    public double getHighQuantile() {
        return highQuantile;
    }

    /** Returns the interquantile range. It is 0 while only one value recurs, and both bounds are then that value. */
    public double getRange() {
        return highQuantile - lowQuantile;
    }

    public double getLowerBound() {
        return lowQuantile - FENCE_FACTOR * getRange();
    }

    public double getUpperBound() {
        return highQuantile + FENCE_FACTOR * getRange();
    }

    /** Returns the smallest value of the newest buckets that hold at least {@code count} values. */
    public double getRecentMin(int count) {
        return -selectRecentExtreme(0, -1, -openMin, count);
    }

    /** Returns the largest value of the newest buckets that hold at least {@code count} values. */
    public double getRecentMax(int count) {
        return selectRecentExtreme(1, 1, openMax, count);
    }

    private double selectRecentExtreme(int offset, double sign, double openExtreme, int count) {
        double extreme = openExtreme;
        for (int bucket = bucketCount - 1, size = openSize; bucket >= 0 && size < count; size += sizes[bucket--]) {
            extreme = Math.max(extreme, sign * extremes[2 * bucket + offset]);
        }
        return extreme;
    }

    /** Returns the number of values in the window. */
    public int getCount() {
        return closedSize + openSize;
    }

    public void clear() {
        bucketCount = closedSize = 0;
        clearOpenBucket();
        lowQuantile = highQuantile = Double.NaN;
    }

    private void clearOpenBucket() {
        openMin = Double.POSITIVE_INFINITY;
        openMax = Double.NEGATIVE_INFINITY;
        openSize = 0;
    }

    private void closeBucket() {
        if (closedSize - sizes[0] >= windowSize) {
            closedSize -= sizes[0];
            removeBucket(0);
        } else if (bucketCount == MAX_BUCKET_COUNT) {
            mergeWithNextBucket(findBucketToMerge());
        }
        extremes[2 * bucketCount] = openMin;
        extremes[2 * bucketCount + 1] = openMax;
        sizes[bucketCount++] = openSize;
        closedSize += openSize;
        clearOpenBucket();
    }

    /** Returns the first of the two adjacent buckets whose total size is the smallest relative to their age. */
    private int findBucketToMerge() {
        int bestBucket = bucketCount - 2;
        long bestSize = 1;
        long bestAge = 0;
        long age = openSize;
        for (int bucket = bucketCount - 2; bucket >= 0; bucket--) {
            long size = (long) sizes[bucket] + sizes[bucket + 1];
            // The size limit keeps several large buckets in the window, so that a rare value can occur in three.
            if (size * bestAge < bestSize * age && size <= windowSize / 2) {
                bestBucket = bucket;
                bestSize = size;
                bestAge = age;
            }
            age += sizes[bucket + 1];
        }
        return bestBucket;
    }

    private void mergeWithNextBucket(int bucket) {
        extremes[2 * bucket] = Math.min(extremes[2 * bucket], extremes[2 * bucket + 2]);
        extremes[2 * bucket + 1] = Math.max(extremes[2 * bucket + 1], extremes[2 * bucket + 3]);
        sizes[bucket] += sizes[bucket + 1];
        removeBucket(bucket + 1);
    }

    private void removeBucket(int bucket) {
        bucketCount--;
        System.arraycopy(extremes, 2 * bucket + 2, extremes, 2 * bucket, 2 * (bucketCount - bucket));
        System.arraycopy(sizes, bucket + 1, sizes, bucket, bucketCount - bucket);
    }

    private void updateQuantiles() {
        lowQuantile = -selectExtreme(0, -1, -openMin);
        highQuantile = selectExtreme(1, 1, openMax);
    }

    /**
     * Returns the third largest of {@code openExtreme} and {@code sign} times each bucket's extreme at {@code offset}.
     * With fewer than 8 buckets it returns the second largest, and with fewer than 4 the largest.
     */
    private double selectExtreme(int offset, double sign, double openExtreme) {
        double first = openExtreme;
        double second = Double.NEGATIVE_INFINITY;
        double third = Double.NEGATIVE_INFINITY;
        for (int bucket = 0; bucket < bucketCount; bucket++) {
            double extreme = sign * extremes[2 * bucket + offset];
            if (extreme > third) {
                third = Math.min(second, extreme);
                second = Math.max(second, Math.min(first, extreme));
                first = Math.max(first, extreme);
            }
        }
        return bucketCount < 4 ? first : bucketCount < 8 ? second : third;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        extremes = serializer.readOrWrite(extremes);
        sizes = serializer.readOrWrite(sizes);
        bucketCount = serializer.readOrWrite(bucketCount);
        closedSize = serializer.readOrWrite(closedSize);
        openMin = serializer.readOrWrite(openMin);
        openMax = serializer.readOrWrite(openMax);
        openSize = serializer.readOrWrite(openSize);
        lowQuantile = serializer.readOrWrite(lowQuantile);
        highQuantile = serializer.readOrWrite(highQuantile);
    }
}

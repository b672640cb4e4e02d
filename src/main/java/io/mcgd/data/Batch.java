package io.mcgd.data;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Decoded samples in input order, including the rejected ones. Instances are reused. */
public final class Batch extends CacheLinePadded {
    /** The size at which a batch {@link #isFull}. */
    private static final long MAX_BYTES = Math.clamp(Runtime.getRuntime().maxMemory() / 128, 2 << 20, 32 << 20);

    private static final long BYTES_PER_SAMPLE = 160;
    private static final long BYTES_PER_FEATURE = 32;

    private FeatureList numbers = new FeatureList();
    private FeatureList categories = new FeatureList();
    private List<Sample> samples = new ArrayList<>();
    private int size;
    private FieldTyper typer = FieldTyper.NONE;

    /** The largest size in bytes that the batch had before a truncation. */
    private long peakBytes;

    @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the reads.
    private double prefetchSum;

    /** Appends an open sample, which the caller must populate and close. */
    public Sample add(long position, ByteBuffer record) {
        if (size == 1) {
            numbers.expectRepeatedNames();
        }
        if (size == samples.size()) {
            samples.add(new Sample(numbers, categories));
        }
        Sample sample = samples.get(size++);
        sample.open(position, record);

        return sample;
    }

    /** Returns the field types under which records are decoded into this batch. */
    public FieldTyper getTyper() {
        return typer;
    }

    public void setTyper(FieldTyper newTyper) {
        typer = newTyper;
    }

    public void reject(Rejection rejection) {
        reject(rejection, "");
    }

    /** Appends a rejected sample. {@code key} identifies the trajectory that loses a step, and is empty if unknown. */
    public void reject(Rejection rejection, String key) {
        Sample sample = add(rejection.position(), rejection.record());
        sample.rejection = rejection;
        sample.key = key;
    }

    /** Returns whether the samples take so much memory that no further record should be added. */
    public boolean isFull() {
        return estimateBytes() >= MAX_BYTES;
    }

    private long estimateBytes() {
        return BYTES_PER_SAMPLE * size
                + BYTES_PER_FEATURE * (numbers.size() + categories.size())
                + numbers.getSuffixByteCount()
                + categories.getSuffixByteCount();
    }

    /** Retains only the first {@code newSize} samples. Emptying a batch that has been full releases its memory. */
    public void truncate(int newSize) {
        peakBytes = Math.max(peakBytes, estimateBytes());

        if (newSize == 0 && peakBytes >= MAX_BYTES) {
            numbers = new FeatureList();
            categories = new FeatureList();
            samples = new ArrayList<>();
            size = 0;
            peakBytes = 0;
        } else if (newSize < size) {
            numbers.truncate(samples.get(newSize).numbersFrom);
            categories.truncate(samples.get(newSize).categoriesFrom);
            for (int i = newSize; i < size; i++) {
                samples.get(i).open(0, null);
            }
            size = newSize;
        }
    }

    /** Reads the data that another thread decoded in a single pass, so that the cache misses overlap. */
    public void prefetch() {
        double sum = numbers.prefetch() + categories.prefetch();
        for (int i = 0; i < size; i++) {
            sum += samples.get(i).label;
        }
        prefetchSum = sum;
    }

    public int size() {
        return size;
    }

    public Sample get(int index) {
        return samples.get(index);
    }
}

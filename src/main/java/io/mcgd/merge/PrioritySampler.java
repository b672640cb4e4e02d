package io.mcgd.merge;

import static io.mcgd.base.InputException.require;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingDouble;

import io.mcgd.data.FeatureList;
import io.mcgd.data.Sample;
import io.mcgd.math.CounterBasedRandom;
import io.mcgd.state.StateSerializer;
import io.mcgd.state.StoredState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/**
 * Priority sampling of training samples: keeps a bounded random subset, reweighted to represent all samples offered.
 * Samples whose class had a high log loss get a higher priority, so that rare classes are retained.
 */
public final class PrioritySampler {
    /** The limit for all partitions together. */
    static final int MAX_SAMPLES = 2048;

    static final int MAX_BYTES = 1 << 20;

    private static final int FORMAT_VERSION = 1;

    /** Guarantees each partition some capacity, even in a topic with very many partitions. */
    private static final double MIN_CAPACITY_FRACTION = 1.0 / 256;

    /** A retained sample. Within a partition, {@code sequenceNumber} gives the training order. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Entry(
            byte[] encodedSample,
            int partition,
            long sequenceNumber,
            double weight,
            double importance,
            double priority) {}

    private final PriorityQueue<Entry> entries = new PriorityQueue<>(Comparator.comparingDouble(Entry::priority));
    private final Sample scratchSample = createEmptySample();
    private final long seed;
    private final double capacityFraction;
    private long drawCount;
    private long byteCount;
    private long offeredCount;
    private double surprisalSum;

    /** The highest priority of any evicted entry. */
    private double threshold;

    /**
     * Creates an empty sampler.
     *
     * @param capacityFraction its capacity, as a fraction of {@code MAX_SAMPLES} and {@code MAX_BYTES}
     */
    public PrioritySampler(long seed, double capacityFraction) {
        this.seed = seed;
        this.capacityFraction = capacityFraction;
    }

    public static PrioritySampler of(int partition, int partitionCount) {
        return new PrioritySampler(partition, Math.max(MIN_CAPACITY_FRACTION, 1.0 / partitionCount));
    }

    /** Offers a sample. The arguments are those of {@link TrainingListener#onTrained}. */
    public void offer(Sample sample, double surprisal) {
        offeredCount++;
        surprisalSum += surprisal;
        double importance =
                sample.weight * (surprisalSum > 0 ? 1 + surprisal * (double) offeredCount / surprisalSum : 1);
        double priority = drawPriority(importance);
        if (priority > threshold) {
            scratchSample.copyFeatures(sample);
            scratchSample.copyTarget(sample);
            byte[] encodedSample = StateSerializer.save(serializer -> serialize(scratchSample, serializer))
                    .toByteArray();
            insertEntry(new Entry(encodedSample, 0, drawCount, sample.weight, importance, priority));
        }
    }

    /**
     * Offers every sample in {@code encoded}, the result of another sampler's {@link #drain}, and returns the number of
     * samples that had been offered to that sampler.
     */
    public long mergeEncoded(int partition, byte[] encoded) {
        long previousOfferedCount = offeredCount;
        StateSerializer.load(StoredState.of(encoded), serializer -> {
            int formatVersion = serializer.readOrWrite(FORMAT_VERSION);
            require(
                    formatVersion == FORMAT_VERSION,
                    "it has format %d, and this version of mcgd reads format %d",
                    formatVersion,
                    FORMAT_VERSION);
            offeredCount += serializer.readOrWrite(0L);
            for (int remainingCount = serializer.readOrWrite(0); remainingCount > 0; remainingCount--) {
                double weight = serializer.readOrWrite(0.0);
                byte[] encodedSample = serializer.readOrWrite(new byte[0]);
                require(
                        weight > 0
                                && Double.isFinite(weight)
                                && decodeSample(encodedSample).isLabelled(),
                        "a sample has no label, or its weight is not finite and > 0");
                offer(encodedSample, partition, weight);
            }
        });
        return offeredCount - previousOfferedCount;
    }

    void moveTo(PrioritySampler other) {
        getEntriesInOrder()
                .forEach(entry -> other.offer(entry.encodedSample(), entry.partition(), computeAdjustedWeight(entry)));
        clear();
    }

    private void offer(byte[] encodedSample, int partition, double weight) {
        double priority = drawPriority(weight);
        if (priority > threshold) {
            insertEntry(new Entry(encodedSample, partition, drawCount, weight, weight, priority));
        }
    }

    private double drawPriority(double importance) {
        double positiveUniform = (1 - CounterBasedRandom.sampleUniform(seed, drawCount++, 0)) / 2;
        return importance / positiveUniform;
    }

    private void insertEntry(Entry entry) {
        entries.add(entry);
        byteCount += entry.encodedSample().length;
        while (entries.size() > capacityFraction * MAX_SAMPLES || byteCount > capacityFraction * MAX_BYTES) {
            Entry evicted = entries.remove();
            byteCount -= evicted.encodedSample().length;
            threshold = evicted.priority();
        }
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    /** Encodes the retained samples and clears the sampler. Returns an empty array if there are none. */
    public byte[] drain() {
        byte[] encoded = isEmpty()
                ? new byte[0]
                : StateSerializer.save(this::writeEntries).toByteArray();
        clear();
        return encoded;
    }

    private void writeEntries(StateSerializer serializer) {
        serializer.readOrWrite(FORMAT_VERSION);
        serializer.readOrWrite(offeredCount);
        serializer.readOrWrite(entries.size());
        for (Entry entry : getEntriesInOrder()) {
            serializer.readOrWrite(computeAdjustedWeight(entry));
            serializer.readOrWrite(entry.encodedSample());
        }
    }

    private List<Entry> getEntriesInOrder() {
        return entries.stream()
                .sorted(Comparator.comparingLong(Entry::sequenceNumber))
                .toList();
    }

    /**
     * Returns the samples with each partition's in training order and interleaved evenly, so that every sublist has the
     * same partition mix.
     */
    public List<Sample> getInterleavedSamples() {
        record PositionedSample(Sample sample, double position) {}
        Map<Integer, Double> totalWeights =
                entries.stream().collect(groupingBy(Entry::partition, summingDouble(this::computeAdjustedWeight)));
        Map<Integer, Double> cumulativeWeights = new HashMap<>();
        List<PositionedSample> positionedSamples = new ArrayList<>();
        for (Entry entry : getEntriesInOrder()) {
            Sample sample = decodeSample(entry.encodedSample());
            sample.weight = computeAdjustedWeight(entry);
            double midpoint =
                    cumulativeWeights.merge(entry.partition(), sample.weight, Double::sum) - sample.weight / 2;
            positionedSamples.add(
                    new PositionedSample(sample, midpoint / requireNonNull(totalWeights.get(entry.partition()))));
        }
        return positionedSamples.stream()
                .sorted(Comparator.comparingDouble(PositionedSample::position))
                .map(PositionedSample::sample)
                .toList();
    }

    /** Returns the entry's weight divided by its inclusion probability. */
    private double computeAdjustedWeight(Entry entry) {
        return entry.weight() * Math.max(1, threshold / entry.importance());
    }

    void clear() {
        entries.clear();
        byteCount = offeredCount = 0;
        surprisalSum = threshold = 0;
    }

    private static Sample decodeSample(byte[] encodedSample) {
        Sample sample = createEmptySample();
        StateSerializer.load(StoredState.of(encodedSample), serializer -> serialize(sample, serializer));
        return sample;
    }

    private static Sample createEmptySample() {
        return new Sample(new FeatureList(), new FeatureList());
    }

    private static void serialize(Sample sample, StateSerializer serializer) {
        sample.serializeFeatures(serializer);
        sample.label = serializer.readOrWrite(sample.label);
        if (serializer.readOrWrite(sample.className != null)) {
            sample.className = serializer.readOrWrite(String.valueOf(sample.className));
        }
    }
}

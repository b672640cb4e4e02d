package io.mcgd.task.rl;

import io.mcgd.features.DeferredScalingEncoder;
import io.mcgd.math.SparseVector;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;

/**
 * A ring buffer of the latest transitions of all trajectories, addressed by sequential id. Each is linked to the
 * previous and next transition of its trajectory.
 */
final class ReplayBuffer implements Checkpointed {
    /** Keeps a checkpoint within the topic's size limit, for observations of any dimension. */
    private static final int MAX_STORED_VALUES = 3 << 20;

    // Record layout: these header fields, the observation, then the next observation unless the transition is terminal.
    private static final int OUTPUT = 0;
    private static final int REWARD = 1;
    private static final int RATIO = 2;
    private static final int PREVIOUS_ID = 3;
    private static final int NEXT_ID = 4;
    private static final int NEXT_OBSERVATION_OFFSET = 5;
    private static final int HEADER_LENGTH = 6;
    private static final double[] EMPTY = {};

    private final DeferredScalingEncoder encoder;
    private final double[][] records;
    private long oldestId;
    private long endId;
    private long storedValueCount;
    private boolean offPolicy;
    private double squaredRatioSum;
    private double maxRatio = 1;

    ReplayBuffer(int capacity, DeferredScalingEncoder encoder) {
        this.encoder = encoder;
        records = new double[capacity][];
        Arrays.fill(records, EMPTY);
    }

    long add(EncodedTransition transition) {
        int nextObservationOffset = HEADER_LENGTH + getPackedLength(transition.observation);
        int length = nextObservationOffset + (transition.terminal ? 0 : getPackedLength(transition.nextObservation));
        double[] record = EMPTY;
        while (endId > oldestId
                && (endId - oldestId == records.length || storedValueCount + length > MAX_STORED_VALUES)) {
            record = removeOldest();
        }
        record = record.length == length ? record : new double[length];
        record[OUTPUT] = transition.output;
        record[REWARD] = transition.reward;
        record[RATIO] = transition.importanceRatio;
        record[PREVIOUS_ID] = (double) transition.previousId;
        record[NEXT_ID] = (double) EncodedTransition.NO_ID;
        record[NEXT_OBSERVATION_OFFSET] = nextObservationOffset;
        pack(transition.observation, record, HEADER_LENGTH);
        if (!transition.terminal) {
            pack(transition.nextObservation, record, nextObservationOffset);
        }
        if (contains(transition.previousId)) {
            getRecord(transition.previousId)[NEXT_ID] = (double) endId;
        }
        records[getRecordIndex(endId)] = record;
        storedValueCount += length;
        squaredRatioSum += transition.importanceRatio * transition.importanceRatio;
        offPolicy |= transition.importanceRatio != 1;
        maxRatio = Math.max(maxRatio, transition.importanceRatio);
        return endId++;
    }

    private double[] removeOldest() {
        double[] record = getRecord(oldestId);
        records[getRecordIndex(oldestId++)] = EMPTY;
        storedValueCount -= record.length;
        squaredRatioSum -= record[RATIO] * record[RATIO];
        return record;
    }

    void removeBefore(long transitionId) {
        while (oldestId < transitionId) {
            removeOldest();
        }
    }

    long getOldestId() {
        return oldestId;
    }

    /** Returns the id that the next added transition will get. */
    long getEndId() {
        return endId;
    }

    private static int getPackedLength(SparseVector row) {
        return 2 * row.size - row.denseSize;
    }

    private static void pack(SparseVector row, double[] record, int from) {
        System.arraycopy(row.values, 0, record, from, row.denseSize);
        for (int k = row.denseSize, offset = from + row.denseSize; k < row.size; k++, offset += 2) {
            record[offset] = row.indices[k];
            record[offset + 1] = row.values[k];
        }
    }

    private SparseVector unpack(double[] record, int from, int to, SparseVector destination) {
        destination.reset(encoder.getDenseSize());
        System.arraycopy(record, from, destination.values, 0, destination.denseSize);
        for (int offset = from + destination.denseSize; offset < to; offset += 2) {
            destination.add((int) record[offset], record[offset + 1]);
        }
        encoder.scale(destination);
        return destination;
    }

    private int getRecordIndex(long transitionId) {
        return (int) (transitionId % records.length);
    }

    private double[] getRecord(long transitionId) {
        return records[getRecordIndex(transitionId)];
    }

    boolean contains(long transitionId) {
        return transitionId >= oldestId;
    }

    /** Maps {@code position} in [-1, 1) linearly to a stored id; -1 is the oldest. */
    long selectId(double position) {
        return oldestId + (long) ((position + 1) / 2 * (double) (endId - oldestId));
    }

    /** Returns whether any transition so far had an importance ratio other than 1. */
    boolean isOffPolicy() {
        return offPolicy;
    }

    double getMeanSquaredRatio() {
        return squaredRatioSum / (double) (endId - oldestId);
    }

    /** Returns the maximum importance ratio so far, and at least 1. */
    double getMaxRatio() {
        return maxRatio;
    }

    /** Reads the observation into {@code destination}, with the current feature scaling applied. */
    SparseVector readObservation(long transitionId, SparseVector destination) {
        return unpack(
                getRecord(transitionId),
                HEADER_LENGTH,
                (int) getRecord(transitionId)[NEXT_OBSERVATION_OFFSET],
                destination);
    }

    SparseVector readNextObservation(long transitionId, SparseVector destination) {
        return unpack(
                getRecord(transitionId),
                (int) getRecord(transitionId)[NEXT_OBSERVATION_OFFSET],
                getRecord(transitionId).length,
                destination);
    }

    boolean isTerminal(long transitionId) {
        return getRecord(transitionId)[NEXT_OBSERVATION_OFFSET] == getRecord(transitionId).length;
    }

    int getOutput(long transitionId) {
        return (int) getRecord(transitionId)[OUTPUT];
    }

    double getReward(long transitionId) {
        return getRecord(transitionId)[REWARD];
    }

    double getRatio(long transitionId) {
        return getRecord(transitionId)[RATIO];
    }

    long getPreviousId(long transitionId) {
        return (long) getRecord(transitionId)[PREVIOUS_ID];
    }

    long getNextId(long transitionId) {
        return (long) getRecord(transitionId)[NEXT_ID];
    }

    @Override
    public void serialize(StateSerializer serializer) {
        oldestId = serializer.readOrWrite(oldestId);
        endId = serializer.readOrWrite(endId);
        storedValueCount = serializer.readOrWrite(storedValueCount);
        offPolicy = serializer.readOrWrite(offPolicy);
        squaredRatioSum = serializer.readOrWrite(squaredRatioSum);
        maxRatio = serializer.readOrWrite(maxRatio);
        for (long transitionId = oldestId; transitionId < endId; transitionId++) {
            records[getRecordIndex(transitionId)] = serializer.readOrWrite(getRecord(transitionId));
        }
    }
}

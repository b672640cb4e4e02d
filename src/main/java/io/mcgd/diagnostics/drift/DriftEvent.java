package io.mcgd.diagnostics.drift;

import io.mcgd.state.StateSerializer;

/**
 * The shift of the mean gradient at a reference model that triggered a drift event.
 *
 * @param baselineMean the mean gradient before the event
 * @param spanBlockCount the number of blocks over which the shift was detected
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record DriftEvent(double[] baselineMean, double squaredShift, int blockSize, int spanBlockCount) {
    static final DriftEvent NONE = new DriftEvent(new double[0], 0, 0, 0);

    DriftEvent serialize(StateSerializer serializer) {
        return new DriftEvent(
                serializer.readOrWrite(baselineMean),
                serializer.readOrWrite(squaredShift),
                serializer.readOrWrite(blockSize),
                serializer.readOrWrite(spanBlockCount));
    }
}

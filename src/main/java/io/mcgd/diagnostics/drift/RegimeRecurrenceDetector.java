package io.mcgd.diagnostics.drift;

import io.mcgd.diagnostics.gradient.BatchMeansBuffer;
import io.mcgd.diagnostics.gradient.ReferenceModel;
import io.mcgd.math.Kernels;
import io.mcgd.model.Model;
import io.mcgd.objective.Loss;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;

/**
 * Distinguishes a slowly mixing chain from drift. One switch of a hidden state is indistinguishable from a change of
 * the true model, but a chain revisits its states. After a drift event, the old reference model is therefore retained
 * to test whether its mean gradient returns to the baseline. One return may be a fault and its repair, and a random
 * walk of the true model may return twice, so three returns are required.
 */
public final class RegimeRecurrenceDetector implements Checkpointed {
    private static final int MIN_RETURN_COUNT = 3;

    /** In the drift detector's blocks. A regime that lasts longer justifies relearning, even if it recurs. */
    private static final int MAX_DWELL_BLOCKS = 128;

    /**
     * RETURN_THRESHOLD and SHIFT_THRESHOLD are fractions of {@code squaredShift}. The gap between them is hysteresis,
     * so that noise is not counted as a regime switch.
     */
    private static final double RETURN_THRESHOLD = 0.15;

    private static final double SHIFT_THRESHOLD = 0.6;

    private static final Kernels KERNELS = Kernels.FASTEST;

    public final ReferenceModel reference;

    private final boolean isScalarLinear;
    private BatchMeansBuffer blocks;
    private DriftEvent driftEvent = DriftEvent.NONE;
    private boolean active;
    private boolean shifted;
    private int returnCount;
    private int dwellBlockCount;
    private int shiftedBlockCount;
    private double squaredShift;
    private long sampleCount;

    public RegimeRecurrenceDetector(Model model, Loss loss, boolean isScalarLinear) {
        this.isScalarLinear = isScalarLinear;
        reference = new ReferenceModel(model, loss);
        blocks = new BatchMeansBuffer(DriftDetector.MAX_SPAN_BLOCKS, isScalarLinear);
    }

    public boolean isActive() {
        return active;
    }

    /**
     * Starts monitoring for returns. Does nothing if already active, because a chain may visit many states before it
     * returns to the baseline.
     */
    public void start(ReferenceModel driftReference, DriftEvent event) {
        if (!active) {
            reference.copyFrom(driftReference);
            driftEvent = event;
            active = shifted = true;
            returnCount = dwellBlockCount = shiftedBlockCount = 0;
            squaredShift = 0;
            sampleCount = 0;
        }
    }

    public void stop() {
        active = false;
        reference.clear();
        blocks = new BatchMeansBuffer(DriftDetector.MAX_SPAN_BLOCKS, isScalarLinear);
    }

    /** Adds the gradient that {@code reference} last evaluated. */
    public void add() {
        reference.getGradient().addTo(blocks.sketch);
    }

    /**
     * Counts a sample, whether or not its gradient was added, and returns whether recurrence was detected, which stops
     * the monitoring.
     */
    public boolean advance() {
        sampleCount++;
        if (!blocks.advance(driftEvent.blockSize())) {
            return false;
        }
        if (blocks.getBlockCount() >= driftEvent.spanBlockCount()) {
            updateRegime(computeSquaredDistanceFromBaseline());
        }
        if (returnCount == MIN_RETURN_COUNT || ++dwellBlockCount > MAX_DWELL_BLOCKS) {
            stop();
        }
        return returnCount == MIN_RETURN_COUNT;
    }

    private void updateRegime(double squaredDistance) {
        if (squaredShift == 0) {
            // DriftDetector reports as early as possible, so driftEvent underestimates a large shift.
            squaredShift = Math.max(driftEvent.squaredShift(), squaredDistance);
        }
        shiftedBlockCount = squaredDistance > SHIFT_THRESHOLD * squaredShift ? shiftedBlockCount + 1 : 0;
        if (shifted
                ? squaredDistance < RETURN_THRESHOLD * squaredShift
                : shiftedBlockCount >= driftEvent.spanBlockCount()) {
            shifted = !shifted;
            returnCount += shifted ? 0 : 1;
            dwellBlockCount = 0;
        }
    }

    private double computeSquaredDistanceFromBaseline() {
        double[] difference = new double[Math.max(driftEvent.baselineMean().length, blocks.getDimension())];
        KERNELS.addScaled(difference, -1, driftEvent.baselineMean(), 0, driftEvent.baselineMean().length);
        for (int age = 0; age < driftEvent.spanBlockCount(); age++) {
            KERNELS.addScaled(
                    difference, 1.0 / driftEvent.spanBlockCount(), blocks.getMean(age), 0, blocks.getDimension());
        }
        return KERNELS.dot(difference, difference, difference.length);
    }

    /** Returns the mean number of samples between returns, for the recurrence that {@link #advance} last reported. */
    public long getCycleLength() {
        return sampleCount / MIN_RETURN_COUNT;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        active = serializer.readOrWrite(active);
        if (active) {
            reference.serialize(serializer);
            blocks.serialize(serializer);
            driftEvent = driftEvent.serialize(serializer);
            shifted = serializer.readOrWrite(shifted);
            returnCount = serializer.readOrWrite(returnCount);
            dwellBlockCount = serializer.readOrWrite(dwellBlockCount);
            shiftedBlockCount = serializer.readOrWrite(shiftedBlockCount);
            squaredShift = serializer.readOrWrite(squaredShift);
            sampleCount = serializer.readOrWrite(sampleCount);
        }
    }
}

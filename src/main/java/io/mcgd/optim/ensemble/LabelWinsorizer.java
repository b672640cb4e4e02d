package io.mcgd.optim.ensemble;

import io.mcgd.math.WindowedQuantileSketch;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;

/**
 * Winsorizes regression labels to the bounds of a {@link WindowedQuantileSketch}. A long incident gets within these
 * bounds, so the class also detects when the bounds have shrunk far below the labels that the model was trained on.
 */
final class LabelWinsorizer implements Checkpointed {
    private static final int WINDOW_SIZE = 1 << 20;

    /** The quantiles of fewer labels are too noisy to use. */
    private static final int MIN_LABEL_COUNT = 24;

    /** Winsorized outliers alone give a ratio of at most 7. */
    private static final double MAX_TRAINED_RANGE_RATIO = 16;

    private final WindowedQuantileSketch sketch = new WindowedQuantileSketch(WINDOW_SIZE);

    // The extremes of the winsorized labels since the last incident.
    private double trainedMin = Double.POSITIVE_INFINITY;
    private double trainedMax = Double.NEGATIVE_INFINITY;

    /** Widens the bounds if {@code prediction} is far outside the quantiles, since features can explain a label. */
    double addAndWinsorize(double label, double prediction) {
        sketch.add(label);
        double winsorized = sketch.getCount() < MIN_LABEL_COUNT ? label : sketch.winsorize(label);
        if (winsorized < trainedMin) {
            trainedMin = winsorized;
        }
        if (winsorized > trainedMax) {
            trainedMax = winsorized;
        }
        if (winsorized == label) {
            return label;
        }
        // The prediction is the midpoint between the opposite quantile and the widened bound.
        return label > winsorized
                ? Math.clamp(2 * prediction - sketch.getLowQuantile(), winsorized, label)
                : Math.clamp(2 * prediction - sketch.getHighQuantile(), label, winsorized);
    }

    /** Returns true once for each incident, when its labels are no longer within the quantiles. */
    boolean detectPastIncident() {
        double range = sketch.getRange();
        if (getTrainedRange() > MAX_TRAINED_RANGE_RATIO * range && range > 0 && sketch.getCount() >= MIN_LABEL_COUNT) {
            trainedMin = sketch.getLowQuantile();
            trainedMax = sketch.getHighQuantile();
            return true;
        }
        return false;
    }

    double getTrainedRange() {
        return trainedMax - trainedMin;
    }

    double getTrainedMidrange() {
        return (trainedMin + trainedMax) / 2;
    }

    @Override
    public int getStateVersion() {
        return 2;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        if (serializer.getSectionVersion() == 1) {
            // Version 1 has five scalars, from which no quantiles follow.
            for (int field = 0; field < 5; field++) {
                serializer.readOrWrite(0L);
            }
            return;
        }
        serializer.readOrWriteSection("sketch", sketch);
        trainedMin = serializer.readOrWrite(trainedMin);
        trainedMax = serializer.readOrWrite(trainedMax);
    }
}

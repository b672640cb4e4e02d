package io.mcgd.features;

import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;

/** A trajectory's last labels, newest first, as numeric values or class indices. NaN where a label is missing. */
public class LabelHistory implements Checkpointed {
    private double[] labels;

    public LabelHistory(int lagCount) {
        labels = new double[Math.max(1, lagCount)];
        Arrays.fill(labels, Double.NaN);
    }

    public void push(double label) {
        System.arraycopy(labels, 0, labels, 1, labels.length - 1);
        labels[0] = label;
    }

    /** Lag 1 is the newest. */
    public double get(int lag) {
        return labels[lag - 1];
    }

    /** Returns the newest label that is not missing, or NaN if all are. */
    public double getNewestKnown() {
        for (double label : labels) {
            if (!Double.isNaN(label)) {
                return label;
            }
        }
        return Double.NaN;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        labels = serializer.readOrWrite(labels);
    }
}

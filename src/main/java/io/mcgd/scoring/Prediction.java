package io.mcgd.scoring;

import com.alibaba.fastjson2.JSONWriter;
import io.mcgd.config.PredictionType;
import io.mcgd.objective.Link;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * A regression value, the positive class's probability, each class's probability, or the best action. Instances are
 * mutable and reused.
 */
public final class Prediction {
    private final PredictionType type;
    private final Link link;
    private final List<String> classes;
    private double[] values = new double[1];
    private int valueCount;

    /** {@code classes} names the outputs, and may grow later. */
    private Supplier<List<String>> missingFieldSource = List::of;

    public Prediction(PredictionType type, List<String> classes) {
        this.type = type;
        link = type.getLink();
        this.classes = classes;
    }

    /** Applies the link function to the first {@code outputCount} raw model outputs and stores the result. */
    public void setOutputs(double[] outputs, int outputCount) {
        if (outputCount > values.length) {
            values = new double[outputCount];
        }
        valueCount = outputCount;
        link.apply(outputs, 0, valueCount, values);
    }

    /** Returns the regression value, the probability of the positive class, or the best action. */
    public double getValue() {
        return isAction() ? getBestAction() : values[0];
    }

    public boolean isAction() {
        return type == PredictionType.ACTION_VALUES;
    }

    /** Returns the action with the highest value; ties go to the lowest action number. */
    public int getBestAction() {
        int bestIndex = 0;
        for (int i = 1; i < valueCount; i++) {
            if (values[i] > values[bestIndex]
                    || (values[i] == values[bestIndex] && getActionAt(i) < getActionAt(bestIndex))) {
                bestIndex = i;
            }
        }
        return getActionAt(bestIndex);
    }

    private int getActionAt(int outputIndex) {
        return Integer.parseInt(classes.get(outputIndex));
    }

    /** Returns the values indexed by action number; NaN for an action not seen in training. */
    public double[] getActionValues() {
        double[] valuesByAction = new double
                [IntStream.range(0, valueCount).map(this::getActionAt).max().orElse(-1) + 1];
        Arrays.fill(valuesByAction, Double.NaN);
        for (int i = 0; i < valueCount; i++) {
            valuesByAction[getActionAt(i)] = values[i];
        }
        return valuesByAction;
    }

    public Map<String, Double> getProbabilities() {
        Map<String, Double> probabilities = new LinkedHashMap<>();
        for (int i = 0; link == Link.SOFTMAX && i < valueCount; i++) {
            probabilities.put(classes.get(i), values[i]);
        }
        return probabilities;
    }

    public double computeLoss(double target) {
        return link.computeLoss(values, valueCount, target);
    }

    public double computeError(double target) {
        return link.computeError(values, valueCount, target);
    }

    /** Writes the prediction as a JSON value. Non-finite numbers are written as null. */
    public void writeTo(JSONWriter json) {
        if (isAction()) {
            json.writeInt32(getBestAction());
            return;
        }
        if (link != Link.SOFTMAX) {
            json.writeDouble(values[0]);
            return;
        }
        json.startObject();
        for (int i = 0; i < valueCount; i++) {
            json.writeName(classes.get(i));
            json.writeColon();
            json.writeDouble(values[i]);
        }
        json.endObject();
    }

    void setMissingFieldSource(Supplier<List<String>> source) {
        missingFieldSource = source;
    }

    /** Returns the first of the model's fields and lags that the scored record lacked. */
    public List<String> getMissingFields() {
        return missingFieldSource.get();
    }
}

package io.mcgd.evaluation;

import io.mcgd.objective.ScalarLoss;
import io.mcgd.state.StateSerializer;

/**
 * Estimates the constant that minimizes the loss on the labels so far (for example their median), by averaged
 * stochastic gradient descent.
 */
final class ConstantBaseline {
    /** A larger factor biases the average when the label distribution is skewed. */
    private static final double STEP_SIZE_FACTOR = 0.2;

    final ScalarLoss loss;

    private long labelCount;
    private double iterate;
    private double average;
    private double totalWeight;
    private double distanceSum;
    private double absoluteGradientSum;

    ConstantBaseline(ScalarLoss loss) {
        this.loss = loss;
    }

    double getValue() {
        return average;
    }

    void add(double label, double weight) {
        if (labelCount++ == 0) {
            iterate = label;
        }
        double gradient = loss.slope(iterate, label);
        double distance = Math.abs(label - iterate);
        totalWeight += weight;
        distanceSum += weight * distance;
        absoluteGradientSum += weight * Math.abs(gradient);
        if (absoluteGradientSum > 0) {
            // distanceSum / absoluteGradientSum puts the update in the units of the labels, for any loss.
            double stepSize = STEP_SIZE_FACTOR
                    * distanceSum
                    / absoluteGradientSum
                    * Math.sqrt((double) labelCount)
                    * weight
                    / totalWeight;
            iterate -= Math.copySign(Math.min(distance, stepSize * Math.abs(gradient)), gradient);
        }
        average += (iterate - average) * 2 / (double) (labelCount + 1);
    }

    void clear() {
        labelCount = 0;
        iterate = average = totalWeight = distanceSum = absoluteGradientSum = 0;
    }

    void serialize(StateSerializer serializer) {
        labelCount = serializer.readOrWrite(labelCount);
        iterate = serializer.readOrWrite(iterate);
        average = serializer.readOrWrite(average);
        totalWeight = serializer.readOrWrite(totalWeight);
        distanceSum = serializer.readOrWrite(distanceSum);
        absoluteGradientSum = serializer.readOrWrite(absoluteGradientSum);
    }
}

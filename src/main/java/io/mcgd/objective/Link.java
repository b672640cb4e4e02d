package io.mcgd.objective;

/**
 * Link function: maps a model's outputs to a prediction, and scores the prediction independently of the training loss.
 */
public enum Link {
    IDENTITY,
    SIGMOID,
    SOFTMAX;

    /** Keeps the log loss finite when the true class has a predicted probability of 0. */
    private static final double MIN_PROBABILITY = 1e-15;

    public static double sigmoid(double z) {
        return 1 / (1 + Math.exp(-z));
    }

    /**
     * Maps {@code count} outputs from {@code offset} to the same indices of {@code destination}, which may be {@code
     * outputs}.
     */
    public void apply(double[] outputs, int offset, int count, double[] destination) {
        switch (this) {
            case IDENTITY -> {
                for (int i = offset; i < offset + count; i++) {
                    destination[i] = outputs[i];
                }
            }
            case SIGMOID -> destination[offset] = sigmoid(outputs[offset]);
            case SOFTMAX -> softmax(outputs, offset, offset + count, destination);
        }
    }

    private static void softmax(double[] outputs, int from, int to, double[] destination) {
        double max = findMax(outputs, from, to);
        double sum = 0;
        for (int i = from; i < to; i++) {
            destination[i] = Math.exp(outputs[i] - max);
            sum += destination[i];
        }
        double inverseSum = 1 / sum;
        for (int i = from; i < to; i++) {
            destination[i] *= inverseSum;
        }
    }

    static double findMax(double[] values, int from, int to) {
        double max = Double.NEGATIVE_INFINITY;
        for (int i = from; i < to; i++) {
            // Faster than Math.max. A NaN still propagates through the caller's sum.
            if (values[i] > max) {
                max = values[i];
            }
        }
        return max;
    }

    /**
     * Returns the squared error or log loss. For {@link #SOFTMAX}, {@code target} is a class index and may be {@code
     * count} or more.
     */
    public double computeLoss(double[] prediction, int count, double target) {
        return switch (this) {
            case IDENTITY -> (prediction[0] - target) * (prediction[0] - target);
            case SIGMOID -> computeNegativeLogLikelihood(target > 0 ? prediction[0] : 1 - prediction[0]);
            case SOFTMAX -> computeNegativeLogLikelihood(target < count ? prediction[(int) target] : 0);
        };
    }

    private static double computeNegativeLogLikelihood(double probability) {
        return -Math.log(Math.max(probability, MIN_PROBABILITY));
    }

    /** Returns the absolute error for regression, and the 0-1 loss of the most probable class for classification. */
    public double computeError(double[] prediction, int count, double target) {
        return switch (this) {
            case IDENTITY -> Math.abs(prediction[0] - target);
            case SIGMOID -> (prediction[0] > 0.5) == (target > 0) ? 0 : 1;
            case SOFTMAX -> argmax(prediction, count) == target ? 0 : 1;
        };
    }

    private static int argmax(double[] probabilities, int count) {
        int best = count > 0 ? 0 : -1;
        for (int i = 1; i < count; i++) {
            best = probabilities[i] > probabilities[best] ? i : best;
        }
        return best;
    }
}

package io.mcgd.optim.mcgd;

import io.mcgd.math.DenseMatrix;
import io.mcgd.state.StateSerializer;

/**
 * Lets MCGD shrink and average all weights without visiting them. The iterate is {@code scale * v}, and the
 * step-weighted sum of past iterates is {@code u + scaledStepSum * v}, where v and u are stored for each weight.
 *
 * <p>When {@code scale} is small, that sum loses precision to cancellation. The epoch then ends: {@code scale} and
 * {@code scaledStepSum} are recorded and reset, and are applied to each weight on its next use.
 */
final class LazyScaleFactor {
    static final double MIN_SCALE = 1e-4;

    /** After this many epochs, the remainder of v is far below the floating-point precision of later updates. */
    static final int MAX_SIGNIFICANT_EPOCHS = 8;

    double scale = 1;
    double scaledStepSum;

    /** The sum of the step sizes so far. */
    double stepSum;

    /** One row per completed epoch: its {@code scale} and its {@code scaledStepSum}. */
    final DenseMatrix completedEpochs = new DenseMatrix(0, 2);

    int getEpoch() {
        return completedEpochs.getRowCount();
    }

    /** Adds the current iterate to the average, with weight {@code stepSize}. */
    void addIterateToAverage(double stepSize) {
        scaledStepSum += stepSize * scale;
        stepSum += stepSize;
    }

    void endEpoch() {
        int epoch = getEpoch();
        completedEpochs.resize(epoch + 1);
        completedEpochs.add(epoch, 0, scale);
        completedEpochs.add(epoch, 1, scaledStepSum);
        scale = 1;
        scaledStepSum = 0;
    }

    /** Returns the factor by which v is multiplied between {@code fromEpoch} and {@code toEpoch}. */
    double computeCumulativeScale(int fromEpoch, int toEpoch) {
        if (toEpoch - fromEpoch > MAX_SIGNIFICANT_EPOCHS) {
            return 0;
        }
        double cumulativeScale = 1;
        for (int epoch = fromEpoch; epoch < toEpoch; epoch++) {
            cumulativeScale *= completedEpochs.get(epoch, 0);
        }
        return cumulativeScale;
    }

    /** Returns the multiple of v, as of {@code fromEpoch}, that is added to u by {@code toEpoch}. */
    double computeSumCoefficient(int fromEpoch, int toEpoch) {
        double sum = 0;
        double cumulativeScale = 1;
        for (int epoch = fromEpoch; epoch < Math.min(toEpoch, fromEpoch + MAX_SIGNIFICANT_EPOCHS); epoch++) {
            sum += cumulativeScale * completedEpochs.get(epoch, 1);
            cumulativeScale *= completedEpochs.get(epoch, 0);
        }
        return sum;
    }

    void serialize(StateSerializer serializer) {
        scale = serializer.readOrWrite(scale);
        scaledStepSum = serializer.readOrWrite(scaledStepSum);
        stepSum = serializer.readOrWrite(stepSum);
        completedEpochs.serialize(serializer);
    }
}

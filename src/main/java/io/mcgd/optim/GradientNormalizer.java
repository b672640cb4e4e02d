package io.mcgd.optim;

import io.mcgd.math.DecayingMean;
import io.mcgd.math.Kernels;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;

/** Normalizes the gradients of a hidden layer by their running root mean square, and clips those that far exceed it. */
public final class GradientNormalizer implements Checkpointed {
    private final double maxSquaredRatio;
    private final DecayingMean runningMeanSquare = new DecayingMean();
    private double meanSquare;

    /**
     * Creates a normalizer.
     *
     * @param maxRatio the largest root mean square of a normalized gradient
     */
    public GradientNormalizer(double maxRatio) {
        maxSquaredRatio = maxRatio * maxRatio;
    }

    /** Adds {@code gradient} to the running mean, and returns the square of the number to divide it by. */
    public double updateSquaredDivisor(double[] gradient) {
        meanSquare = Kernels.FASTEST.dot(gradient, gradient, gradient.length) / gradient.length;
        return Math.max(runningMeanSquare.add(meanSquare), meanSquare / maxSquaredRatio);
    }

    /** Returns the mean square of the entries of the last gradient. */
    public double getLastMeanSquare() {
        return meanSquare;
    }

    public void clear() {
        runningMeanSquare.clear();
    }

    @Override
    public void serialize(StateSerializer serializer) {
        runningMeanSquare.serialize(serializer);
    }
}

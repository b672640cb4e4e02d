package io.mcgd.objective;

import java.util.Arrays;

/**
 * The dot product of the outputs with a coefficient vector, which is therefore its gradient. A semi-gradient method
 * computes that vector itself and descends on this loss. The target is unused. An instance is reused.
 */
public final class LinearLoss implements Loss {
    private double[] coefficients = new double[0];

    /** Sets all coefficients to zero, and returns the array for the caller to fill. */
    public double[] resetCoefficients(int outputCount) {
        if (coefficients.length == outputCount) {
            Arrays.fill(coefficients, 0);
        } else {
            coefficients = new double[outputCount];
        }
        return coefficients;
    }

    @Override
    public double computeLoss(double[] outputs, int offset, int count, double target) {
        double sum = 0;
        for (int output = 0; output < count; output++) {
            sum += coefficients[output] * outputs[offset + output];
        }
        return sum;
    }

    @Override
    public void computeGradients(double[] outputs, int offset, int count, double target, double[] gradients) {
        System.arraycopy(coefficients, 0, gradients, offset, count);
    }

    @Override
    public double computeSecantCurvature(double[] outputs, int offset, int count, double target, double[] gradients) {
        return 0;
    }

    @Override
    public Link getLink() {
        return Link.IDENTITY;
    }

    @Override
    public boolean isConvex() {
        return true;
    }
}

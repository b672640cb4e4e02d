package io.mcgd.objective;

/** Log loss over one output for each class. The target is the true class's index. */
public record SoftmaxLoss() implements Loss {
    @Override
    public double computeLoss(double[] outputs, int offset, int count, double target) {
        double maxLogit = Link.findMax(outputs, offset, offset + count);
        double sum = 0;
        for (int i = offset; i < offset + count; i++) {
            sum += Math.exp(outputs[i] - maxLogit);
        }
        return maxLogit + Math.log(sum) - outputs[offset + (int) target];
    }

    @Override
    public void computeGradients(double[] outputs, int offset, int count, double target, double[] gradients) {
        Link.SOFTMAX.apply(outputs, offset, count, gradients);
        gradients[offset + (int) target] -= 1;
    }

    @Override
    public double computeSecantCurvature(double[] outputs, int offset, int count, double target, double[] gradients) {
        int targetIndex = offset + (int) target;
        double logitGap = Link.findMax(outputs, offset, offset + count) - outputs[targetIndex];
        // The factor is 2 because the true class's logit increases while the competing logit decreases.
        return -2 * gradients[targetIndex] / (BinaryLoss.SATURATION_MARGIN + logitGap);
    }

    @Override
    public Link getLink() {
        return Link.SOFTMAX;
    }

    @Override
    public boolean isConvex() {
        return true;
    }
}

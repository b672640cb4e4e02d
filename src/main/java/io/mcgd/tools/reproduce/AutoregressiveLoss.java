package io.mcgd.tools.reproduce;

import io.mcgd.objective.BinaryLoss;
import io.mcgd.tools.sim.Autoregressive;
import java.util.stream.IntStream;
import org.apache.commons.numbers.gamma.Erf;

/**
 * The exact expected loss of a linear model on the autoregressive process. Under the stationary distribution, the
 * model's score and the label's latent score are jointly Gaussian, so the expectation is a one-dimensional integral.
 */
final class AutoregressiveLoss {
    private static final int QUADRATURE_NODE_COUNT = 100;

    /**
     * The integral runs over t = v^3 up to 8 standard deviations, which concentrates the quadrature nodes near the
     * decision boundary.
     */
    private static final double MAX_CUBE_ROOT = 2;

    private static final double MAX_OPTIMAL_SCORE_STD_DEV = 10;

    private final BinaryLoss loss;
    private final double[] normal;
    private final double[] deviations;
    private final double minLoss;

    AutoregressiveLoss(Autoregressive process, BinaryLoss loss) {
        this.loss = loss;
        normal = process.getNormal();
        deviations = process.computeStandardDeviations();
        minLoss = computeMinLoss(loss);
    }

    double computeExcessLoss(double[] weights) {
        double scoreStdDev = Math.sqrt(computeCovariance(weights, weights));
        double correlation = scoreStdDev == 0
                ? 0
                : computeCovariance(weights, normal) / (scoreStdDev * Math.sqrt(computeCovariance(normal, normal)));
        return computeExpectedLoss(loss, scoreStdDev, correlation) - minLoss;
    }

    /** The optimal weights are parallel to the normal, so a ternary search over their scale finds the minimum. */
    static double computeMinLoss(BinaryLoss loss) {
        double low = 0;
        double high = MAX_OPTIMAL_SCORE_STD_DEV;
        while (high - low > 1e-6) {
            double third = (high - low) / 3;
            if (computeExpectedLoss(loss, low + third, 1) < computeExpectedLoss(loss, high - third, 1)) {
                high -= third;
            } else {
                low += third;
            }
        }
        return computeExpectedLoss(loss, low, 1);
    }

    private double computeCovariance(double[] a, double[] b) {
        return IntStream.range(0, deviations.length)
                .mapToDouble(i -> a[i] * b[i] * deviations[i] * deviations[i])
                .sum();
    }

    /** Returns twice the integral over positive scores, because both losses are symmetric in the two classes. */
    private static double computeExpectedLoss(BinaryLoss loss, double scoreStdDev, double correlation) {
        double erfScale = correlation / Math.sqrt(2 * Math.max(0, 1 - correlation * correlation));
        double width = MAX_CUBE_ROOT / QUADRATURE_NODE_COUNT;
        double sum = 0;
        for (int node = 1; node <= QUADRATURE_NODE_COUNT; node++) {
            double cubeRoot = node * width;
            double t = cubeRoot * cubeRoot * cubeRoot;
            double positiveProbability = 0.5 + (0.5 - Autoregressive.FLIP_PROBABILITY) * Erf.value(erfScale * t);
            double conditionalLoss = positiveProbability * loss.value(scoreStdDev * t, 1)
                    + (1 - positiveProbability) * loss.value(scoreStdDev * t, 0);
            sum += conditionalLoss * Math.exp(-t * t / 2) * 3 * cubeRoot * cubeRoot * width;
        }
        return 2 * sum / Math.sqrt(2 * Math.PI);
    }
}

package io.mcgd.diagnostics.interval;

import io.mcgd.snapshot.ConfidenceInterval;
import io.mcgd.state.StateSerializer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Computes confidence intervals by random scaling (Lee, Liao, Seo and Shin, 2022). The fluctuation of the averaged
 * iterate along its path estimates its error, for any correlation between samples. The path is stored as at most 64
 * evenly spaced points, so a sample costs one comparison.
 */
public final class RandomScalingEstimator {
    private static final int MAX_POINTS = 64;
    private static final int MIN_POINTS = 24;
    private static final int INITIAL_SPACING = 64;

    /** The 97.5% quantile of the statistic's limiting distribution. */
    private static final double CRITICAL_VALUE = 6.747;

    private static final double BURN_IN_FRACTION = 0.1;
    private static final double MAX_AUTOCORRELATION = 0.95;

    /**
     * The served weights after {@code sampleCount} samples.
     *
     * @param stepSizeSum the sum of all step sizes up to this point
     */
    @SuppressWarnings("ArrayRecordComponent") // Points are never compared.
    private record Point(long sampleCount, double stepSizeSum, double[] weights) {}

    private final boolean stepWeighted;
    private final List<Point> points = new ArrayList<>();
    private long sampleCount;
    private long spacing = INITIAL_SPACING;

    /**
     * @param stepWeighted whether the served weights average the iterates weighted by step size, as opposed to
     *     uniformly
     */
    public RandomScalingEstimator(boolean stepWeighted) {
        this.stepWeighted = stepWeighted;
    }

    public void restart() {
        points.clear();
        sampleCount = 0;
        spacing = INITIAL_SPACING;
    }

    /** Counts a sample and returns whether the caller should now {@link #add} a point. */
    public boolean advance() {
        return (++sampleCount & (spacing - 1)) == 0;
    }

    public void add(double stepSizeSum, double[] weights) {
        points.add(new Point(sampleCount, stepSizeSum, weights));
        if (points.size() == MAX_POINTS) {
            spacing *= 2;
            points.removeIf(point -> point.sampleCount % spacing != 0);
        }
    }

    public long getSampleCount() {
        return sampleCount;
    }

    public boolean hasEnoughPoints() {
        return points.size() >= MIN_POINTS;
    }

    /** Returns the confidence interval of the weight at {@code index}, given the current served {@code weights}. */
    public ConfidenceInterval computeInterval(String featureName, int index, double[] weights) {
        double[] terms = stepWeighted ? computeIterateMeans(index) : computeContributions(index);
        double mean = Arrays.stream(terms).average().orElseThrow();
        // Small step sizes smooth the iterates, which would understate the path's variance.
        double autocorrelation = stepWeighted ? computeLagOneAutocorrelation(terms, mean) : 0;
        double partialSum = 0;
        double squaredPartialSums = 0;
        for (double term : terms) {
            partialSum += term - mean;
            double unsmoothed = partialSum + autocorrelation / (1 - autocorrelation) * (term - mean);
            squaredPartialSums += unsmoothed * unsmoothed;
        }
        double halfWidth = CRITICAL_VALUE * Math.sqrt(squaredPartialSums / terms.length) / terms.length;
        double estimate = stepWeighted ? mean : weights[index];
        return new ConfidenceInterval(featureName, estimate, estimate - halfWidth, estimate + halfWidth);
    }

    /** Returns the contribution of each segment between points to a uniformly weighted estimate. */
    private double[] computeContributions(int index) {
        return IntStream.range(0, points.size())
                .mapToDouble(i ->
                        (i + 1) * points.get(i).weights[index] - (i > 0 ? i * points.get(i - 1).weights[index] : 0))
                .toArray();
    }

    private double[] computeIterateMeans(int index) {
        return IntStream.range((int) (BURN_IN_FRACTION * points.size()), points.size())
                .mapToDouble(i -> computeMeanBetween(points.get(i - 1), points.get(i), index))
                .toArray();
    }

    private static double computeLagOneAutocorrelation(double[] terms, double mean) {
        double productSum = 0;
        double squareSum = Double.MIN_NORMAL;
        for (int i = 0; i < terms.length; i++) {
            productSum += i > 0 ? (terms[i] - mean) * (terms[i - 1] - mean) : 0;
            squareSum += (terms[i] - mean) * (terms[i] - mean);
        }
        return Math.clamp(productSum / squareSum, 0, MAX_AUTOCORRELATION);
    }

    /** Returns the mean of the iterates between two points, assuming a nearly constant step size between them. */
    private static double computeMeanBetween(Point from, Point to, int index) {
        double segmentStepSizeSum = to.stepSizeSum - from.stepSizeSum;
        double change = to.weights[index] - from.weights[index];
        return to.weights[index] + (segmentStepSizeSum > 0 ? change * from.stepSizeSum / segmentStepSizeSum : 0);
    }

    public void serialize(StateSerializer serializer) {
        sampleCount = serializer.readOrWrite(sampleCount);
        spacing = serializer.readOrWrite(spacing);
        int pointCount = serializer.readOrWrite(points.size());
        for (int i = 0; i < pointCount; i++) {
            Point point = serializer.isLoading() ? new Point(0, 0, new double[0]) : points.get(i);
            point = new Point(
                    serializer.readOrWrite(point.sampleCount),
                    serializer.readOrWrite(point.stepSizeSum),
                    serializer.readOrWrite(point.weights));
            if (serializer.isLoading()) {
                points.add(point);
            }
        }
    }
}

package io.mcgd.optim;

import io.mcgd.math.Kernels;
import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;

/** AdaGrad diagonal preconditioner: scales the step of each input by that input's accumulated curvature. */
public final class DiagonalPreconditioner implements Checkpointed {
    private static final double INITIAL_CURVATURE = 1;
    private static final double INTERCEPT_STEP_GAIN = 20;

    /** In standard deviations of the new scaling. */
    private static final double MAX_OLD_INPUT_MAGNITUDE = 8;

    private final WeightStore curvatureSums = WeightStore.create(0, 1);

    /** The last input, with each entry divided by the square root of its accumulated curvature. */
    public final SparseVector direction = new SparseVector();

    /** The change in the output for a unit step along {@link #direction}. */
    public double leverage;

    public void grow(int rowCount) {
        curvatureSums.resize(rowCount);
    }

    /**
     * Seeds the curvature for a warm start. Rows from {@code denseRowCount} on may be rare, so they get only its square
     * root.
     */
    public void initializeFromPrior(int denseRowCount, double priorCurvature) {
        for (int row = 0; row < curvatureSums.getRowCount(); row++) {
            curvatureSums.add(row, 0, row < denseRowCount ? priorCurvature : Math.sqrt(priorCurvature));
        }
    }

    public void computeDirection(SparseVector x, double curvature) {
        direction.copyIndicesFrom(x);
        curvatureSums.addSquaresAndNormalize(x, curvature, INITIAL_CURVATURE, direction.values);
        leverage = Kernels.FASTEST.dot(x.values, direction.values, x.size);
    }

    /**
     * Enlarges the intercept's early steps, so that it absorbs the mean as it does under {@link NewtonPreconditioner}.
     */
    public void increaseInterceptStep(SparseVector x, int row) {
        double increment = INTERCEPT_STEP_GAIN * x.values[row] / (getCurvatureSum(row) + INITIAL_CURVATURE);
        direction.values[row] += increment;
        leverage += increment * x.values[row];
    }

    /** Clamps instead of scaling, so that a rare input keeps the little curvature that it has accumulated. */
    public void clampCurvatureSums(double maxCurvatureSum) {
        for (int row = 0; row < curvatureSums.getRowCount(); row++) {
            curvatureSums.set(row, 0, Math.min(getCurvatureSum(row), maxCurvatureSum));
        }
    }

    /**
     * Returns whether a rescaling {@code old = factor * new + shift} puts the earlier values of an input far outside its
     * current range. Their curvature would then outweigh all later samples.
     */
    public static boolean invalidatesCurvature(double factor, double shift) {
        return Math.hypot(1, shift) > MAX_OLD_INPUT_MAGNITUDE * factor;
    }

    public void addCurvature(int row, double curvature) {
        curvatureSums.add(row, 0, curvature);
    }

    /** Returns the factor that {@link #computeDirection} applies to input {@code row}. */
    public double getStepScale(int row) {
        return 1 / Math.sqrt(getCurvatureSum(row) + INITIAL_CURVATURE);
    }

    public void clearRow(int row) {
        curvatureSums.set(row, 0, 0);
    }

    public double getCurvatureSum(int row) {
        return curvatureSums.get(row, 0);
    }

    @Override
    public void serialize(StateSerializer serializer) {
        curvatureSums.serialize(serializer);
    }
}

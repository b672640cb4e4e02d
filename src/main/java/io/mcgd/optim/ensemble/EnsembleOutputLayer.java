package io.mcgd.optim.ensemble;

import io.mcgd.math.CopyOnWriteMatrix;
import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.optim.DiagonalPreconditioner;
import io.mcgd.optim.NewtonPreconditioner;
import io.mcgd.optim.TrainableLayer;
import io.mcgd.optim.WeightInitializer;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;

/**
 * An output layer that stores the weights of all experts (see {@link ExpertConfigs}) in one matrix. Its output is that
 * of an intercept-only base model plus a weighted sum of the experts' residuals from it. One stacking regressor is
 * fitted to the live experts and another to their frozen copies. Each combination is again a linear model.
 *
 * <p>Output arrays are in expert-major order, with the base model last.
 */
final class EnsembleOutputLayer extends TrainableLayer {
    private static final StackingRegressor.Config LIVE_STACKING_CONFIG =
            new StackingRegressor.Config(true, 5, 0, 0.5, 1e5);
    private static final StackingRegressor.Config SERVED_STACKING_CONFIG =
            new StackingRegressor.Config(false, 100, 1, 1, 1e7);

    final StackingRegressor liveStacker =
            new StackingRegressor(ExpertConfigs.COUNT, ExpertConfigs.NEWTON, LIVE_STACKING_CONFIG);
    final StackingRegressor servedStacker =
            new StackingRegressor(ExpertConfigs.COUNT, ExpertConfigs.NEWTON, SERVED_STACKING_CONFIG);
    final ExpertOutputs liveOutputs = new ExpertOutputs();
    final ExpertOutputs frozenOutputs = new ExpertOutputs();
    final DiagonalPreconditioner diagonal = new DiagonalPreconditioner();
    final NewtonPreconditioner newton;
    final NewtonMiniBatch miniBatch;
    StaleHistoryDetector staleHistoryDetector;
    final int interceptRow;
    int outputCount;

    /** The total weight of the iterates in the averaging expert. */
    double averageWeightSum;

    private final CopyOnWriteMatrix frozen;
    private double[] frozenStackingWeights = new double[ExpertConfigs.COUNT];
    private double frozenAverageWeightSum;
    private boolean frozenValid;

    @SuppressWarnings("UnusedVariable") // Prevents dead-code elimination of the prefetch reads.
    private double prefetchSink;

    /** The experts' outputs for the last input. */
    static final class ExpertOutputs {
        double[] experts = new double[0];
        double[] residuals = new double[0];
        double[] base = new double[0];

        private void resize(int outputCount) {
            experts = new double[(ExpertConfigs.COUNT + 1) * outputCount];
            residuals = new double[ExpertConfigs.COUNT * outputCount];
            base = Arrays.copyOf(base, outputCount);
        }

        private void computeResiduals(double averageWeightSum) {
            int outputCount = base.length;
            int baseOffset = ExpertConfigs.COUNT * outputCount;
            for (int output = 0; output < outputCount; output++) {
                int index = ExpertConfigs.AVERAGE * outputCount + output;
                experts[index] = experts[ExpertConfigs.DECAYING * outputCount + output]
                        - (averageWeightSum > 0 ? experts[index] / averageWeightSum : 0);
                experts[baseOffset + output] = base[output];
                for (index = output; index < baseOffset; index += outputCount) {
                    residuals[index] = experts[index] - base[output];
                }
            }
        }
    }

    EnsembleOutputLayer(int outputCount, int interceptRow, double maxWeightGrowth, WeightInitializer initializer) {
        super(ExpertConfigs.COUNT * outputCount, initializer, maxWeightGrowth);
        this.outputCount = outputCount;
        this.interceptRow = interceptRow;
        newton = new NewtonPreconditioner(interceptRow);
        miniBatch = new NewtonMiniBatch(outputCount);
        staleHistoryDetector = new StaleHistoryDetector(outputCount);
        frozen = new CopyOnWriteMatrix(
                WeightStore.create(0, matrix.getColumnCount()), CopyOnWriteMatrix.RowSource.of(matrix));
        liveOutputs.resize(outputCount);
        frozenOutputs.resize(outputCount);
    }

    @Override
    public void grow(int rowCount) {
        matrix.resize(rowCount);
        diagonal.grow(rowCount);
        newton.grow(rowCount);
    }

    @Override
    public void rescale(int row, double factor, int indicatorRow, double shift) {
        flushMiniBatch();
        super.rescale(row, factor, indicatorRow, shift);
        newton.rescale(row, factor, indicatorRow, shift);
        staleHistoryDetector.rescale(row, factor, indicatorRow, shift);
        if (DiagonalPreconditioner.invalidatesCurvature(factor, shift)) {
            diagonal.clearRow(row);
            newton.clearRow(row);
        }
    }

    @Override
    public void multiply(SparseVector x, double[] out) {
        matrix.multiply(x, liveOutputs.experts);
        liveOutputs.computeResiduals(averageWeightSum);
        liveStacker.combine(liveOutputs.base, liveOutputs.residuals, out);
    }

    @Override
    public void multiplyFrozen(SparseVector x, double[] out) {
        prefetch(x);
        frozen.multiply(x, frozenOutputs.experts);
        frozenOutputs.computeResiduals(frozenAverageWeightSum);
        StackingRegressor.combine(frozenStackingWeights, frozenOutputs.base, frozenOutputs.residuals, out);
    }

    /** Reads the memory that a step on the sparse entries of {@code x} needs, so that the cache misses overlap. */
    private void prefetch(SparseVector x) {
        double sum = 0;
        int copyIndexSum = 0;
        for (int k = x.denseSize; outputCount > 0 && k < x.size; k++) {
            int row = x.indices[k];
            sum += matrix.get(row, 0) + matrix.get(row, matrix.getColumnCount() - 1) + diagonal.getCurvatureSum(row);
            copyIndexSum += frozen.getCopyIndex(row);
        }
        prefetchSink = sum + copyIndexSum;
    }

    /** Treats the weights as trained on {@code priorSampleCount} samples that gave each dense row {@code curvature}. */
    void initializeFromPrior(long priorSampleCount, int denseFeatureCount, double curvature) {
        averageWeightSum = priorSampleCount * (priorSampleCount / 2.0);
        diagonal.initializeFromPrior(interceptRow + denseFeatureCount, curvature);
        newton.initializeFromPrior(diagonal, priorSampleCount);
        servedStacker.deferFirstFit(priorSampleCount);
    }

    /**
     * Moves the experts before {@code expertEnd} along the direction of {@link #diagonal}, and adds the new iterate to the average.
     *
     * @param factors the step of each expert and output; those of the average are set here
     */
    void applyDiagonalStep(double[] factors, int expertEnd, double iterateWeight) {
        for (int output = 0; output < outputCount; output++) {
            factors[ExpertConfigs.AVERAGE * outputCount + output] =
                    averageWeightSum * factors[ExpertConfigs.DECAYING * outputCount + output];
        }
        averageWeightSum += iterateWeight;
        matrix.addOuterProduct(diagonal.direction, factors, 0, expertEnd * outputCount);
    }

    /** Moves the Newton experts before {@code expertEnd} along the direction of {@link #newton}. */
    void applyNewtonStep(double[] factors, int expertEnd) {
        matrix.addOuterProduct(newton.direction, factors, ExpertConfigs.NEWTON * outputCount, expertEnd * outputCount);
    }

    /** Adds to the intercept in {@code column}, which is {@code expert * outputCount + output}. */
    void addToIntercept(int column, double delta) {
        matrix.add(interceptRow, column, delta);
    }

    void addToBase(int output, double delta) {
        liveOutputs.base[output] += delta;
    }

    void flushMiniBatch() {
        miniBatch.flush(newton, matrix, ExpertConfigs.NEWTON * outputCount);
    }

    /** Returns whether the frozen experts are valid training input for the served stacking regressor. */
    boolean hasValidFrozenWeights() {
        return frozenValid;
    }

    @Override
    public double computeInputGradient(int row, double[] gradients) {
        return matrix.dotRow(row, ExpertConfigs.DECAYING * outputCount, outputCount, gradients);
    }

    @Override
    public void freeze(int denseRowCount) {
        System.arraycopy(servedStacker.getWeights(), 0, frozenStackingWeights, 0, ExpertConfigs.COUNT);
        System.arraycopy(liveOutputs.base, 0, frozenOutputs.base, 0, outputCount);
        frozenAverageWeightSum = averageWeightSum;
        frozenValid = true;
        frozen.freeze(getRowCount(), Math.max(denseRowCount, NewtonPreconditioner.MAX_DENSE_FEATURES));
    }

    @Override
    public WeightStore getServedWeights() {
        double[] stackingWeights = servedStacker.getWeights().clone();
        double baseWeight = 1 - Arrays.stream(stackingWeights).sum();
        stackingWeights[ExpertConfigs.DECAYING] += stackingWeights[ExpertConfigs.AVERAGE];
        stackingWeights[ExpertConfigs.AVERAGE] =
                averageWeightSum > 0 ? -stackingWeights[ExpertConfigs.AVERAGE] / averageWeightSum : 0;
        WeightStore served = WeightStore.create(getRowCount(), outputCount);

        for (int row = 0; row < getRowCount(); row++) {
            for (int output = 0; output < outputCount; output++) {
                double sum = 0;
                for (int expert = 0; expert < ExpertConfigs.COUNT; expert++) {
                    sum += stackingWeights[expert] * matrix.get(row, expert * outputCount + output);
                }
                served.add(row, output, sum);
            }
        }
        for (int output = 0; output < outputCount; output++) {
            served.add(interceptRow, output, baseWeight * liveOutputs.base[output]);
        }
        return served;
    }

    @Override
    public void addOutput() {
        matrix.appendColumnPerGroup(ExpertConfigs.COUNT);
        frozen.appendColumnPerGroup(ExpertConfigs.COUNT);
        miniBatch.addOutput();
        staleHistoryDetector.addOutput();
        outputCount++;
        liveOutputs.resize(outputCount);
        frozenOutputs.resize(outputCount);
    }

    @Override
    public void addToWeights(WeightStore deltas) {
        staleHistoryDetector.clear();
        frozen.copyAllRows();
        for (int row = 0; row < deltas.getRowCount(); row++) {
            for (int output = 0; output < outputCount; output++) {
                addToExpertWeights(row, output, deltas.get(row, output));
            }
        }
    }

    /**
     * Multiplies the accumulated statistics by {@code decayFactor} and restarts the average. The iterates are
     * unchanged.
     */
    void discountHistory(double decayFactor) {
        flushMiniBatch();
        frozen.copyAllRows();
        for (int row = 0; row < getRowCount(); row++) {
            for (int output = 0; output < outputCount; output++) {
                matrix.set(row, ExpertConfigs.AVERAGE * outputCount + output, 0);
            }
        }
        averageWeightSum = 0;
        diagonal.clampCurvatureSums(decayFactor * diagonal.getCurvatureSum(interceptRow));
        newton.discountHistory(decayFactor);
        liveStacker.discountHistory(decayFactor);
        servedStacker.discountHistory(decayFactor);
    }

    /** Discards the Hessian and the stacking statistics, in which no earlier sample should keep any weight. */
    void discardSecondOrderHistory() {
        newton.discountHistory(0);
        liveStacker.clear();
        servedStacker.clear();
        staleHistoryDetector.clear();
        frozenValid = false;
    }

    /** Takes an implicit step on an L2 penalty of {@code strength} for the Newton expert and the decaying expert. */
    void applyPenalty(double strength, double decayingRate) {
        flushMiniBatch();
        frozen.copyAllRows();
        for (int row = 0; row < getRowCount(); row++) {
            if (row != interceptRow) {
                diagonal.addCurvature(row, strength);
                double shrinkFactor = 1 / (1 + strength * decayingRate * diagonal.getStepScale(row));
                for (int output = 0; output < outputCount; output++) {
                    int column = ExpertConfigs.DECAYING * outputCount + output;
                    matrix.set(row, column, shrinkFactor * matrix.get(row, column));
                }
            }
        }
        newton.applyPenalty(strength, diagonal, matrix, ExpertConfigs.NEWTON * outputCount, outputCount);
    }

    /** Sets all experts of an untrained layer to predict {@code constant}. */
    void initializeIntercept(double constant) {
        frozen.copyAllRows();
        addToExpertWeights(interceptRow, 0, constant - liveOutputs.base[0]);
        Arrays.fill(liveOutputs.experts, constant);
        frozenValid = false;
    }

    /**
     * Resets each weight of a regression model that is further than {@code maxDistance} from its initial value, which is
     * {@code initialIntercept} for the intercept and 0 otherwise. The average must be restarted afterwards.
     *
     * @return whether a weight of the default expert was reset
     */
    boolean resetOutlyingWeights(double initialIntercept, double maxDistance) {
        flushMiniBatch();
        frozen.copyAllRows();
        boolean isDefaultExpertReset = false;
        for (int row = 0; row < getRowCount(); row++) {
            double initialWeight = row == interceptRow ? initialIntercept : 0;
            for (int expert = ExpertConfigs.DECAYING; expert < ExpertConfigs.COUNT; expert++) {
                if (Math.abs(matrix.get(row, expert) - initialWeight) > maxDistance) {
                    matrix.set(row, expert, initialWeight);
                    isDefaultExpertReset |= expert == ExpertConfigs.NEWTON;
                }
            }
        }
        if (Math.abs(liveOutputs.base[0] - initialIntercept) > maxDistance) {
            liveOutputs.base[0] = initialIntercept;
        }
        return isDefaultExpertReset;
    }

    private void addToExpertWeights(int row, int output, double delta) {
        for (int expert = 0; expert < ExpertConfigs.COUNT; expert++) {
            matrix.add(row, expert * outputCount + output, expert == ExpertConfigs.AVERAGE ? 0 : delta);
        }
        if (row == interceptRow) {
            liveOutputs.base[output] += delta;
        }
    }

    @Override
    protected CopyOnWriteMatrix getFrozenWeights() {
        return frozen;
    }

    @Override
    public int getStateVersion() {
        return 2;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        super.serialize(serializer);
        serializer.readOrWriteSection("diagonal", diagonal);
        serializer.readOrWriteSection("newton", newton);
        serializer.readOrWriteSection("minibatch", miniBatch);
        serializer.readOrWriteSection("live-stacking", liveStacker);
        serializer.readOrWriteSection("served-stacking", servedStacker);
        outputCount = serializer.readOrWrite(outputCount);
        liveOutputs.base = serializer.readOrWrite(liveOutputs.base);
        frozenOutputs.base = serializer.readOrWrite(frozenOutputs.base);
        frozenStackingWeights = serializer.readOrWrite(frozenStackingWeights);
        averageWeightSum = serializer.readOrWrite(averageWeightSum);
        frozenAverageWeightSum = serializer.readOrWrite(frozenAverageWeightSum);
        frozenValid = serializer.readOrWrite(frozenValid);
        if (serializer.getSectionVersion() >= 2) {
            serializer.readOrWriteSection("stale-history", staleHistoryDetector);
        } else {
            staleHistoryDetector = new StaleHistoryDetector(outputCount);
        }
        if (serializer.isLoading()) {
            liveOutputs.resize(outputCount);
            frozenOutputs.resize(outputCount);
        }
    }
}

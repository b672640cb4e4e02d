package io.mcgd.optim.ensemble;

import io.mcgd.math.DenseMatrix;
import io.mcgd.math.SparseVector;
import io.mcgd.objective.Loss;
import io.mcgd.optim.NewtonPreconditioner;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Detects that the curvature of past samples keeps an expert from fitting the current ones, as after an incident whose
 * values were each plausible. It is the test of paired learners (Bach and Maloof, 2008): a reactive learner, which is
 * the expert plus one Newton step on the previous block of samples alone, competes with the expert on the next block.
 *
 * <p>The reactive learner must win for a fixed fraction of the whole stream, so the regimes of a stationary chain stop
 * causing detections once the stream is much longer than they are. Blocks grow with the stream and are subsampled, so
 * the total cost is logarithmic in its length.
 */
final class StaleHistoryDetector implements Checkpointed {
    private static final int INPUT_COUNT = NewtonPreconditioner.MAX_DENSE_FEATURES;
    private static final int SAMPLES_PER_BLOCK = 512;

    /** A block spans about the stream's length divided by this. */
    private static final int BLOCKS_PER_STREAM = 48;

    private static final int MIN_CONSECUTIVE_WINS = 3;
    private static final double MAX_WINNING_LOSS_RATIO = 0.95;

    /**
     * The fraction of the live model's advantage over the expert that the reactive learner must achieve. If the live
     * model is better than that, the stream changes within blocks, and a long history still predicts it best.
     */
    private static final double MIN_LIVE_GAIN_FRACTION = 0.5;

    private static final double RIDGE = 1;

    /** Only the lower triangle is valid. */
    private final DenseMatrix hessian = new DenseMatrix(INPUT_COUNT, INPUT_COUNT);

    private final DenseMatrix gradientSums;
    private final DenseMatrix correction;
    private double expertLossSum;
    private double reactiveLossSum;
    private double liveLossSum;
    private int blockSampleCount;
    private int consecutiveWins;
    private long nextSample;

    private final SparseVector head = new SparseVector();
    private final double[] weightedHead = new double[INPUT_COUNT];
    private double[] scratch = new double[0];

    StaleHistoryDetector(int outputCount) {
        gradientSums = new DenseMatrix(INPUT_COUNT, outputCount);
        correction = new DenseMatrix(INPUT_COUNT, outputCount);
    }

    /** Returns whether sample number {@code sampleCount} must be observed, and if so schedules the next one. */
    boolean selectSample(long sampleCount) {
        if (sampleCount < nextSample) {
            return false;
        }
        // The stride varies with the sample number, to avoid aliasing with a cycle or with interleaved keys.
        long meanStride = sampleCount / (BLOCKS_PER_STREAM * SAMPLES_PER_BLOCK);
        nextSample = sampleCount + 1 + Math.floorMod((sampleCount * 0x9E3779B97F4A7C15L) >> 32, 2 * meanStride + 1);
        return true;
    }

    /** Scores both learners on input {@code x}, for which the expert has {@code outputs} from {@code offset}. */
    void scoreSample(SparseVector x, double[] outputs, int offset, Loss loss, double target, double weight) {
        int outputCount = correction.getColumnCount();
        if (scratch.length != outputCount) {
            scratch = new double[outputCount];
        }
        head.reset(Math.min(x.denseSize, INPUT_COUNT));
        System.arraycopy(x.values, 0, head.values, 0, head.size);
        for (int k = x.denseSize; k < x.size; k++) {
            if (x.indices[k] < INPUT_COUNT) {
                head.add(x.indices[k], x.values[k]);
            }
        }
        correction.multiply(head, scratch);
        for (int output = 0; output < outputCount; output++) {
            scratch[output] = outputs[offset + output] - scratch[output];
        }
        expertLossSum += weight * loss.computeLoss(outputs, offset, outputCount, target);
        reactiveLossSum += weight * loss.computeLoss(scratch, 0, outputCount, target);
    }

    void addLiveLoss(double weightedLoss) {
        liveLossSum += weightedLoss;
    }

    /**
     * Trains the reactive learner on the last scored sample, and returns whether the history is stale.
     *
     * @param gradientFactor multiplies the expert's {@code gradients}, which start at {@code offset}
     * @param minGain the smallest mean reduction of the loss that is a win
     */
    boolean trainAndTest(double[] gradients, int offset, double gradientFactor, double curvature, double minGain) {
        for (int output = 0; output < scratch.length; output++) {
            scratch[output] = gradientFactor * gradients[offset + output];
        }
        gradientSums.addOuterProduct(head, scratch);
        Arrays.fill(weightedHead, 0);
        for (int k = 0; k < head.size; k++) {
            weightedHead[head.indices[k]] += curvature * head.values[k];
        }
        hessian.addOuterProductToLowerTriangle(head, weightedHead);
        if (++blockSampleCount < SAMPLES_PER_BLOCK) {
            return false;
        }
        double gain = expertLossSum - reactiveLossSum;
        boolean isWin = reactiveLossSum < MAX_WINNING_LOSS_RATIO * expertLossSum
                && gain > minGain * SAMPLES_PER_BLOCK
                && gain > MIN_LIVE_GAIN_FRACTION * (expertLossSum - liveLossSum);
        consecutiveWins = isWin ? consecutiveWins + 1 : 0;
        fitCorrection();
        clearBlock();
        return consecutiveWins >= MIN_CONSECUTIVE_WINS;
    }

    private void fitCorrection() {
        int outputCount = correction.getColumnCount();
        DMatrixRMaj system = DMatrixRMaj.wrap(INPUT_COUNT, INPUT_COUNT, hessian.toArray());
        for (int row = 0; row < INPUT_COUNT; row++) {
            system.add(row, row, RIDGE);
            for (int column = 0; column < row; column++) {
                system.set(column, row, system.get(row, column));
            }
        }
        DMatrixRMaj solution = new DMatrixRMaj(INPUT_COUNT, outputCount);
        correction.clear();
        if (CommonOps_DDRM.solveSPD(
                system, DMatrixRMaj.wrap(INPUT_COUNT, outputCount, gradientSums.toArray()), solution)) {
            for (int row = 0; row < INPUT_COUNT; row++) {
                correction.setRow(row, solution.data, row * outputCount);
            }
        }
    }

    private void clearBlock() {
        hessian.clear();
        gradientSums.clear();
        expertLossSum = reactiveLossSum = liveLossSum = blockSampleCount = 0;
    }

    /** Discards the evidence, after the expert was changed by something other than its own steps. */
    void clear() {
        clearBlock();
        correction.clear();
        consecutiveWins = 0;
    }

    /** See {@link io.mcgd.optim.TrainableLayer#rescale}. */
    void rescale(int row, double factor, int indicatorRow, double shift) {
        if (row < INPUT_COUNT && indicatorRow < INPUT_COUNT) {
            correction.rescaleRow(row, factor, indicatorRow, shift, 1);
        }
    }

    void addOutput() {
        gradientSums.appendColumnPerGroup(1);
        correction.appendColumnPerGroup(1);
    }

    @Override
    public void serialize(StateSerializer serializer) {
        hessian.serialize(serializer);
        gradientSums.serialize(serializer);
        correction.serialize(serializer);
        expertLossSum = serializer.readOrWrite(expertLossSum);
        reactiveLossSum = serializer.readOrWrite(reactiveLossSum);
        liveLossSum = serializer.readOrWrite(liveLossSum);
        blockSampleCount = serializer.readOrWrite(blockSampleCount);
        consecutiveWins = serializer.readOrWrite(consecutiveWins);
        nextSample = serializer.readOrWrite(nextSample);
    }
}

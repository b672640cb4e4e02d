package io.mcgd.optim.ensemble;

import io.mcgd.math.DecayingMean;
import io.mcgd.math.Kernels;
import io.mcgd.math.SparseVector;
import io.mcgd.math.WinsorizedMean;
import io.mcgd.model.ParameterLayout;
import io.mcgd.model.SampleGradient;
import io.mcgd.objective.Link;
import io.mcgd.objective.Loss;
import io.mcgd.optim.DiagonalPreconditioner;
import io.mcgd.optim.NewtonPreconditioner;
import io.mcgd.optim.Objective;
import io.mcgd.optim.Optimizer;
import io.mcgd.optim.TrainableLayer;
import io.mcgd.optim.WeightInitializer;
import io.mcgd.state.StateSerializer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * The self-tuning optimizer: a stacked ensemble of AdaGrad and online-Newton experts. Each expert takes an implicit
 * MCGD step of its own size, which cannot overshoot, and stacking regressors learn the weight of each expert. Features
 * must be standardized.
 */
public final class EnsembleOptimizer implements Optimizer {
    /** Lower bound, so that a long run of one label still accumulates curvature. */
    private static final double MIN_CURVATURE = 0.01;

    /** The typical gradient magnitude of a trained classifier. */
    private static final double TYPICAL_CLASSIFIER_GRADIENT = 0.3;

    /** After a drift, the earlier samples are down-weighted to at most this effective sample count. */
    private static final long MAX_RETAINED_SAMPLES_AFTER_DRIFT = 500;

    // A block of samples can lack a rare label or weight, and the model then only seems wrong. So the history is stale
    // only if the error is a larger fraction of the label range, or a larger loss, than such a label could explain, and
    // if no normalized weight is too large to be represented in each block.
    private static final double MIN_STALE_ERROR_FRACTION = 0.005;
    private static final double MIN_STALE_CLASSIFIER_LOSS = 0.01;
    private static final double MAX_REPRESENTED_WEIGHT = 50;

    private static final double[] ZERO_OUTPUT = {0};
    private static final int MIN_PENALTY_STEP_COUNT = 128;

    private final ParameterLayout layout;
    private final double l2;
    private final boolean regression;
    private final boolean intercept;
    private final List<AdaGradHiddenLayer> hiddenLayers = new ArrayList<>();
    private final EnsembleOutputLayer outputLayer;

    private final WinsorizedMean meanWeight = new WinsorizedMean();
    private final DecayingMean meanSquaredInputNorm = new DecayingMean();
    private final DecayingMean diagonalLeverage = new DecayingMean();
    private final DecayingMean newtonLeverage = new DecayingMean();
    private final DecayingMean absoluteError = new DecayingMean();
    private final DecayingMean absoluteGradient = new DecayingMean();
    private final StackingUpdater stackingUpdater = new StackingUpdater();
    private final LabelWinsorizer labelWinsorizer = new LabelWinsorizer();
    private final ExpertUpdateScheduler scheduler = new ExpertUpdateScheduler();
    private double baseCurvatureSum;
    private double pendingPenaltyWeight;
    private long sampleCount;

    // State of the current step.
    @SuppressWarnings("NullAway.Init") // Each step sets it first.
    private Loss loss;

    private double target;
    private double weight;
    private double[] gradients = new double[0];

    private double[] diagonalFactors = new double[0];
    private double[] newtonFactors = new double[0];

    /**
     * Creates the optimizer.
     *
     * @param link the link function of the losses that it will minimize
     * @param l2 adds {@code l2 / 2} times the squared norm of the weights, except the intercepts, to the mean loss. If it
     *     is positive, the model is the default expert alone, because stacking would undo the shrinkage.
     */
    public EnsembleOptimizer(
            Link link, ParameterLayout layout, int outputCount, boolean intercept, double l2, long seed) {
        this.layout = layout;
        this.l2 = l2;
        this.regression = link == Link.IDENTITY;
        this.intercept = intercept;
        int outputLayerIndex = layout.getOutputLayerIndex();
        for (int layer = 0; layer < outputLayerIndex; layer++) {
            hiddenLayers.add(new AdaGradHiddenLayer(
                    layout.getColumnCount(layer, outputCount), WeightInitializer.of(layout, layer, seed)));
        }
        // For classification, maxWeightGrowth is 1: rescaling a feature must not increase its weight, or logits fitted
        // on a narrow range saturate on a wide one.
        double maxWeightGrowth = regression ? 2 : 1;
        outputLayer = new EnsembleOutputLayer(
                outputCount,
                layout.getInputUnitCount(outputLayerIndex),
                maxWeightGrowth,
                WeightInitializer.of(layout, outputLayerIndex, seed));
    }

    @Override
    public List<? extends TrainableLayer> getLayers() {
        return Stream.<TrainableLayer>concat(hiddenLayers.stream(), Stream.of(outputLayer))
                .toList();
    }

    /** Seeds the accumulated curvature. Without it, the first steps would be large enough to overwrite the weights. */
    @Override
    public void initializeFromPrior(long priorSampleCount, int denseFeatureCount) {
        for (int layer = 0; layer < hiddenLayers.size(); layer++) {
            hiddenLayers.get(layer).initializeFromPrior(layer == 0 ? denseFeatureCount : Integer.MAX_VALUE, (double)
                    priorSampleCount);
        }
        sampleCount = priorSampleCount;
        scheduler.initializeFromPrior(priorSampleCount);
        baseCurvatureSum = priorSampleCount * estimateCurvature(TYPICAL_CLASSIFIER_GRADIENT);
        outputLayer.initializeFromPrior(priorSampleCount, denseFeatureCount, baseCurvatureSum);
    }

    /** Evaluates the gradient of {@code objective} at the outputs of each expert that this step updates. */
    private void computeExpertGradients(Objective objective) {
        int outputCount = outputLayer.outputCount;
        double[] expertOutputs = outputLayer.liveOutputs.experts;
        if (gradients.length != expertOutputs.length) {
            gradients = new double[expertOutputs.length];

            diagonalFactors = new double[expertOutputs.length];
            newtonFactors = new double[expertOutputs.length];
        }
        loss = objective.getLoss();
        weight = objective.getWeight() > 0 ? meanWeight.addAndWinsorize(objective.getWeight()) / meanWeight.get() : 0;
        target = regression && weight > 0 ? winsorizeLabel(objective.getTarget()) : objective.getTarget();
        if (weight > 0) {
            scheduler.advance();
        }
        for (int expert : scheduler.shouldUpdateAllExperts()
                ? ExpertConfigs.TRAINED_INDICES
                : ExpertConfigs.ALWAYS_TRAINED_INDICES) {
            loss.computeGradients(expertOutputs, expert * outputCount, outputCount, target, gradients);
        }
    }

    private double winsorizeLabel(double label) {
        if (sampleCount == 0 && intercept) {
            // Initializing the intercept to a label makes training invariant to a constant offset of the labels.
            outputLayer.initializeIntercept(label);
        }
        return labelWinsorizer.addAndWinsorize(label, outputLayer.liveOutputs.experts[ExpertConfigs.NEWTON]);
    }

    @Override
    public void update(Objective objective) {
        computeExpertGradients(objective);
        if (weight == 0) {
            return;
        }
        sampleCount++;
        if (!hiddenLayers.isEmpty()) {
            updateHiddenLayers(objective);
        }

        double errorScale = updateErrorScale();
        updateExperts(objective.getInput(hiddenLayers.size()), errorScale);
        if (l2 > 0) {
            applyPenalty(errorScale);
        } else if (scheduler.shouldUpdateStacking()) {
            updateStacking(errorScale);
        }
        if (regression && labelWinsorizer.detectPastIncident()) {
            forgetLabelIncident();
        } else if (l2 == 0
                && outputLayer.staleHistoryDetector.selectSample(sampleCount)
                && detectStaleHistory(objective, errorScale)) {
            discardHistory();
        }
    }

    /**
     * Applies the L2 penalty of several samples at once, so that its cost for each sample is that of a few rows. The
     * interval stays short relative to the history, which bounds the error of the delay.
     */
    private void applyPenalty(double errorScale) {
        pendingPenaltyWeight += weight;
        long interval = Math.min(
                scheduler.getSamplesSinceDrift() / MIN_PENALTY_STEP_COUNT,
                Math.max(MIN_PENALTY_STEP_COUNT, outputLayer.getRowCount()));
        if (pendingPenaltyWeight < interval || !(meanSquaredInputNorm.get() > 0)) {
            return;
        }
        double strength = l2 * pendingPenaltyWeight;
        pendingPenaltyWeight = 0;
        for (int layer = 0; layer < hiddenLayers.size(); layer++) {
            hiddenLayers.get(layer).applyPenalty(strength, layout.getInputUnitCount(layer));
        }
        outputLayer.applyPenalty(
                strength * errorScale,
                ExpertConfigs.ALL[ExpertConfigs.DECAYING].rate() / Math.sqrt(meanSquaredInputNorm.get()));
    }

    private boolean detectStaleHistory(Objective objective, double errorScale) {
        if (meanWeight.getPeakToMeanRatio() > MAX_REPRESENTED_WEIGHT) {
            return false;
        }
        SparseVector x = objective.getInput(hiddenLayers.size());
        int offset = ExpertConfigs.NEWTON * outputLayer.outputCount;
        StaleHistoryDetector detector = outputLayer.staleHistoryDetector;
        detector.scoreSample(x, outputLayer.liveOutputs.experts, offset, loss, target, weight);
        detector.addLiveLoss(weight * objective.computeLoss(target));
        return detector.trainAndTest(
                gradients,
                offset,
                weight * errorScale,
                weight * computeMeanCurvature(ExpertConfigs.NEWTON),
                computeMinGain());
    }

    private double computeMinGain() {
        return regression
                ? loss.computeLoss(ZERO_OUTPUT, 0, 1, MIN_STALE_ERROR_FRACTION * labelWinsorizer.getTrainedRange())
                : MIN_STALE_CLASSIFIER_LOSS;
    }

    private void updateStacking(double errorScale) {
        stackingUpdater.setSample(loss, target, weight, errorScale, labelWinsorizer.getTrainedRange());
        stackingUpdater.updateLiveStacker(outputLayer);
        if (scheduler.shouldRecordLosses()) {
            scheduler.recordLosses(
                    stackingUpdater.computeStackedLoss(),
                    computeExpertLoss(ExpertConfigs.AVERAGE),
                    computeExpertLoss(ExpertConfigs.NEWTON));
        }
        if (outputLayer.hasValidFrozenWeights()) {
            stackingUpdater.updateServedStacker(outputLayer, scheduler.getSamplesSinceDrift());
        }
    }

    /** The hidden layers descend on the loss of the expert whose steps decay. */
    private void updateHiddenLayers(Objective objective) {
        SampleGradient gradient =
                objective.backpropagate(gradients, ExpertConfigs.DECAYING * outputLayer.outputCount, weight);
        for (int layer = 0; layer < hiddenLayers.size(); layer++) {
            hiddenLayers.get(layer).step(gradient.getInput(layer), gradient.getOutputGradient(layer), sampleCount);
        }
    }

    private double computeExpertLoss(int expert) {
        return loss.computeLoss(
                outputLayer.liveOutputs.experts, expert * outputLayer.outputCount, outputLayer.outputCount, target);
    }

    /**
     * Updates and returns the factor that converts a gradient to output units: 1 for squared error, and the mean
     * absolute error for absolute error.
     */
    private double updateErrorScale() {
        if (!regression) {
            return 1;
        }
        double gradient = absoluteGradient.add(Math.abs(gradients[ExpertConfigs.NEWTON]));
        double error = absoluteError.add(Math.abs(outputLayer.liveOutputs.experts[ExpertConfigs.NEWTON] - target));
        return gradient > 0 ? error / gradient : 1;
    }

    private void updateExperts(SparseVector x, double errorScale) {
        int outputCount = outputLayer.outputCount;
        DiagonalPreconditioner diagonal = outputLayer.diagonal;
        NewtonPreconditioner newton = outputLayer.newton;
        double curvature = weight * computeMeanCurvature(ExpertConfigs.NEWTON);
        diagonal.computeDirection(x, curvature);
        diagonal.increaseInterceptStep(x, outputLayer.interceptRow);
        boolean updatesAllExperts = scheduler.shouldUpdateAllExperts();
        if (updatesAllExperts) {
            outputLayer.flushMiniBatch();
            newton.computeDirection(x, curvature, diagonal);
        } else {
            SparseVector headInputs = newton.computeDirectionForTail(x, curvature, diagonal);
            if (outputLayer.miniBatch.add(
                    headInputs, gradients, ExpertConfigs.NEWTON * outputCount, weight * errorScale, curvature)) {
                outputLayer.flushMiniBatch();
            }
        }
        double meanSquaredNorm = meanSquaredInputNorm.add(Kernels.FASTEST.dot(x.values, x.values, x.size));
        if (!(meanSquaredNorm > 0)) {
            return;
        }
        int activeExpertCount = updatesAllExperts ? ExpertConfigs.NEWTON : 1;
        int diagonalEnd = Math.min(ExpertConfigs.NEWTON, ExpertConfigs.DECAYING + activeExpertCount);
        double decayingStepScale = 1 / Math.sqrt(meanSquaredNorm);
        computeStepFactors(
                diagonal.leverage,
                decayingStepScale,
                diagonalLeverage,
                ExpertConfigs.DECAYING,
                diagonalEnd,
                errorScale,
                diagonalFactors);
        // Weight each iterate by its step number, so that the average discounts the early iterates.
        outputLayer.applyDiagonalStep(diagonalFactors, diagonalEnd, (double) scheduler.getSamplesSinceDrift());
        if (newton.direction.size > 0) {
            computeStepFactors(
                    newton.leverage,
                    1,
                    newtonLeverage,
                    ExpertConfigs.NEWTON,
                    ExpertConfigs.NEWTON + activeExpertCount,
                    errorScale,
                    newtonFactors);
            outputLayer.applyNewtonStep(newtonFactors, ExpertConfigs.NEWTON + activeExpertCount);
        }
        if (intercept) {
            updateBase(errorScale);
        }
    }

    private void computeStepFactors(
            double leverage,
            double decayingStepScale,
            DecayingMean meanLeverage,
            int from,
            int to,
            double errorScale,
            double[] factors) {
        int outputCount = outputLayer.outputCount;
        double constantStepScale =
                scheduler.shouldUpdateAllExperts() ? 1 / (meanLeverage.add(leverage) + Double.MIN_NORMAL) : 0;
        Arrays.fill(factors, to * outputCount, factors.length, 0);
        for (int expert = from; expert < to; expert++) {
            ExpertConfigs.ExpertConfig config = ExpertConfigs.ALL[expert];
            double rate = config.rate() * (config.hasConstantStep() ? constantStepScale : decayingStepScale);
            double interceptRate = intercept ? config.interceptRate() : 0;
            double stepSize = computeImplicitStepSize(expert, rate * leverage + interceptRate, weight * errorScale);
            for (int index = expert * outputCount; index < (expert + 1) * outputCount; index++) {
                factors[index] = -stepSize * rate * gradients[index];
                if (interceptRate > 0) {
                    outputLayer.addToIntercept(index, -stepSize * interceptRate * gradients[index]);
                }
            }
        }
    }

    private void updateBase(double errorScale) {
        double rate = 1 / (baseCurvatureSum + 1);
        double stepSize = rate * computeImplicitStepSize(ExpertConfigs.COUNT, rate, weight * errorScale);
        baseCurvatureSum += weight * computeMeanCurvature(ExpertConfigs.COUNT);
        for (int output = 0; output < outputLayer.outputCount; output++) {
            outputLayer.addToBase(
                    output, -stepSize * gradients[ExpertConfigs.COUNT * outputLayer.outputCount + output]);
        }
    }

    /**
     * Returns the implicit step size: close to {@code stepSize} when that is small, and never past the sample's
     * optimum.
     */
    private double computeImplicitStepSize(int expert, double leverage, double stepSize) {
        double secantCurvature = loss.computeSecantCurvature(
                outputLayer.liveOutputs.experts,
                expert * outputLayer.outputCount,
                outputLayer.outputCount,
                target,
                gradients);
        return stepSize / (1 + stepSize * leverage * secantCurvature);
    }

    private double computeMeanCurvature(int expert) {
        double sum = 0;
        for (int index = expert * outputLayer.outputCount; index < (expert + 1) * outputLayer.outputCount; index++) {
            sum += estimateCurvature(gradients[index]);
        }
        return Math.max(MIN_CURVATURE, sum) / Math.max(1, outputLayer.outputCount - 1);
    }

    /**
     * Returns 1 for regression, and half the gradient magnitude for classification. The latter equals the curvature of
     * the log loss in expectation, but does not vanish for a confident misclassification.
     */
    private double estimateCurvature(double gradient) {
        return regression ? 1 : Math.abs(gradient) / 2;
    }

    @Override
    public void onDrift() {
        double decayFactor = Math.min(1, MAX_RETAINED_SAMPLES_AFTER_DRIFT / (scheduler.getSamplesSinceDrift() + 1.0));
        scheduler.restart();
        baseCurvatureSum *= decayFactor;
        outputLayer.discountHistory(decayFactor);
    }

    /** Resets the weights that the current labels cannot explain. A model that has none is kept. */
    private void forgetLabelIncident() {
        double initialIntercept = intercept ? labelWinsorizer.getTrainedMidrange() : 0;
        if (outputLayer.resetOutlyingWeights(initialIntercept, labelWinsorizer.getTrainedRange())) {
            discardHistory();
        } else {
            clearErrorScales();
            onDrift();
        }
    }

    /** Goes further than the response to a drift, because even a few samples of an incident can bias the model. */
    private void discardHistory() {
        onDrift();
        clearErrorScales();
        baseCurvatureSum = 0;
        outputLayer.discardSecondOrderHistory();
    }

    private void clearErrorScales() {
        absoluteError.clear();
        absoluteGradient.clear();
        stackingUpdater.clear();
        hiddenLayers.forEach(AdaGradHiddenLayer::clearGradientScale);
    }

    /** Returns the step size of the decaying expert, for a feature of magnitude 1. */
    @Override
    public double getStepSize() {
        double squaredDivisor = meanSquaredInputNorm.get()
                * (1 + (sampleCount > 0 ? outputLayer.diagonal.getCurvatureSum(outputLayer.interceptRow) : 0));
        return squaredDivisor > 0 ? ExpertConfigs.ALL[ExpertConfigs.DECAYING].rate() / Math.sqrt(squaredDivisor) : 0;
    }

    @Override
    public int getStateVersion() {
        return 2;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        meanWeight.serialize(serializer, serializer.getSectionVersion() >= 2);
        Stream.of(meanSquaredInputNorm, diagonalLeverage, newtonLeverage, absoluteError, absoluteGradient)
                .forEach(mean -> mean.serialize(serializer));
        stackingUpdater.serialize(serializer);
        baseCurvatureSum = serializer.readOrWrite(baseCurvatureSum);
        serializer.readOrWriteSection("label-clipper", labelWinsorizer);
        sampleCount = serializer.readOrWrite(sampleCount);
        serializer.readOrWriteSection("scheduler", scheduler);
        if (serializer.getSectionVersion() >= 2) {
            pendingPenaltyWeight = serializer.readOrWrite(pendingPenaltyWeight);
        }
    }
}

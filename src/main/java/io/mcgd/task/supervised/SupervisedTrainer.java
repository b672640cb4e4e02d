package io.mcgd.task.supervised;

import io.mcgd.config.Options;
import io.mcgd.config.PredictionType;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Rejection;
import io.mcgd.data.RejectionReason;
import io.mcgd.data.Sample;
import io.mcgd.data.Typing;
import io.mcgd.evaluation.BaselineEvaluator;
import io.mcgd.evaluation.ComparisonMetric;
import io.mcgd.evaluation.PrequentialEvaluator;
import io.mcgd.evaluation.Score;
import io.mcgd.features.ClassIndex;
import io.mcgd.features.LagFeatureAppender;
import io.mcgd.features.LagStage;
import io.mcgd.features.LruKeyedState;
import io.mcgd.features.OnlineFeatureScaler;
import io.mcgd.learner.Learner;
import io.mcgd.math.SparseVector;
import io.mcgd.objective.Loss;
import io.mcgd.objective.ScalarLoss;
import io.mcgd.scoring.Prediction;
import io.mcgd.state.StateSerializer;
import io.mcgd.task.TaskContext;
import io.mcgd.task.TaskTrainer;
import io.mcgd.task.TrainableModel;
import io.mcgd.task.TrainingListener;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Supervised test-then-train loop. The target is the sample's own label or, for a forecast, the label of a later sample
 * with the same key.
 */
final class SupervisedTrainer implements TaskTrainer {
    private final TrainableModel model;
    private final Learner learner;
    private final OnlineFeatureScaler featureScaler;
    private final ClassIndex classIndex;
    private final Loss loss;
    private final PrequentialEvaluator evaluator;
    private final ClipLossEvaluator clipLossEvaluator;
    private final LagStage<KeyHistory> lagStage;
    private final @Nullable ForecastStage forecastStage;
    private final Consumer<Sample> labelledSampleConsumer = this::trainOnLabelledSample;
    private final @Nullable ScalarLoss comparisonLoss;
    private final BaselineEvaluator baselines;
    private final Prediction livePrediction;
    private final Prediction servedPrediction;
    private final boolean countsEveryRecord;
    private final boolean hasKeyField;
    private final boolean hasFixedClasses;
    private final boolean isClassification;
    private TrainingListener listener = TrainingListener.NONE;

    SupervisedTrainer(TaskContext context, TrainableModel model) {
        TrainingConfig config = context.config();
        PredictionType predictionType = config.getPredictionType();
        this.model = model;
        evaluator = context.evaluator();
        learner = model.getLearner();
        featureScaler = model.getFeatureScaler();
        classIndex = model.getClassIndex();
        loss = config.getLoss();
        clipLossEvaluator = new ClipLossEvaluator(featureScaler, learner, loss);
        int lagCount = config.get(Options.LAGS);
        int stepsAhead = config.get(Options.AHEAD);
        countsEveryRecord = config.get(Options.TYPING) == Typing.FIELD;
        hasKeyField = config.has(Options.KEY);
        lagStage = new LagStage<>(
                new LagFeatureAppender(config.getLagFields(), predictionType.hasNamedOutputs() ? classIndex : null),
                new LruKeyedState<>(context.maxKeyCount(), () -> new KeyHistory(lagCount)),
                this::encodeTarget,
                stepsAhead > 0,
                countsEveryRecord);
        forecastStage = stepsAhead > 0
                ? new ForecastStage(
                        lagStage, stepsAhead, this::computeForecast, evaluator.getCounters()::recordUnlabelled)
                : null;
        comparisonLoss = ComparisonMetric.of(config).usesTrainingLoss() ? (ScalarLoss) loss : null;

        baselines = new BaselineEvaluator(predictionType.getLink(), comparisonLoss);
        livePrediction = new Prediction(predictionType, classIndex.getLabels());
        servedPrediction = new Prediction(predictionType, classIndex.getLabels());
        hasFixedClasses = config.has(Options.CLASSES);
        isClassification = predictionType.isClassification();
    }

    @Override
    public TrainableModel getModel() {
        return model;
    }

    @Override
    public @Nullable Rejection validateSample(Sample sample) {
        String className = sample.className;
        if (className == null || model.canAcceptClass(className)) {
            return null;
        }
        String cause = hasFixedClasses
                ? "is not among --classes"
                : "would be class " + (ClassIndex.MAX_CLASSES + 1) + ", which exceeds the maximum class count";
        return sample.createRejection(RejectionReason.BAD_LABEL, "the label '%.80s' %s".formatted(className, cause));
    }

    @Override
    public void trainOnSample(Sample sample, TrainingListener newListener) {
        listener = newListener;
        if (forecastStage != null) {
            forecastStage.process(sample, labelledSampleConsumer);
        } else if (sample.isLabelled()) {
            lagStage.process(sample, labelledSampleConsumer);
        } else {
            lagStage.recordGap(sample.key);
            evaluator.getCounters().recordUnlabelled(sample);
        }
    }

    @Override
    public void onSampleRejected(Sample rejectedSample) {
        if (!countsEveryRecord || !LagStage.isLostStep(rejectedSample, hasKeyField)) {
            return;
        }
        if (forecastStage != null) {
            forecastStage.recordGap(rejectedSample.key);
        } else {
            lagStage.recordGap(rejectedSample.key);
        }
    }

    private void computeForecast(Forecast forecast) {
        learner.predict(featureScaler.encode(forecast.sample), featureScaler.getFrozenRow());
        forecast.liveOutputs = learner.getLiveOutputs().clone();
        forecast.servedOutputs = Arrays.copyOf(learner.getServedOutputs(), learner.getServedOutputCount());
        forecast.inFirstHorizon = evaluator.isInFirstHorizon();
    }

    /** A forecast is scored by the outputs from when it was made, and any other sample by the current outputs. */
    private void trainOnLabelledSample(Sample sample) {
        SparseVector row = featureScaler.learn(sample);
        learner.predict(row, featureScaler.getFrozenRow());
        if (forecastStage == null) {
            livePrediction.setOutputs(learner.getLiveOutputs(), learner.getLiveOutputs().length);
            servedPrediction.setOutputs(learner.getServedOutputs(), learner.getServedOutputCount());
            trainOnRow(row, sample, lagStage.getLastLabel(), evaluator.isInFirstHorizon());
        } else {
            Forecast forecast = forecastStage.getCurrentForecast();
            livePrediction.setOutputs(forecast.liveOutputs, forecast.liveOutputs.length);
            servedPrediction.setOutputs(forecast.servedOutputs, forecast.servedOutputs.length);
            trainOnRow(row, sample, forecast.lastLabel, forecast.inFirstHorizon);
        }
    }

    /** Scores and trains on {@code row}, which the learner has just predicted. */
    private void trainOnRow(SparseVector row, Sample sample, double lastLabel, boolean inFirstHorizon) {
        listener.onPredicted(livePrediction, servedPrediction);
        int previousClassCount = classIndex.size();
        double target = encodeTarget(sample);
        if (classIndex.size() > previousClassCount) {
            learner.predict(row, featureScaler.getFrozenRow());
        }
        if (featureScaler.hasPendingClipTest() && sample.weight > 0) {
            clipLossEvaluator.evaluateClipping(row, target);
        }
        double liveLoss = livePrediction.computeLoss(target);
        listener.onTrained(sample, isClassification ? liveLoss : 0);
        evaluator.recordModelScores(
                sample.weight,
                inFirstHorizon,
                liveLoss,
                livePrediction.computeError(target),
                servedPrediction.computeLoss(target),
                servedPrediction.computeError(target));
        if (comparisonLoss != null) {
            evaluator
                    .getScores()
                    .add(Score.LIVE_TRAINING_LOSS, comparisonLoss.value(livePrediction.getValue(), target));
            evaluator
                    .getScores()
                    .add(Score.SERVED_TRAINING_LOSS, comparisonLoss.value(servedPrediction.getValue(), target));
        }
        baselines.scoreSample(target, lastLabel, sample.weight, classIndex.size(), evaluator.getScores());
        model.getDiagnostics().observeLabelledSample(sample.key, row, target, sample.weight);
        learner.update(loss, target, sample.weight);
        model.countTrainedSample(false);
        model.getDiagnostics().finishStep();
    }

    private double encodeTarget(Sample labelled) {
        String className = labelled.className;
        return className == null ? labelled.label : model.getOrAddOutput(className);
    }

    @Override
    public long getEvictionCount() {
        return lagStage.getHistories().getEvictionCount();
    }

    @Override
    public void serialize(StateSerializer serializer) {
        serializer.readOrWriteSection("keys", forecastStage != null ? forecastStage : lagStage);
        serializer.readOrWriteSection("baselines", baselines);
    }
}

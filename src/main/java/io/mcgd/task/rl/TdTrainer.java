package io.mcgd.task.rl;

import static java.util.Objects.requireNonNull;

import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Rejection;
import io.mcgd.data.RejectionReason;
import io.mcgd.data.Sample;
import io.mcgd.data.Transition;
import io.mcgd.evaluation.EpisodeStatistics;
import io.mcgd.evaluation.EpisodeStatisticsAccumulator;
import io.mcgd.evaluation.PrequentialEvaluator;
import io.mcgd.features.DeferredScalingEncoder;
import io.mcgd.features.LruKeyedState;
import io.mcgd.learner.Learner;
import io.mcgd.math.SparseVector;
import io.mcgd.scoring.Prediction;
import io.mcgd.state.StateSerializer;
import io.mcgd.task.TaskContext;
import io.mcgd.task.TaskTrainer;
import io.mcgd.task.TrainableModel;
import io.mcgd.task.TrainingListener;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Trains on transitions: tracks each key's episode, and passes complete transitions to a {@link TdAlgorithm}. */
final class TdTrainer implements TaskTrainer {
    /** Creates the algorithm once the first observation has shown whether states are discrete. */
    interface AlgorithmFactory {
        TdAlgorithm create(DeferredScalingEncoder encoder, boolean isTabular);
    }

    private final AlgorithmFactory algorithmFactory;
    private final TrainableModel model;
    private final Learner learner;
    private final PrequentialEvaluator evaluator;
    private final DeferredScalingEncoder encoder;
    private final LruKeyedState<EpisodeState> episodes;
    private final EpisodeStatisticsAccumulator episodeStatistics = new EpisodeStatisticsAccumulator();
    private final RewardLimiter rewardLimiter = new RewardLimiter();
    private final Prediction livePrediction;
    private final Prediction servedPrediction;
    private final EncodedTransition encodedTransition = new EncodedTransition();
    private final SparseVector nextRow = new SparseVector();
    private final ToDoubleFunction<double[]> tdTarget = this::computeTdTarget;
    private final boolean isControl;
    private final boolean hasKey;
    private final int maxActions;
    private final double discount;
    private final boolean allowsTabular;

    /** Selected from the first observation. */
    private @Nullable TdAlgorithm algorithm;

    private boolean isTabular;
    private long keylessRejectionCount;

    TdTrainer(TaskContext context, TrainableModel model, AlgorithmFactory algorithmFactory) {
        TrainingConfig config = context.config();
        evaluator = context.evaluator();
        this.model = model;
        this.algorithmFactory = algorithmFactory;
        learner = model.getLearner();
        encoder = new DeferredScalingEncoder(model.getFeatureScaler().getFeatureSpace());
        episodes = new LruKeyedState<>(context.maxKeyCount(), EpisodeState::new);
        livePrediction =
                new Prediction(config.getPredictionType(), model.getClassIndex().getLabels());
        servedPrediction =
                new Prediction(config.getPredictionType(), model.getClassIndex().getLabels());
        isControl = TdTask.isControl(config);
        hasKey = config.has(Options.KEY);
        allowsTabular = config.allowsTabular();
        maxActions = config.find(Options.ACTIONS).orElse(0);
        discount = config.get(Options.DISCOUNT);
    }

    @Override
    public TrainableModel getModel() {
        return model;
    }

    @Override
    public void onDrift() {
        requireNonNull(algorithm).onDrift();
    }

    @Override
    public @Nullable Rejection validateSample(Sample sample) {
        String validationError = findValidationError(sample, sample.getTransition());
        return validationError == null ? null : sample.createRejection(RejectionReason.BAD_VALUE, validationError);
    }

    private @Nullable String findValidationError(Sample sample, Transition transition) {
        if (sample.isLabelled() && !sample.hasFeatures()) {
            return "the transition has no obs";
        }
        if (sample.isLabelled() && isControl && (transition.action < 0 || transition.action >= maxActions)) {
            return "the transition needs an action from 0 to " + (maxActions - 1);
        }
        if (!hasKey && episodes.get(sample.key).hasPendingSampleFromOtherActor(transition)) {
            return "env changed after a step with no next_obs; give --key env, so that each actor has its own trajectory";
        }
        boolean useTabular = algorithm == null ? allowsTabular && sample.isSingleCategory() : isTabular;
        boolean isDiscrete = (!sample.hasFeatures() || sample.isSingleCategory())
                && (transition.terminated || !transition.next.hasFeatures() || transition.next.isSingleCategory());
        return useTabular && !isDiscrete
                ? "obs and next_obs must be discrete states, as the first obs was; put a continuous value in an array"
                : null;
    }

    @Override
    public void onSampleRejected(Sample rejectedSample) {
        if (rejectedSample.key.isEmpty()) {
            keylessRejectionCount++;
        }
        if (!rejectedSample.key.isEmpty() || !hasKey) {
            interruptEpisode(episodes.get(rejectedSample.key));
        }
    }

    private void interruptEpisode(EpisodeState episode) {
        if (episode.interruptEpisode()) {
            episodeStatistics.recordTraceCut();
        }
    }

    @Override
    public void trainOnSample(Sample sample, TrainingListener listener) {
        EpisodeState episode = episodes.get(sample.key);
        Transition transition = sample.getTransition();
        if (episode.isInProgress() && (!sample.hasFeatures() || episode.hasGapBefore(sample, keylessRejectionCount))) {
            interruptEpisode(episode);
        }
        boolean hasNextObservation = transition.next.hasFeatures() && !transition.terminated;
        // After truncation, the key's next observation belongs to a new episode, so without next_obs there is no state
        // to bootstrap from.
        boolean isTrainable =
                sample.isLabelled() && (hasNextObservation || transition.terminated || !transition.truncated);
        if (isTrainable && algorithm == null) {
            initializeAlgorithm(allowsTabular && sample.isSingleCategory());
        }
        if (isTrainable || episode.hasPendingSample) {
            model.getFeatureScaler().learn(sample);
        }
        if (episode.hasPendingSample) {
            episode.hasPendingSample = false;
            episode.getPendingSample().key = sample.key;
            trainOnTransition(episode, episode.getPendingSample(), sample);
        }
        if (isTrainable) {
            processTransition(episode, sample, hasNextObservation, listener);
        } else {
            evaluator.getCounters().recordUnlabelled(sample);
        }
        updateEpisode(episode, sample);
    }

    private void initializeAlgorithm(boolean useTabular) {
        isTabular = useTabular;
        algorithm = algorithmFactory.create(encoder, useTabular);
        model.setFeatureSpaceListener(algorithm);
    }

    private void processTransition(
            EpisodeState episode, Sample sample, boolean hasNextObservation, TrainingListener listener) {
        getOutputIndex(sample);
        encodeAndPredict(sample);
        livePrediction.setOutputs(learner.getLiveOutputs(), learner.getLiveOutputs().length);
        servedPrediction.setOutputs(learner.getServedOutputs(), learner.getServedOutputs().length);
        listener.onPredicted(livePrediction, servedPrediction);
        if (hasNextObservation) {
            model.getFeatureScaler().learn(sample.getTransition().next);
            trainOnTransition(episode, sample, sample.getTransition().next);
        } else if (sample.getTransition().terminated) {
            trainOnTransition(episode, sample, null);
        } else {
            episode.setPendingSample(sample);
        }
        // Replay updates rows that no prediction has read.
        model.countTrainedSample(true);
    }

    private void updateEpisode(EpisodeState episode, Sample sample) {
        if (sample.isLabelled()) {
            episode.recordStep(sample, keylessRejectionCount);
        }
        if (sample.getTransition().endsEpisode()) {
            if (episode.isInProgress()) {
                episodeStatistics.recordEpisodeEnd(episode.isUnbroken, episode.totalReward, episode.length);
            }
            episode.endEpisode();
        } else if (!sample.isLabelled() && episode.isInProgress()) {
            interruptEpisode(episode);
        }
    }

    private int getOutputIndex(Sample sample) {
        return isControl ? model.getOrAddOutput(Integer.toString(sample.getTransition().action)) : 0;
    }

    private SparseVector encodeAndPredict(Sample sample) {
        SparseVector row = model.getFeatureScaler().encode(sample);
        learner.predict(row, model.getFeatureScaler().getFrozenRow());
        return row;
    }

    private void trainOnTransition(EpisodeState episode, Sample sample, @Nullable Sample next) {
        encodedTransition.output = getOutputIndex(sample);
        if (rewardLimiter.add(sample.label)) {
            requireNonNull(algorithm).restartValues();
        }
        encodedTransition.reward = sample.label;
        encodedTransition.rewardLimit = rewardLimiter.getLimit();
        encodedTransition.importanceRatio = sample.getTransition().importanceRatio;
        encodedTransition.terminal = next == null;
        encodedTransition.previousId = episode.lastStepId;
        encoder.encodeRaw(sample, encodedTransition.observation);
        if (next != null) {
            encoder.encodeRaw(next, encodedTransition.nextObservation);
        }
        scoreTransition(sample, next);
        episode.lastStepId = requireNonNull(algorithm).learn(encodedTransition);
        model.getDiagnostics().finishStep();
    }

    private void scoreTransition(Sample sample, @Nullable Sample next) {
        double liveError = encodedTransition.reward;
        double servedError = encodedTransition.reward;
        if (next != null) {
            nextRow.copyFrom(encodeAndPredict(next));
            liveError = computeTdTarget(learner.getLiveOutputs());
            servedError = computeTdTarget(learner.getServedOutputs());
        }
        SparseVector row = encodeAndPredict(sample);
        model.getDiagnostics()
                .observeTransition(
                        sample.key,
                        row,
                        next == null ? null : nextRow,
                        encodedTransition.output,
                        encodedTransition.reward,
                        encodedTransition.rewardLimit,
                        encodedTransition.importanceRatio,
                        tdTarget);
        liveError -= learner.getLiveOutputs()[encodedTransition.output];
        servedError -= learner.getServedOutputs()[encodedTransition.output];
        evaluator.recordModelScores(
                1,
                evaluator.isInFirstHorizon(),
                liveError * liveError,
                Math.abs(liveError),
                servedError * servedError,
                Math.abs(servedError));
        evaluator.getScores().endSample(true);
        episodeStatistics.recordStep(
                TdConfig.getMaxValue(learner.getLiveOutputs(), learner.getLiveOutputs().length), liveError);
    }

    private double computeTdTarget(double[] outputs) {
        return encodedTransition.reward + discount * TdConfig.getMaxValue(outputs, outputs.length);
    }

    @Override
    public long getEvictionCount() {
        return episodes.getEvictionCount();
    }

    @Override
    public EpisodeStatistics getEpisodeStatistics() {
        return episodeStatistics.getStatistics();
    }

    @Override
    public int getStateVersion() {
        return 2;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        serializer.readOrWriteSection("keys", episodes);
        serializer.readOrWriteSection("episodes", episodeStatistics);
        keylessRejectionCount = serializer.readOrWrite(keylessRejectionCount);
        isTabular = serializer.readOrWrite(isTabular);
        if (serializer.readOrWrite(algorithm != null) && serializer.isLoading()) {
            initializeAlgorithm(isTabular);
        }
        if (algorithm != null) {
            serializer.readOrWriteSection("algorithm", algorithm);
        }
        if (serializer.getSectionVersion() >= 2) {
            serializer.readOrWriteSection("reward-limit", rewardLimiter);
        } else if (algorithm != null) {
            algorithm.forEachStoredReward(rewardLimiter::add);
        }
    }
}

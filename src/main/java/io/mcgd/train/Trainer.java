package io.mcgd.train;

import io.mcgd.config.ConfigSection;
import io.mcgd.config.MemoryBudget;
import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Batch;
import io.mcgd.data.DateOrder;
import io.mcgd.data.FieldSchema;
import io.mcgd.data.FieldTyper;
import io.mcgd.data.Rejection;
import io.mcgd.data.Sample;
import io.mcgd.data.Typing;
import io.mcgd.evaluation.ComparisonMetric;
import io.mcgd.evaluation.PrequentialEvaluator;
import io.mcgd.evaluation.TrainingStatistics;
import io.mcgd.evaluation.UninformativeRecordMonitor;
import io.mcgd.evaluation.UninformativeRecordMonitor.Cause;
import io.mcgd.snapshot.PartitionSummary;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import io.mcgd.task.TaskContext;
import io.mcgd.task.TaskTrainer;
import io.mcgd.task.TrainableModel;
import io.mcgd.task.TrainingListener;
import io.mcgd.typing.SchemaInference;
import java.util.Optional;

/**
 * Trains on the samples of one file or one partition. Its state depends only on those samples and their order, never
 * on a clock or on how they were batched.
 */
public final class Trainer implements Checkpointed {

    private final TrainingConfig config;
    private final TrainableModel trainableModel;
    private final PrequentialEvaluator evaluator;
    private final TaskTrainer taskTrainer;
    private final SchemaInference schemaInference;
    private final boolean hasLags;
    private final boolean learnsFromTransitions;

    public Trainer(TrainingConfig config) {
        this(config, 1);
    }

    /** Creates a trainer for one of {@code partitionCount} partitions. */
    public Trainer(TrainingConfig config, int partitionCount) {
        this.config = config;
        hasLags = config.find(Options.LAGS).orElse(0) > 0;
        learnsFromTransitions = config.getTask().learnsFromTransitions();
        int maxKeys = MemoryBudget.computeMaxKeyCount(config, partitionCount);
        evaluator = new PrequentialEvaluator(config.get(Options.HORIZON));
        taskTrainer =
                TaskDefinitions.get(config).createTrainer(new TaskContext(config, evaluator, maxKeys, this::onDrift));
        trainableModel = taskTrainer.getModel();
        schemaInference = new SchemaInference(
                config.find(Options.DATE_ORDER).orElse(DateOrder.UNKNOWN),
                !config.getFeatureConfig().sparse());
    }

    /** Responds to a drift that the diagnostics have detected: the optimizer and the task discount their history. */
    private void onDrift() {
        trainableModel.getLearner().onDrift();
        taskTrainer.onDrift();
    }

    public TrainingConfig getConfig() {
        return config;
    }

    public TrainableModel getModel() {
        return trainableModel;
    }

    /**
     * Loads the features and weights of {@code snapshot}. Call it before the first sample; see {@link
     * TrainingConfig#warmStartWith} for which snapshots are compatible.
     */
    public void initializeFrom(Snapshot snapshot) {
        trainableModel.initializeFrom(snapshot);
        adoptSchema(snapshot.schema());
    }

    /** Returns the typer under which this trainer's records must be decoded, in order. Thread-safe. */
    public FieldTyper getTyper() {
        return config.get(Options.TYPING) == Typing.FIELD ? schemaInference.getTyper() : FieldTyper.NONE;
    }

    public FieldSchema getSchema() {
        return schemaInference.getSchema();
    }

    /** Takes the types that other learners of the job have inferred. */
    public void adoptSchema(FieldSchema schema) {
        schemaInference.adopt(schema);
    }

    public void train(Batch batch, TrainingListener listener) {
        for (int i = 0; i < batch.size(); i++) {
            processSample(batch.get(i), listener);
        }
    }

    public void processSample(Sample sample, TrainingListener listener) {
        Rejection rejection = sample.rejection != null ? sample.rejection : taskTrainer.validateSample(sample);
        rejection = rejection != null ? rejection : trainableModel.admitSample(sample);
        if (rejection == null) {
            recordInformativeness(sample);
            taskTrainer.trainOnSample(sample, listener);
        } else {
            evaluator.getCounters().recordRejection(rejection);
            evaluator.getRecordMonitor().recordUninformative(Cause.REJECTED);
            taskTrainer.onSampleRejected(sample);
            listener.onRejected(rejection);
        }
    }

    private void recordInformativeness(Sample sample) {
        UninformativeRecordMonitor monitor = evaluator.getRecordMonitor();
        if (!sample.isLabelled()) {
            monitor.recordUninformative(Cause.UNLABELLED);
        } else if ((learnsFromTransitions ? sample.getTransition().importanceRatio : sample.weight) == 0) {
            monitor.recordUninformative(Cause.ZERO_WEIGHT);
        } else if (!sample.hasFeatures() && !hasLags) {
            monitor.recordUninformative(Cause.NO_FEATURES);
        } else {
            monitor.recordInformative();
        }
    }

    public TrainingStatistics getStatistics() {
        return evaluator.reviseStatus(new TrainingStatistics(
                config.getTask(),
                evaluator.getCounters().getTrainedCount(),
                evaluator.getCounters().getUnlabelledCount(),
                evaluator.getCounters().getRejectionCounts(),
                evaluator.getScores().computeMeans(),
                ComparisonMetric.of(config),
                trainableModel.getLearner().getStepSize(),
                taskTrainer.getEvictionCount(),
                trainableModel.getDiagnostics().getConvergenceStatistics(),
                taskTrainer.getEpisodeStatistics()));
    }

    /** Builds the model to publish now; empty if no sample has been trained on, or if training has diverged. */
    public Optional<ServedModel> buildServedModel() {
        if (evaluator.getCounters().getTrainedCount() == 0 || hasDiverged()) {
            return Optional.empty();
        }
        ServedModel model = trainableModel.buildServedModel();
        return Double.isFinite(model.computeWeightNorm()) ? Optional.of(model) : Optional.empty();
    }

    public boolean hasDiverged() {
        return trainableModel.getDiagnostics().hasDiverged();
    }

    /** Returns the recent served loss and the diagnostics, as a snapshot stores them. */
    public PartitionSummary getSummary() {
        TrainingStatistics statistics = getStatistics();
        return new PartitionSummary(
                statistics
                        .getDisplayedLoss(TrainingStatistics.ScoreSource.SERVED)
                        .recent(),
                trainableModel.getDiagnostics().buildSummary(statistics.convergence()));
    }

    /** Returns why no sample was trained on; empty if one was, or if no sample has been read. */
    public Optional<String> getNoTrainingReason() {
        return evaluator.getCounters().getNoTrainingReason(config);
    }

    /** Loads only into a new trainer, and only state that was saved with the same configuration. */
    @Override
    public void serialize(StateSerializer serializer) {
        if (serializer.isLoading()) {
            config.requireSameAs(ConfigSection.read(serializer));
        } else {
            ConfigSection.write(serializer, config);
        }
        serializer.readOrWriteSection("model", trainableModel);
        serializer.readOrWriteSection("evaluation", evaluator);
        serializer.readOrWriteSection("task", taskTrainer);
        if (config.get(Options.TYPING) == Typing.FIELD) {
            serializer.readOrWriteSection("schema", schemaInference);
        }
    }
}

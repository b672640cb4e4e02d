package io.mcgd.extension;

import io.mcgd.config.Option;
import io.mcgd.config.OptionGroup;
import io.mcgd.config.OptionType;
import io.mcgd.config.Options;
import io.mcgd.config.PredictionType;
import io.mcgd.config.TaskType;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Sample;
import io.mcgd.data.SampleStage;
import io.mcgd.data.TargetType;
import io.mcgd.evaluation.PrequentialEvaluator;
import io.mcgd.learner.Learner;
import io.mcgd.math.SparseVector;
import io.mcgd.objective.Link;
import io.mcgd.optim.Optimizer;
import io.mcgd.optim.ensemble.EnsembleOptimizer;
import io.mcgd.state.StateSerializer;
import io.mcgd.task.TaskContext;
import io.mcgd.task.TaskDefinition;
import io.mcgd.task.TaskTrainer;
import io.mcgd.task.TrainableModel;
import io.mcgd.task.TrainingListener;
import java.util.List;
import java.util.function.Consumer;

/** A toy task that predicts {@code --difference-scale} times the change of the label since the previous sample. */
public final class DifferenceTask implements TaskType, TaskDefinition {
    static final Option<Integer> SCALE = Option.of(
                    "difference-scale", "N", OptionType.ofInt(1, 100), OptionGroup.TASK, "Multiplies the difference.")
            .withDefault(_ -> 1);

    @Override
    public String getWireName() {
        return "difference";
    }

    @Override
    public TargetType getTargetType() {
        return TargetType.NUMBER;
    }

    @Override
    public PredictionType getPredictionType() {
        return PredictionType.NUMBER;
    }

    @Override
    public List<Option<?>> getOptions() {
        return List.of(SCALE);
    }

    @Override
    public TaskTrainer createTrainer(TaskContext context) {
        TrainingConfig config = context.config();
        Optimizer optimizer = new EnsembleOptimizer(
                Link.IDENTITY, config.getModel().getLayout(), 1, true, 0, config.get(Options.SEED));
        return new DifferenceTrainer(context, new TrainableModel(context, optimizer));
    }

    private static final class DifferenceStage implements SampleStage {
        private final int scale;
        private double previousLabel;

        DifferenceStage(int scale) {
            this.scale = scale;
        }

        @Override
        public void process(Sample sample, Consumer<Sample> next) {
            double label = sample.label;
            sample.label = scale * (label - previousLabel);
            previousLabel = label;
            next.accept(sample);
        }

        @Override
        public void serialize(StateSerializer serializer) {
            previousLabel = serializer.readOrWrite(previousLabel);
        }
    }

    private static final class DifferenceTrainer implements TaskTrainer {
        private final TaskContext context;
        private final TrainableModel model;
        private final SampleStage stage;

        DifferenceTrainer(TaskContext context, TrainableModel model) {
            this.context = context;
            this.model = model;
            stage = new DifferenceStage(context.config().get(SCALE));
        }

        @Override
        public TrainableModel getModel() {
            return model;
        }

        @Override
        public void trainOnSample(Sample sample, TrainingListener listener) {
            stage.process(sample, this::trainOnDifference);
        }

        private void trainOnDifference(Sample sample) {
            Learner learner = model.getLearner();
            SparseVector row = model.getFeatureScaler().learn(sample);
            learner.predict(row, model.getFeatureScaler().getFrozenRow());
            double liveError = Math.abs(learner.getLiveOutputs()[0] - sample.label);
            double servedError = Math.abs(learner.getServedOutputs()[0] - sample.label);
            PrequentialEvaluator evaluator = context.evaluator();
            evaluator.recordModelScores(
                    1,
                    evaluator.isInFirstHorizon(),
                    liveError * liveError,
                    liveError,
                    servedError * servedError,
                    servedError);
            model.getDiagnostics().observeLabelledSample(sample.key, row, sample.label, 1);
            learner.update(context.config().getLoss(), sample.label, 1);
            model.countTrainedSample(false);
            model.getDiagnostics().finishStep();
        }

        @Override
        public void serialize(StateSerializer serializer) {
            serializer.readOrWriteSection("difference", stage);
        }
    }
}

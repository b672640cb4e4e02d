package io.mcgd.task.supervised;

import io.mcgd.config.Options;
import io.mcgd.config.TaskType;
import io.mcgd.config.TrainingConfig;
import io.mcgd.optim.Optimizer;
import io.mcgd.optim.ensemble.EnsembleOptimizer;
import io.mcgd.task.McgdFactory;
import io.mcgd.task.TaskContext;
import io.mcgd.task.TaskDefinition;
import io.mcgd.task.TaskTrainer;
import io.mcgd.task.TrainableModel;

/** A task that predicts a label: regression, or binary or multiclass classification. */
public record SupervisedTask(TaskType type) implements TaskDefinition {
    @Override
    public String getWireName() {
        return type.getWireName();
    }

    @Override
    public TaskTrainer createTrainer(TaskContext context) {
        TrainingConfig config = context.config();
        double l2 = config.find(Options.L2).orElse(0.0);
        Optimizer optimizer = config.isAutoOptimizer()
                ? new EnsembleOptimizer(
                        config.getLoss().getLink(),
                        config.getModel().getLayout(),
                        TrainableModel.getInitialOutputCount(config),
                        config.getFeatureConfig().intercept(),
                        l2,
                        config.get(Options.SEED))
                : McgdFactory.createOptimizer(config);
        TrainableModel model = new TrainableModel(context, optimizer);
        if (l2 > 0) {
            model.getFeatureScaler().requirePreciseScales();
        }
        return new SupervisedTrainer(context, model);
    }
}

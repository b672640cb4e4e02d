package io.mcgd.train;

import io.mcgd.base.Extensions;
import io.mcgd.base.WireNamed;
import io.mcgd.config.BuiltInTask;
import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.math.Kernels;
import io.mcgd.task.TaskDefinition;
import io.mcgd.task.rl.TdTask;
import io.mcgd.task.supervised.SupervisedTask;
import java.util.List;

/** The registry of tasks. */
public final class TaskDefinitions {
    private static final List<TaskDefinition> ALL = Extensions.load(
            TaskDefinition.class,
            List.of(
                    new SupervisedTask(BuiltInTask.BINARY),
                    new SupervisedTask(BuiltInTask.MULTICLASS),
                    new SupervisedTask(BuiltInTask.REGRESSION),
                    new TdTask(BuiltInTask.VALUE),
                    new TdTask(BuiltInTask.CONTROL)));

    private TaskDefinitions() {}

    static TaskDefinition get(TrainingConfig config) {
        return WireNamed.parse(ALL, config.getTask().getWireName(), "--task");
    }

    /** Describes the model, loss and optimizer and, for {@code mcgd}, whether the convergence theorem applies. */
    public static String describeTraining(TrainingConfig config) {
        String summary = "Training %s with %s loss and optimizer %s, on %s kernels."
                .formatted(
                        config.getModel().isLinear() ? "a linear model" : "a network",
                        config.get(Options.LOSS).getWireName(),
                        config.get(Options.OPTIMIZER).getWireName(),
                        Kernels.FASTEST.getName());
        return config.isAutoOptimizer() ? summary : summary + "\n" + get(config).describeTheoremCoverage(config);
    }
}

package io.mcgd.task;

import io.mcgd.base.WireNamed;
import io.mcgd.config.TrainingConfig;
import io.mcgd.optim.mcgd.ConvergenceConditions;

/**
 * Trains the {@link TaskType} of the same wire name. The two are separate because scoring, and so the client jar, needs
 * only the type. Further tasks are registered as service providers of both interfaces.
 */
public interface TaskDefinition extends WireNamed {
    TaskTrainer createTrainer(TaskContext context);

    /** Returns one sentence on whether the convergence theorem of MCGD covers a job with {@code --optimizer mcgd}. */
    default String describeTheoremCoverage(TrainingConfig config) {
        boolean isLinear = config.getModel().isLinear();
        return ConvergenceConditions.describeConditions(
                McgdFactory.createRule(config), isLinear && config.getLoss().isConvex(), isLinear);
    }
}

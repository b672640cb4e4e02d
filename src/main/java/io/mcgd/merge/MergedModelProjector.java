package io.mcgd.merge;

import io.mcgd.config.TrainingConfig;
import io.mcgd.math.WeightStore;
import io.mcgd.model.WeightFlattener;
import io.mcgd.optim.ConvexSet;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.task.McgdFactory;
import java.util.List;

/**
 * Projects a merged model onto the job's feasible set. A merge can leave the set, because the weight of a feature that
 * only some partitions have is averaged over those partitions only.
 */
final class MergedModelProjector {
    private MergedModelProjector() {}

    static ServedModel projectModel(TrainingConfig config, ServedModel model) {
        ConvexSet feasibleSet = McgdFactory.createFeasibleSet(config);
        if (feasibleSet.equals(ConvexSet.Box.UNBOUNDED)) {
            return model;
        }
        List<WeightStore> layers =
                model.layers().stream().map(WeightStore::copy).toList();
        WeightFlattener flattener = new WeightFlattener(
                model.getLayout(), model.features().getConfig().intercept());
        double[] weights = flattener.flatten(layers);
        feasibleSet.project(weights);
        flattener.unflatten(weights, layers);
        return new ServedModel(model.features(), model.architecture(), model.classes(), layers);
    }
}

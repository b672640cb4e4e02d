package io.mcgd.merge;

import io.mcgd.config.PredictionType;
import io.mcgd.config.TrainingConfig;
import io.mcgd.math.WeightStore;
import io.mcgd.model.ParameterLayout;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.task.TrainableModel;
import io.mcgd.train.Trainer;
import java.util.List;

/** Updates a partition's trainer with what the other partitions have learned. */
public final class MergedModelApplier {
    private MergedModelApplier() {}

    /**
     * Adds the difference between {@code merged} and {@code sent} to the weights of {@code trainer}, which preserves the
     * updates that it has made since it sent its model.
     */
    public static void apply(Trainer trainer, ServedModel sent, ServedModel merged) {
        TrainableModel model = trainer.getModel();
        model.adoptClasses(merged.classes());
        List<WeightStore> deltas = ParameterAverager.computeDelta(
                sent,
                merged,
                model.getFeatureScaler().getFeatureSpace(),
                model.findPrivateFeatures(),
                model.getClassIndex().getLabels());
        TrainingConfig config = trainer.getConfig();
        if (config.getPredictionType() == PredictionType.CLASS_PROBABILITIES && config.isAutoOptimizer()) {
            // The intercepts encode this partition's class distribution, which would otherwise bias the other weights
            // after every merge.
            ParameterLayout layout = config.getModel().getLayout();
            WeightStore outputDeltas = deltas.get(layout.getOutputLayerIndex());
            outputDeltas.setRow(
                    layout.getInputUnitCount(layout.getOutputLayerIndex()),
                    new double[outputDeltas.getColumnCount()],
                    0);
        }
        model.addMergedWeights(deltas);
    }
}

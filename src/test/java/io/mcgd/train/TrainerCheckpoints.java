package io.mcgd.train;

import io.mcgd.config.TrainingConfig;
import io.mcgd.state.StateSerializer;
import io.mcgd.state.StoredState;

/** Saves and restores a trainer on its own. */
public final class TrainerCheckpoints {
    private TrainerCheckpoints() {}

    public static byte[] save(Trainer trainer) {
        return StateSerializer.save(trainer).toByteArray();
    }

    public static Trainer restore(TrainingConfig config, byte[] checkpoint) {
        return restore(config, 1, checkpoint);
    }

    public static Trainer restore(TrainingConfig config, int partitionCount, byte[] checkpoint) {
        Trainer trainer = new Trainer(config, partitionCount);
        StateSerializer.load(StoredState.of(checkpoint), trainer);
        return trainer;
    }
}

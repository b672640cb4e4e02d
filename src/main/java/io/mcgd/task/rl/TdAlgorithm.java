package io.mcgd.task.rl;

import io.mcgd.features.OnlineFeatureScaler;
import io.mcgd.state.Checkpointed;
import java.util.function.DoubleConsumer;

/** An algorithm that learns values from transitions. It must be notified of changes to the feature space. */
public interface TdAlgorithm extends OnlineFeatureScaler.FeatureSpaceListener, Checkpointed {
    /** Trains on {@code transition}, and returns the id by which the trajectory's next transition refers to it. */
    long learn(EncodedTransition transition);

    /** Called when drift is detected, possibly as a false alarm; earlier transitions may be obsolete. */
    void onDrift();

    /** Discards the values, which were trained on outliers, and relearns them from the stored transitions. */
    void restartValues();

    /** Passes each individually stored reward to {@code consumer}, oldest first. */
    default void forEachStoredReward(DoubleConsumer consumer) {}

    @Override
    default void grow(int featureCount) {}

    @Override
    default void rescale(int featureIndex, double factor, int indicatorIndex, double shift) {}
}

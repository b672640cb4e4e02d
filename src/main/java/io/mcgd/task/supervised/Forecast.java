package io.mcgd.task.supervised;

import io.mcgd.data.FeatureList;
import io.mcgd.data.Sample;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;

/** The features of a sample whose label comes later, and the model outputs (before the link) for them at the time. */
final class Forecast implements Checkpointed {
    final Sample sample = new Sample(new FeatureList(), new FeatureList());
    double[] liveOutputs = new double[0];
    double[] servedOutputs = new double[0];
    double lastLabel;
    boolean inFirstHorizon;

    /** Turns this into the placeholder for a rejected record. No label is infinite, so that value marks it in a checkpoint. */
    void markMissing() {
        lastLabel = Double.POSITIVE_INFINITY;
    }

    boolean isMissing() {
        return lastLabel == Double.POSITIVE_INFINITY;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        sample.serializeFeatures(serializer);
        liveOutputs = serializer.readOrWrite(liveOutputs);
        servedOutputs = serializer.readOrWrite(servedOutputs);
        lastLabel = serializer.readOrWrite(lastLabel);
        inFirstHorizon = serializer.readOrWrite(inFirstHorizon);
    }
}

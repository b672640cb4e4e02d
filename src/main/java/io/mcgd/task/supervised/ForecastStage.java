package io.mcgd.task.supervised;

import io.mcgd.data.Sample;
import io.mcgd.data.SampleStage;
import io.mcgd.features.LagStage;
import io.mcgd.state.StateSerializer;
import java.util.Queue;
import java.util.function.Consumer;

/** Pairs the features of each sample with the label of the sample {@code stepsAhead} later under the same key. */
final class ForecastStage implements SampleStage {
    private final LagStage<KeyHistory> lagStage;
    private final int stepsAhead;
    private final Consumer<Forecast> forecaster;
    private final Consumer<Sample> unpairedSampleConsumer;
    private Forecast currentForecast = new Forecast();

    /**
     * Creates the stage.
     *
     * @param forecaster stores in a new forecast what the models predict for its features
     * @param unpairedSampleConsumer receives each sample that completes no forecast
     */
    ForecastStage(
            LagStage<KeyHistory> lagStage,
            int stepsAhead,
            Consumer<Forecast> forecaster,
            Consumer<Sample> unpairedSampleConsumer) {
        this.lagStage = lagStage;
        this.stepsAhead = stepsAhead;
        this.forecaster = forecaster;
        this.unpairedSampleConsumer = unpairedSampleConsumer;
    }

    /** Passes on the features of the forecast that the label of {@code sample} completes, then makes the next forecast. */
    @Override
    public void process(Sample sample, Consumer<Sample> next) {
        KeyHistory history = lagStage.getHistories().get(sample.key);
        Queue<Forecast> pendingForecasts = history.getPendingForecasts();
        boolean isDue = pendingForecasts.size() == stepsAhead;
        currentForecast = isDue ? pendingForecasts.remove() : new Forecast();
        if (isDue && sample.isLabelled() && !currentForecast.isMissing()) {
            currentForecast.sample.copyTarget(sample);
            currentForecast.sample.position = sample.position;
            next.accept(currentForecast.sample);
        } else {
            unpairedSampleConsumer.accept(sample);
        }
        lagStage.process(sample, history, currentForecast.sample::copyFeatures);
        currentForecast.lastLabel = lagStage.getLastLabel();
        forecaster.accept(currentForecast);
        pendingForecasts.add(currentForecast);
    }

    /** Records a step of {@code key} with neither features nor a label, so that later pairs stay {@code stepsAhead} apart. */
    void recordGap(String key) {
        Queue<Forecast> pendingForecasts = lagStage.getHistories().get(key).getPendingForecasts();
        Forecast placeholder = pendingForecasts.size() == stepsAhead ? pendingForecasts.remove() : new Forecast();
        placeholder.markMissing();
        pendingForecasts.add(placeholder);
        lagStage.recordGap(key);
    }

    /** Returns the forecast whose features are being passed on. */
    Forecast getCurrentForecast() {
        return currentForecast;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        lagStage.serialize(serializer);
    }
}

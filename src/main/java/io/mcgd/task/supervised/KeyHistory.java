package io.mcgd.task.supervised;

import io.mcgd.features.LabelHistory;
import io.mcgd.state.StateSerializer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The per-key state of a supervised trainer: recent labels, and forecasts whose labels have not arrived yet. */
final class KeyHistory extends LabelHistory {

    /** Allocated lazily, because there may be very many keys. */
    private @Nullable ArrayDeque<Forecast> pendingForecasts;

    KeyHistory(int lagCount) {
        super(lagCount);
    }

    /** Returns the pending forecasts, oldest first. */
    ArrayDeque<Forecast> getPendingForecasts() {
        if (pendingForecasts == null) {
            pendingForecasts = new ArrayDeque<>(1);
        }
        return pendingForecasts;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        super.serialize(serializer);
        int forecastCount = serializer.readOrWrite(pendingForecasts == null ? 0 : pendingForecasts.size());
        if (forecastCount == 0) {
            return;
        }
        while (getPendingForecasts().size() < forecastCount) {
            getPendingForecasts().add(new Forecast());
        }
        getPendingForecasts().forEach(forecast -> forecast.serialize(serializer));
    }
}

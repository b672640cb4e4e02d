package io.mcgd.client;

import io.mcgd.scoring.Prediction;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * A prediction, with the version of the model that made it.
 *
 * @param value the regression value, the positive class's probability or the best action; NaN for a multiclass model
 * @param probabilities each class's probability; empty unless the model is multiclass
 * @param values each action's value, NaN for an action not seen in training; empty unless the task is control
 */
public record Answer(long version, double value, Map<String, Double> probabilities, List<Double> values) {
    static Answer of(Prediction prediction, long version) {
        Map<String, Double> probabilities = Collections.unmodifiableMap(prediction.getProbabilities());
        return new Answer(
                version,
                probabilities.isEmpty() ? prediction.getValue() : Double.NaN,
                probabilities,
                prediction.isAction()
                        ? Arrays.stream(prediction.getActionValues()).boxed().toList()
                        : List.of());
    }
}

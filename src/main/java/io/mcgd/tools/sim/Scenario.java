package io.mcgd.tools.sim;

import java.util.List;
import java.util.Optional;

/**
 * An unbounded Markov process that generates one labelled record per step. The same seed gives byte-identical records
 * on every JDK. Instances are not thread-safe.
 */
public interface Scenario {
    /** Returns the value of {@code train --task} for these records. */
    String getTask();

    /** Returns the field names of a record: the features, then the label, then any others. */
    List<String> getFieldNames();

    /** Returns the number of features, which is also the index of the label. */
    int getFeatureCount();

    /** Advances one step and returns a new array of the record's values, in the order of {@link #getFieldNames}. */
    double[] next();

    /** Returns the weights of the optimal linear model without an intercept, if they are known. */
    default Optional<double[]> getOptimalWeights() {
        return Optional.empty();
    }

    /** Returns the name of the label field. */
    default String getLabelField() {
        return getFieldNames().get(getFeatureCount());
    }

    /**
     * Advances one step and returns the record as a JSON object, which parses to exactly the values of {@link #next}.
     */
    default byte[] nextJson() {
        return ScenarioRecordFormat.encodeJson(getFieldNames(), next());
    }
}

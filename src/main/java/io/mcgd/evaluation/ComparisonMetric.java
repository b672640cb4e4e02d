package io.mcgd.evaluation;

import io.mcgd.base.WireNamed;
import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;

/**
 * The metric by which models and baselines are compared. It follows the training loss, so that a quantile model, for
 * example, is not penalized for deviating from the mean.
 */
public enum ComparisonMetric implements WireNamed {
    SQUARED_ERROR("squared_error"),
    ABSOLUTE_ERROR("absolute_error"),
    HUBER_LOSS("huber_loss"),
    QUANTILE_LOSS("quantile_loss"),
    LOG_LOSS("log_loss"),
    /** For the hinge loss, whose outputs are not probabilities. */
    ERROR_RATE("error_rate"),
    SQUARED_TD_ERROR("squared_td_error");

    private final String wireName;

    ComparisonMetric(String wireName) {
        this.wireName = wireName;
    }

    @Override
    public String getWireName() {
        return wireName;
    }

    public static ComparisonMetric of(TrainingConfig config) {
        if (config.getTask().learnsFromTransitions()) {
            return SQUARED_TD_ERROR;
        }
        return switch (config.get(Options.LOSS)) {
            case SQUARED -> SQUARED_ERROR;
            case ABSOLUTE -> ABSOLUTE_ERROR;
            case HUBER -> HUBER_LOSS;
            case QUANTILE -> QUANTILE_LOSS;
            case HINGE -> ERROR_RATE;
            case LOGISTIC, SIGMOID_SQUARED, SOFTMAX -> LOG_LOSS;
        };
    }

    /** Returns true for a regression loss whose best constant is not the mean of the labels. */
    public boolean usesTrainingLoss() {
        return this == ABSOLUTE_ERROR || this == HUBER_LOSS || this == QUANTILE_LOSS;
    }

    public String getLabel() {
        return switch (this) {
            case HUBER_LOSS -> "Huber loss";
            case SQUARED_TD_ERROR -> "squared TD error";
            default -> wireName.replace('_', ' ');
        };
    }
}

package io.mcgd.config;

import io.mcgd.base.WireNamed;
import io.mcgd.objective.BinaryLoss;
import io.mcgd.objective.Loss;
import io.mcgd.objective.RegressionLosses;
import io.mcgd.objective.SoftmaxLoss;

/** The values of {@code --loss}. */
public enum LossType implements WireNamed {
    SQUARED("squared"),
    ABSOLUTE("absolute"),
    HUBER("huber"),
    QUANTILE("quantile"),
    LOGISTIC("logistic"),
    HINGE("hinge"),
    SIGMOID_SQUARED("sigmoid-squared"),
    SOFTMAX("softmax");

    private final String wireName;

    LossType(String wireName) {
        this.wireName = wireName;
    }

    @Override
    public String getWireName() {
        return wireName;
    }

    Loss createLoss(OptionValues values) {
        return switch (this) {
            case SQUARED -> new RegressionLosses.Squared();
            case ABSOLUTE -> new RegressionLosses.Absolute();
            case HUBER -> new RegressionLosses.Huber(values.get(Options.HUBER_DELTA));
            case QUANTILE -> new RegressionLosses.Quantile(values.get(Options.QUANTILE));
            case LOGISTIC -> BinaryLoss.LOGISTIC;
            case HINGE -> BinaryLoss.HINGE;
            case SIGMOID_SQUARED -> BinaryLoss.SIGMOID_SQUARED;
            case SOFTMAX -> new SoftmaxLoss();
        };
    }
}

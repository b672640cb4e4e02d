package io.mcgd.config;

import static io.mcgd.base.InputException.require;

import io.mcgd.data.TargetType;
import io.mcgd.decode.InputFormats;
import io.mcgd.objective.Link;
import java.util.List;

/** The tasks that mcgd provides. */
public enum BuiltInTask implements TaskType {
    BINARY("binary", TargetType.BINARY, PredictionType.PROBABILITY),
    MULTICLASS("multiclass", TargetType.CLASS, PredictionType.CLASS_PROBABILITIES),
    REGRESSION("regression", TargetType.NUMBER, PredictionType.NUMBER),
    /** Predicts the expected discounted return from an observation. */
    VALUE("value", TargetType.POLICY_REWARD, PredictionType.NUMBER),
    /** Predicts the value of each action, and thereby the best action. */
    CONTROL("control", TargetType.ACTION_REWARD, PredictionType.ACTION_VALUES);

    private final String wireName;
    private final TargetType targetType;
    private final PredictionType predictionType;

    BuiltInTask(String wireName, TargetType targetType, PredictionType predictionType) {
        this.wireName = wireName;
        this.targetType = targetType;
        this.predictionType = predictionType;
    }

    @Override
    public String getWireName() {
        return wireName;
    }

    @Override
    public TargetType getTargetType() {
        return targetType;
    }

    @Override
    public PredictionType getPredictionType() {
        return predictionType;
    }

    @Override
    public List<Option<?>> getOptions() {
        return switch (this) {
            case BINARY -> List.of(Options.WEIGHT, Options.CROSS, Options.POSITIVE);
            case MULTICLASS -> List.of(Options.WEIGHT, Options.CROSS, Options.CLASSES);
            case REGRESSION -> List.of(Options.WEIGHT, Options.CROSS);
            case VALUE ->
                Options.getGroup(OptionGroup.TRAJECTORIES).stream()
                        .filter(option -> !option.equals(Options.ACTIONS))
                        .toList();
            case CONTROL -> Options.getGroup(OptionGroup.TRAJECTORIES);
        };
    }

    @Override
    public void validate(OptionValues values) {
        if (!learnsFromTransitions()) {
            return;
        }
        require(
                values.get(Options.LAGS) + values.get(Options.AHEAD) == 0,
                "--lags and --ahead are not supported with --task %s.",
                wireName);
        require(values.get(Options.LOSS) == LossType.SQUARED, "--task %s needs --loss squared.", wireName);
        require(
                !InputFormats.isSparse(values.get(Options.FORMAT)),
                "--task %s needs JSON, CSV or Avro records.",
                wireName);
        require(
                values.get(Options.LAMBDA) == 0
                        || values.get(Options.REPLAY) > 0
                        || (this == VALUE && values.createModel().isLinear()),
                "--lambda needs --replay above 0, except for the value of a linear model.");
    }

    /** Returns the task that {@code --classes}, {@code --positive} or {@code --loss} implies, or else regression. */
    static TaskType inferTask(OptionValues values) {
        Link link = values.isGiven(Options.LOSS) ? values.createLoss().getLink() : Link.IDENTITY;
        if (values.isGiven(Options.CLASSES) || link == Link.SOFTMAX) {
            return MULTICLASS;
        }
        return values.isGiven(Options.POSITIVE) || link == Link.SIGMOID ? BINARY : REGRESSION;
    }
}

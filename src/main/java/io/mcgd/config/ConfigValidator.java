package io.mcgd.config;

import static io.mcgd.base.InputException.require;

import io.mcgd.base.InputException;
import io.mcgd.base.WireNamed;
import io.mcgd.data.Typing;
import io.mcgd.decode.InputFormats;
import io.mcgd.features.ClassIndex;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Rejects combinations of options that contradict each other. {@link OptionType} validates each value on its own. */
final class ConfigValidator {
    private static final int MAX_HIDDEN_LAYER_COUNT = 16;

    private ConfigValidator() {}

    static void validate(OptionValues values) {
        validateTask(values);
        validateFields(values);
        validateModel(values);
        validateMcgd(values);
    }

    private static void validateTask(OptionValues values) {
        TaskType task = values.get(Options.TASK);
        for (Option<?> option : Options.getAll()) {
            if (values.has(option) && !values.isAcceptedByTask(option)) {
                throw new InputException("--%s needs --task %s."
                        .formatted(
                                option.name(),
                                String.join(" or ", WireNamed.getWireNames(OptionValues.getTasksListing(option)))));
            }
        }
        task.validate(values);
        if (values.has(Options.CLASSES)) {
            List<String> classes = values.get(Options.CLASSES);
            require(
                    classes.size() >= 2 && classes.size() <= ClassIndex.MAX_CLASSES,
                    "--classes needs 2 to %d names.",
                    ClassIndex.MAX_CLASSES);
            require(new ClassIndex(classes).size() == classes.size(), "--classes names a class twice.");
        }
    }

    private static void validateFields(OptionValues values) {
        boolean sparse = InputFormats.isSparse(values.get(Options.FORMAT));
        require(values.has(Options.LABEL) || sparse, "Name the field to predict with --label.");
        for (Option<String> role : List.of(Options.LABEL, Options.WEIGHT, Options.KEY)) {
            require(
                    values.find(role)
                            .filter(values.getList(Options.IGNORE)::contains)
                            .isEmpty(),
                    "--ignore names the --%s field.",
                    role.name());
        }
        require(
                !values.has(Options.WEIGHT) || !values.find(Options.WEIGHT).equals(values.find(Options.LABEL)),
                "--weight and --label name the same field.");
        Set<String> typedFields = new HashSet<>();
        for (Option<List<String>> option : List.of(Options.CATEGORICAL, Options.NUMERIC, Options.TEXT_FIELDS)) {
            for (String field : Set.copyOf(values.getList(option))) {
                require(typedFields.add(field), "only one of --categorical, --numeric and --text may name %s.", field);
            }
        }
        for (Option<?> option : List.of(Options.NUMERIC, Options.TEXT_FIELDS, Options.DATE_ORDER)) {
            require(
                    !values.has(option) || values.get(Options.TYPING) == Typing.FIELD,
                    "--%s needs --typing field.",
                    option.name());
        }
        for (Option<?> option : List.of(Options.TEXT_FIELDS, Options.DATE_ORDER)) {
            require(!values.has(option) || !sparse, "--%s does not apply to VW or LIBSVM lines.", option.name());
        }
        for (String pair : values.getList(Options.CROSS)) {
            require(pair.matches("[^:]+:[^:]+"), "--cross takes two fields as A:B, not '%s'.", pair);
        }
    }

    private static void validateModel(OptionValues values) {
        require(
                values.getList(Options.HIDDEN).size() <= MAX_HIDDEN_LAYER_COUNT,
                "--hidden takes at most %d layers.",
                MAX_HIDDEN_LAYER_COUNT);
        LossType loss = values.get(Options.LOSS);
        TaskType task = values.get(Options.TASK);
        require(
                values.createLoss().getLink() == task.getPredictionType().getLink(),
                "--loss %s is not supported with --task %s.",
                loss.getWireName(),
                task.getWireName());
        require(loss == LossType.HUBER || !values.has(Options.HUBER_DELTA), "--huber-delta needs --loss huber.");
        require(loss == LossType.QUANTILE || !values.has(Options.QUANTILE), "--quantile needs --loss quantile.");
    }

    private static void validateMcgd(OptionValues values) {
        for (Option<?> option : Options.getGroup(OptionGroup.MCGD)) {
            boolean isAcceptedByAuto = option.name().equals(Options.L2.name())
                    && !values.get(Options.TASK).learnsFromTransitions();
            require(
                    !values.isAutoOptimizer() || isAcceptedByAuto || !values.has(option),
                    "--%s needs --optimizer mcgd.",
                    option.name());
        }
        List<String> constraints = Stream.of(
                        Options.RADIUS, Options.BOX, Options.NON_NEGATIVE, Options.SIMPLEX, Options.L1_RADIUS)
                .filter(values::has)
                .map(Option::name)
                .toList();
        require(constraints.size() <= 1, "give only one of --%s.", String.join(" and --", constraints));
        values.find(Options.BOX)
                .ifPresent(bounds -> require(
                        bounds.size() == 2 && bounds.get(0) < bounds.get(1),
                        "--box takes LOW,HIGH, with LOW below HIGH."));
        require(values.has(Options.NOISE) || !values.has(Options.NOISE_DECAY), "--noise-decay needs --noise.");
    }
}

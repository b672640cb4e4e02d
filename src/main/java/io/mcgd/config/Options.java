package io.mcgd.config;

import static io.mcgd.config.OptionGroup.FEATURES;
import static io.mcgd.config.OptionGroup.MCGD;
import static io.mcgd.config.OptionGroup.MODEL;
import static io.mcgd.config.OptionGroup.TRAJECTORIES;
import static io.mcgd.config.OptionType.FLAG;
import static io.mcgd.config.OptionType.FRACTION;
import static io.mcgd.config.OptionType.TEXT;

import io.mcgd.base.Extensions;
import io.mcgd.base.WireNamed;
import io.mcgd.data.DateOrder;
import io.mcgd.data.Typing;
import io.mcgd.features.ClassIndex;
import io.mcgd.model.Mlp;
import io.mcgd.model.ModelFamily;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The option table. It defines the command line, the job-file keys, the defaults and the stored settings of a model.
 *
 * <p>A stored job that lacks an option takes its default, so adding a row needs no migration. If stored jobs must take
 * another value than new ones, add that value to {@link StoredDefaults}.
 */
public final class Options {
    private static final int MAX_LAG_COUNT = 1000;
    static final int MAX_MODEL_MEBIBYTES = 1 << 20;
    private static final int MAX_MEMORY = 10_000_000;
    private static final List<Option<?>> TABLE = new ArrayList<>();

    static final List<TaskType> TASK_TYPES = Extensions.load(TaskType.class, List.of(BuiltInTask.values()));

    public static final Option<TaskType> TASK = add(Option.of(
                    "task",
                    "TASK",
                    OptionType.ofChoice(TASK_TYPES),
                    OptionGroup.TASK,
                    "One of " + String.join(", ", WireNamed.getWireNames(TASK_TYPES))
                            + ". Default: as --positive, --classes or --loss implies, else regression.")
            .withDefault(BuiltInTask::inferTask)
            .asStructural());
    public static final Option<String> LABEL = add(Option.of(
                    "label",
                    "FIELD",
                    TEXT,
                    OptionGroup.TASK,
                    "The field to predict. VW and LIBSVM lines contain their label. For value and control, the reward; default: reward.")
            .withDefault(values -> values.get(TASK).learnsFromTransitions() ? "reward" : null)
            .asStructural());
    public static final Option<String> POSITIVE = add(Option.of(
                    "positive",
                    "VALUE",
                    TEXT,
                    OptionGroup.TASK,
                    "The label of the positive class. Not needed for 0/1, -1/1, true/false or yes/no.")
            .asStructural());
    public static final Option<List<String>> CLASSES = add(Option.of(
                    "classes", "CLASS", TEXT.toListType(), OptionGroup.TASK, "All classes. Default: those that occur.")
            .asStructural());
    public static final Option<String> WEIGHT =
            add(Option.of("weight", "FIELD", TEXT, OptionGroup.TASK, "The field with the weight of each sample."));
    public static final Option<Integer> AHEAD = add(Option.of(
                    "ahead",
                    "N",
                    OptionType.ofInt(0, MAX_LAG_COUNT),
                    OptionGroup.TASK,
                    "Predicts the label N samples ahead. Default: 0.")
            .withDefault(_ -> 0)
            .asStructural());

    public static final Option<String> FORMAT = add(Option.of(
                    "format",
                    "FORMAT",
                    OptionType.KEYWORD,
                    FEATURES,
                    "json, csv, vw, libsvm or avro. Default: by the file's extension, and json on a topic.")
            .withDefault(_ -> "json"));
    public static final Option<List<String>> IGNORE =
            add(Option.of("ignore", "FIELD", TEXT.toListType(), FEATURES, "Fields to exclude from the features."));
    public static final Option<List<String>> CATEGORICAL =
            add(Option.of("categorical", "FIELD", TEXT.toListType(), FEATURES, "Fields whose numbers are categories."));
    public static final Option<List<String>> NUMERIC = add(Option.of(
            "numeric",
            "FIELD",
            TEXT.toListType(),
            FEATURES,
            "Fields that are numbers, whatever their name and first values."));
    public static final Option<List<String>> TEXT_FIELDS =
            add(Option.of("text", "FIELD", TEXT.toListType(), FEATURES, "Fields whose words are features."));
    public static final Option<DateOrder> DATE_ORDER = add(Option.of(
            "date-order",
            "ORDER",
            OptionType.ofChoice(List.of(DateOrder.DAY_FIRST, DateOrder.MONTH_FIRST)),
            FEATURES,
            "dmy or mdy, for dates such as 01/02/2024. Default: as each field's values show."));
    public static final Option<Typing> TYPING = add(Option.of(
                    "typing",
                    "MODE",
                    OptionType.ofChoice(List.of(Typing.values())),
                    FEATURES,
                    "field infers one type for each field; value parses each value on its own, as snapshot format 1 does. Default: field.")
            .withDefault(_ -> Typing.FIELD)
            .asStructural());
    public static final Option<List<String>> CROSS =
            add(Option.of("cross", "A:B", TEXT.toListType(), FEATURES, "Adds the interaction of two fields."));
    public static final Option<String> KEY = add(Option.of(
            "key",
            "FIELD",
            TEXT,
            FEATURES,
            "The field that identifies a sample's trajectory. Default: the Kafka record's key."));
    public static final Option<Integer> LAGS = add(Option.of(
                    "lags",
                    "N",
                    OptionType.ofInt(0, MAX_LAG_COUNT),
                    FEATURES,
                    "Uses the trajectory's last N labels as features. Default: 0.")
            .withDefault(_ -> 0)
            .asStructural());
    public static final Option<Boolean> NO_INTERCEPT =
            add(Option.of("no-intercept", "", FLAG, FEATURES, "Omits the constant feature.")
                    .asStructural());
    public static final Option<Integer> MAX_FEATURES = add(Option.of(
                    "max-features",
                    "N",
                    OptionType.ofInt(16, 1 << 22),
                    FEATURES,
                    "Features after the first N share hashed weights. Default: 65536, or fewer for multiclass and wide layers.")
            .withDefault(SnapshotSizeEstimator::computeDefaultMaxFeatures)
            .asStructural());
    public static final Option<Integer> MAX_KEYS = add(Option.of(
                    "max-keys",
                    "N",
                    OptionType.ofInt(1, 1 << 26),
                    FEATURES,
                    "The number of trajectories to retain; each of P partitions retains at most 2N/P. Default: 262144 with --lags or --ahead, else 16384.")
            .withDefault(values -> values.get(LAGS) + values.get(AHEAD) > 0 ? 262_144 : 16_384));

    public static final Option<Integer> MODEL_MEMORY = add(Option.of(
                    "model-memory",
                    "MIB",
                    OptionType.ofInt(MemoryBudget.MIN_MEBIBYTES, MAX_MODEL_MEBIBYTES),
                    FEATURES,
                    "Bounds the names, weights and trajectories of all partitions, with their copies. A resumed job may change it. Default: three quarters of the heap beyond 96 MiB.")
            .withDefault(_ -> MemoryBudget.computeDefaultMebibytes()));

    public static final Option<List<Integer>> HIDDEN = add(Option.of(
                    "hidden",
                    "UNITS",
                    OptionType.ofInt(1, 4096).toListType(),
                    MODEL,
                    "Trains a neural network with these hidden layers, such as 64,64.")
            .asStructural());
    public static final Option<ModelFamily> ARCHITECTURE = add(Option.of(
                    "architecture",
                    "NAME",
                    OptionType.ofChoice(Extensions.load(ModelFamily.class, List.of(Mlp.FAMILY))),
                    MODEL,
                    "The model family. Default: mlp, which is linear without --hidden; plug-ins add others.")
            .withDefault(_ -> Mlp.FAMILY)
            .asStructural());
    public static final Option<LossType> LOSS = add(Option.of(
                    "loss",
                    "LOSS",
                    OptionType.ofChoice(List.of(LossType.values())),
                    MODEL,
                    "squared, absolute, huber or quantile; logistic, hinge or sigmoid-squared; softmax. Default: the first for the task.")
            .withDefault(values -> values.get(TASK).getPredictionType().getDefaultLoss()));
    public static final Option<Double> HUBER_DELTA = add(Option.of(
                    "huber-delta",
                    "D",
                    OptionType.POSITIVE,
                    MODEL,
                    "The error at which the Huber loss becomes linear. Default: 1.")
            .withDefault(values -> values.get(LOSS) == LossType.HUBER ? 1.0 : null));
    public static final Option<Double> QUANTILE = add(Option.of(
                    "quantile",
                    "Q",
                    OptionType.ofDouble(level -> level > 0 && level < 1, "above 0 and below 1"),
                    MODEL,
                    "The level of the quantile loss. Default: 0.5.")
            .withDefault(values -> values.get(LOSS) == LossType.QUANTILE ? 0.5 : null));
    public static final Option<OptimizerType> OPTIMIZER = add(Option.of(
                    "optimizer",
                    "NAME",
                    OptionType.ofChoice(List.of(OptimizerType.values())),
                    MODEL,
                    "auto is an ensemble of preconditioned learners that needs no tuning; mcgd is the paper's iteration. Default: auto.")
            .withDefault(values ->
                    getGroup(MCGD).stream().anyMatch(values::isGiven) ? OptimizerType.MCGD : OptimizerType.AUTO)
            .asStructural());
    public static final Option<Scaling> SCALING = add(Option.of(
                    "scaling",
                    "MODE",
                    OptionType.ofChoice(List.of(Scaling.values())),
                    MODEL,
                    "standard centres, scales and clips numeric features; none leaves them raw. Default: standard under auto, none under mcgd.")
            .withDefault(values -> values.isAutoOptimizer() ? Scaling.STANDARD : Scaling.NONE)
            .asStructural());
    public static final Option<Long> HORIZON = add(Option.of(
                    "horizon",
                    "N",
                    OptionType.ofLong(1),
                    MODEL,
                    "The number of samples that one model is expected to serve. Default: 1000.")
            .withDefault(_ -> 1000L));
    public static final Option<Long> SEED = add(Option.of(
                    "seed",
                    "S",
                    OptionType.ofLong(Long.MIN_VALUE),
                    MODEL,
                    "Seeds a network's initial weights, replay and --noise. Default: 0.")
            .withDefault(_ -> 0L));

    public static final Option<Double> DISCOUNT =
            add(Option.of("discount", "G", FRACTION, TRAJECTORIES, "The discount factor per step. Default: 0.99.")
                    .withDefault(_ -> 0.99)
                    .asStructural());
    public static final Option<Integer> REPLAY = add(Option.of(
                    "replay",
                    "N",
                    OptionType.ofInt(0, 1000),
                    TRAJECTORIES,
                    "Transitions to replay with each new one. Default: 8; 0 for a linear model under mcgd.")
            .withDefault(values -> values.createModel().isLinear() && !values.isAutoOptimizer() ? 0 : 8));
    public static final Option<Double> LAMBDA = add(Option.of(
                    "lambda",
                    "L",
                    FRACTION,
                    TRAJECTORIES,
                    "The trace decay of TD(lambda): 0 learns from single steps, 1 from whole returns. Default: 0.8 for value under auto, else 0.")
            .withDefault(values -> values.get(TASK).equals(BuiltInTask.VALUE)
                            && values.isAutoOptimizer()
                            && (values.createModel().isLinear() || values.get(REPLAY) > 0)
                    ? 0.8
                    : 0.0));
    public static final Option<Integer> MEMORY = add(Option.of(
                    "memory",
                    "N",
                    OptionType.ofInt(1, MAX_MEMORY),
                    TRAJECTORIES,
                    "The capacity of the replay buffer, in transitions. Default: 32768.")
            .withDefault(_ -> 32_768));
    public static final Option<Integer> TABULAR_MEMORY = add(Option.of(
                    "tabular-memory",
                    "N",
                    OptionType.ofInt(1, MAX_MEMORY),
                    TRAJECTORIES,
                    "Transitions retained for each state and action in a table of states. Default: --memory if given, else 1000000.")
            .withDefault(values -> values.isGiven(MEMORY) ? values.get(MEMORY) : 1_000_000));
    public static final Option<List<Double>> TILES = add(Option.of(
                    "tiles",
                    "WIDTH",
                    OptionType.POSITIVE.toListType(),
                    TRAJECTORIES,
                    "Tile-codes the observation. One width for each of its numbers, or one for all.")
            .asStructural());
    public static final Option<Integer> ACTIONS = add(Option.of(
                    "actions",
                    "N",
                    OptionType.ofInt(1, ClassIndex.MAX_CLASSES),
                    TRAJECTORIES,
                    "Rejects an action that is not below N. Default: 1000.")
            .withDefault(_ -> ClassIndex.MAX_CLASSES));

    public static final Option<Double> STEP =
            add(Option.of("step", "G0", OptionType.POSITIVE, MCGD, "Step k has the size G0 / k^Q. Default: 0.1.")
                    .withDefault(values -> values.isAutoOptimizer() ? null : 0.1));
    public static final Option<Double> DECAY = add(Option.of(
                    "decay",
                    "Q",
                    OptionType.NON_NEGATIVE,
                    MCGD,
                    "The exponent Q of the step size; 0 gives constant steps. Default: 0.6.")
            .withDefault(values -> values.isAutoOptimizer() ? null : 0.6));
    public static final Option<Double> RADIUS =
            add(Option.of("radius", "R", OptionType.POSITIVE, MCGD, "Constrains the weights to a Euclidean ball."));
    public static final Option<List<Double>> BOX = add(Option.of(
            "box",
            "LOW,HIGH",
            OptionType.ofDouble(_ -> true, "").toListType(),
            MCGD,
            "Constrains each weight to a range."));
    public static final Option<Boolean> NON_NEGATIVE =
            add(Option.of("non-negative", "", FLAG, MCGD, "Constrains each weight to 0 or above."));
    public static final Option<Boolean> SIMPLEX =
            add(Option.of("simplex", "", FLAG, MCGD, "Constrains the weights to 0 or above, with a sum of 1."));
    public static final Option<Double> L1_RADIUS =
            add(Option.of("l1-radius", "R", OptionType.POSITIVE, MCGD, "Constrains the weights to an L1 ball."));
    public static final Option<Double> L2 = add(
            Option.of(
                    "l2",
                    "LAMBDA",
                    OptionType.NON_NEGATIVE,
                    MCGD,
                    "Adds LAMBDA / 2 times the squared norm of the weights to the loss. Selects mcgd unless --optimizer auto is given."));
    public static final Option<Double> NOISE = add(Option.of(
            "noise", "E0", OptionType.NON_NEGATIVE, MCGD, "Adds a random error of norm E0 / k^R to gradient k."));
    public static final Option<Double> NOISE_DECAY =
            add(Option.of("noise-decay", "R", OptionType.NON_NEGATIVE, MCGD, "The exponent R of --noise. Default: 1.")
                    .withDefault(values -> values.has(NOISE) ? 1.0 : null));

    private Options() {}

    private static <T> Option<T> add(Option<T> option) {
        TABLE.add(option);
        return option;
    }

    /** Returns the rows of the table, followed by the options that registered tasks add. */
    public static List<Option<?>> getAll() {
        return Stream.concat(TABLE.stream(), TASK_TYPES.stream().flatMap(task -> task.getOptions().stream()))
                .collect(Collectors.toMap(Option::name, option -> option, (first, _) -> first, LinkedHashMap::new))
                .values()
                .stream()
                .<Option<?>>map(option -> option)
                .toList();
    }

    static List<Option<?>> getGroup(OptionGroup group) {
        return TABLE.stream().filter(option -> option.group() == group).toList();
    }
}

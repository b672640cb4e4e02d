package io.mcgd.config;

import static io.mcgd.base.InputException.require;
import static java.util.Objects.requireNonNullElse;

import io.mcgd.data.DateOrder;
import io.mcgd.data.FieldMapping;
import io.mcgd.data.SchemaObserver;
import io.mcgd.data.TargetType;
import io.mcgd.data.TypeOptions;
import io.mcgd.data.Typing;
import io.mcgd.decode.InputFormats;
import io.mcgd.features.FeatureConfig;
import io.mcgd.model.Model;
import io.mcgd.objective.Loss;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The validated, immutable configuration of a job: every option that affects its model, with all defaults resolved. */
public final class TrainingConfig {
    private final OptionValues values;
    private final Model model;
    private final Loss loss;
    private final FeatureConfig featureConfig;

    private TrainingConfig(OptionValues values) {
        ConfigValidator.validate(values);
        this.values = values;
        model = values.createModel();
        loss = values.createLoss();
        featureConfig = new FeatureConfig(
                get(Options.SCALING) == Scaling.STANDARD,
                !has(Options.NO_INTERCEPT),
                InputFormats.isSparse(get(Options.FORMAT)),
                get(Options.MAX_FEATURES),
                InputFormats.isSparse(get(Options.FORMAT)) && get(Options.TYPING) == Typing.FIELD);
    }

    /**
     * Returns the configuration of a new job.
     *
     * @param given the text of each option that the user gave, by name
     * @throws InputException if an option is unknown or invalid, or contradicts another
     */
    public static TrainingConfig of(Map<String, String> given) {
        requireKnownOptions(given.keySet());
        Map<String, String> texts = removeDisabledFlags(given);
        return new TrainingConfig(new OptionValues(texts, texts.keySet()));
    }

    /**
     * Restores a configuration from what {@link #getSettings} and {@link #getDefaultedNames} returned in any release. An
     * option of a later release is retained and ignored, so that a client can score that release's snapshots.
     */
    public static TrainingConfig restore(Map<String, String> settings, Collection<String> defaultedNames) {
        Map<String, String> texts = StoredDefaults.getImpliedValues(settings);
        texts.putAll(settings);
        Set<String> givenNames = new HashSet<>(settings.keySet());
        defaultedNames.forEach(givenNames::remove);
        return new TrainingConfig(new OptionValues(texts, givenNames));
    }

    /**
     * Returns the configuration for resuming the job that stored this one: an option that is not in {@code given} keeps
     * its stored value. A default {@code --model-memory} is lowered if this heap cannot hold it.
     *
     * @throws InputException if {@code given} changes an option other than {@code --model-memory}
     */
    public TrainingConfig resumeWith(Map<String, String> given) {
        Map<String, String> requested = new TreeMap<>(getSettings());
        requested.putAll(normalize(given));
        requireKnownOptions(requested.keySet());
        Map<String, String> stored = new TreeMap<>(getSettings());
        if (allowsTabular()) {
            // Giving either of these selects another algorithm, even at its default value.
            Stream.of(Options.LAMBDA, Options.REPLAY)
                    .map(Option::name)
                    .filter(given::containsKey)
                    .forEach(stored::remove);
        }
        requireEqualSettings(stored, removeDisabledFlags(requested));
        String memoryName = Options.MODEL_MEMORY.name();
        if (!given.containsKey(memoryName)) {
            return isGiven(Options.MODEL_MEMORY) || MemoryBudget.canHeapHold(get(Options.MODEL_MEMORY))
                    ? this
                    : withOverrides(
                            Map.of(Options.MODEL_MEMORY, String.valueOf(MemoryBudget.computeDefaultMebibytes())));
        }
        Map<String, String> texts = new HashMap<>(getSettings());
        texts.put(memoryName, given.get(memoryName));
        Set<String> givenNames = new HashSet<>(values.getGivenNames());
        givenNames.add(memoryName);
        return new TrainingConfig(new OptionValues(texts, givenNames));
    }

    /**
     * Checks that a job can resume.
     *
     * @throws InputException if the job was stored with a configuration that differs from this one
     */
    public void requireSameAs(TrainingConfig stored) {
        requireEqualSettings(stored.getSettings(), getSettings());
    }

    /**
     * Returns the configuration of a new job that starts from a model with this configuration. The options in {@code
     * given} override those that were given then, and the other defaults are computed again.
     *
     * @throws InputException if {@code given} changes the meaning or the layout of the weights
     */
    public TrainingConfig warmStartWith(Map<String, String> given) {
        Map<String, String> options = removeDisabledFlags(normalize(given));
        for (Option<?> option : Options.getAll()) {
            String stored = getSettings().get(option.name());
            String requested = options.get(option.name());
            require(
                    !option.isStructural() || requested == null || requested.equals(stored),
                    "--%s is %s, but in the model of --init it is %s.",
                    option.name(),
                    String.valueOf(requested),
                    requireNonNullElse(stored, "not set"));
            if (stored != null && (option.isStructural() || isGiven(option))) {
                options.putIfAbsent(option.name(), stored);
            }
        }
        TrainingConfig config = of(options);
        require(
                config.featureConfig.equals(featureConfig),
                "the model of --init was trained on %s, which treats missing numeric features differently from %s.",
                get(Options.FORMAT),
                config.get(Options.FORMAT));
        return config;
    }

    /** Returns a copy in which the options in {@code overrides} have those values, and all others keep theirs. */
    public TrainingConfig withOverrides(Map<Option<?>, String> overrides) {
        Map<String, String> texts = new HashMap<>(getSettings());
        overrides.forEach((option, text) -> texts.put(option.name(), text));
        return new TrainingConfig(new OptionValues(texts, values.getGivenNames()));
    }

    private static Map<String, String> normalize(Map<String, String> given) {
        Map<String, String> normalized = new TreeMap<>(given);
        Options.getAll()
                .forEach(option -> normalized.computeIfPresent(option.name(), (_, text) -> option.normalize(text)));
        return normalized;
    }

    /** A flag that is set to false is stored as unset. */
    private static Map<String, String> removeDisabledFlags(Map<String, String> texts) {
        Map<String, String> remaining = new TreeMap<>(texts);
        Options.getAll().stream()
                .filter(option -> option.type().arity() == OptionType.Arity.FLAG)
                .forEach(option -> remaining.remove(option.name(), "false"));
        return remaining;
    }

    private static void requireKnownOptions(Set<String> names) {
        List<String> knownNames = Options.getAll().stream().map(Option::name).toList();
        for (String name : names) {
            require(knownNames.contains(name), "this release has no option --%s; upgrade mcgd.", name);
        }
    }

    private static void requireEqualSettings(Map<String, String> stored, Map<String, String> requested) {
        String changes = Stream.concat(stored.keySet().stream(), requested.keySet().stream())
                .distinct()
                .sorted()
                // The bound only limits further growth, so any state is valid under any bound.
                .filter(name -> !name.equals(Options.MODEL_MEMORY.name()))
                .filter(name -> !Objects.equals(stored.get(name), requested.get(name)))
                .map(name -> "--%s was %s and is now %s"
                        .formatted(name, stored.getOrDefault(name, "not set"), requested.getOrDefault(name, "not set")))
                .collect(Collectors.joining(", "));
        require(
                changes.isEmpty(),
                "the job's settings have changed (%s); restore them, or give a new --name.",
                changes);
    }

    /** Returns the text of every option that has a value, defaults included, sorted by name. */
    public Map<String, String> getSettings() {
        return values.getTexts();
    }

    /**
     * Returns {@link #getSettings} without {@code --model-memory} and the defaults that {@link StoredDefaults} implies. Release 0.1.0 reads snapshots
     * during a rolling upgrade and after a rollback, and takes any other entry for an option that the user gave.
     */
    public Map<String, String> getSnapshotSettings() {
        Map<String, String> settings = new TreeMap<>(getSettings());
        getDefaultedNames().stream()
                .filter(StoredDefaults.getImpliedValues(getSettings())::containsKey)
                .forEach(settings::remove);
        settings.remove(Options.MODEL_MEMORY.name());
        return settings;
    }

    /** Returns the names in {@link #getSettings} that the user did not give. */
    public List<String> getDefaultedNames() {
        return getSettings().keySet().stream()
                .filter(name -> !values.getGivenNames().contains(name))
                .toList();
    }

    /** Returns the value of an option that is set or has a default. */
    public <T> T get(Option<T> option) {
        return values.get(option);
    }

    public <T> Optional<T> find(Option<T> option) {
        return values.find(option);
    }

    public <T> List<T> getList(Option<List<T>> option) {
        return values.getList(option);
    }

    public boolean has(Option<?> option) {
        return values.has(option);
    }

    public boolean isGiven(Option<?> option) {
        return values.isGiven(option);
    }

    OptionValues getValues() {
        return values;
    }

    public TaskType getTask() {
        return get(Options.TASK);
    }

    public PredictionType getPredictionType() {
        return getTask().getPredictionType();
    }

    public Model getModel() {
        return model;
    }

    public Loss getLoss() {
        return loss;
    }

    public FeatureConfig getFeatureConfig() {
        return featureConfig;
    }

    public boolean isAutoOptimizer() {
        return values.isAutoOptimizer();
    }

    /** Returns whether discrete states are learned by tabular value iteration. */
    public boolean allowsTabular() {
        return getTask().learnsFromTransitions()
                && isAutoOptimizer()
                && model.isLinear()
                && !isGiven(Options.LAMBDA)
                && !isGiven(Options.REPLAY);
    }

    /** Returns whether evicting a key loses lags or pending forecasts. */
    public boolean usesKeyHistory() {
        return get(Options.LAGS) + get(Options.AHEAD) > 0;
    }

    /** Returns the names of the lag features, newest first. */
    public List<String> getLagFields() {
        String label = find(Options.LABEL).orElse("label");
        return IntStream.rangeClosed(1, get(Options.LAGS))
                .mapToObj(lag -> label + "_lag" + lag)
                .toList();
    }

    public FieldMapping getFieldMapping() {
        return createFieldMapping(find(Options.LABEL), find(Options.WEIGHT), getList(Options.IGNORE));
    }

    /** Returns the mapping for records that are only scored. Their labels are decoded only if lags need them. */
    public FieldMapping getScoringFieldMapping() {
        boolean hasLags = get(Options.LAGS) > 0;
        List<String> ignored = new ArrayList<>(getList(Options.IGNORE));
        find(Options.WEIGHT).ifPresent(ignored::add);
        find(Options.LABEL).filter(_ -> !hasLags).ifPresent(ignored::add);
        return createFieldMapping(find(Options.LABEL).filter(_ -> hasLags), Optional.empty(), ignored);
    }

    private FieldMapping createFieldMapping(Optional<String> label, Optional<String> weight, List<String> ignored) {
        TargetType targetType = getTask().getTargetType();
        List<String> categorical = new ArrayList<>(getList(Options.CATEGORICAL));
        categorical.addAll(targetType == TargetType.CLASS ? getLagFields() : List.of());
        List<FieldMapping.Cross> crosses = getList(Options.CROSS).stream()
                .map(pair -> pair.split(":", 2))
                .map(fields -> new FieldMapping.Cross(fields[0], fields[1]))
                .toList();
        return new FieldMapping(
                targetType,
                label.orElse(null),
                find(Options.POSITIVE).orElse(null),
                weight.orElse(null),
                find(Options.KEY).orElse(null),
                ignored,
                categorical,
                new TypeOptions(
                        get(Options.TYPING),
                        getList(Options.NUMERIC),
                        getList(Options.TEXT_FIELDS),
                        find(Options.DATE_ORDER).orElse(DateOrder.UNKNOWN)),
                crosses,
                getList(Options.TILES),
                SchemaObserver.NONE);
    }
}

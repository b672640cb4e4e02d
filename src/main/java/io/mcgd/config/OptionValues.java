package io.mcgd.config;

import io.mcgd.model.Model;
import io.mcgd.objective.Loss;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The value of every option of one job, parsed once. Immutable after construction. */
public final class OptionValues {
    /** By option name; empty for an option that is unset. */
    private final Map<String, Optional<?>> values = new HashMap<>();

    private final Map<String, String> texts;
    private final Set<String> givenNames;

    /**
     * Parses {@code texts}, and computes the default of each option that it lacks.
     *
     * @param texts by option name; a name that is not in the option table is only retained
     * @param givenNames the names in {@code texts} whose values the user chose
     */
    OptionValues(Map<String, String> texts, Set<String> givenNames) {
        this.texts = new TreeMap<>(texts);
        this.givenNames = Set.copyOf(givenNames);
        Options.getAll().forEach(this::find);
    }

    /** Returns the value of {@code option}, or empty if it is unset. */
    @SuppressWarnings("unchecked") // resolve stores a T under the name of an Option<T>.
    public <T> Optional<T> find(Option<T> option) {
        Optional<?> value = values.get(option.name());
        return value != null ? (Optional<T>) value : resolve(option);
    }

    /** Defaults depend on other options, so they are resolved on demand during construction. */
    private <T> Optional<T> resolve(Option<T> option) {
        String text = texts.get(option.name());
        Optional<T> value = Optional.empty();
        if (text != null) {
            value = Optional.of(option.parse(text));
        } else if (isAcceptedByTask(option)) {
            value = Optional.ofNullable(option.defaultValue().apply(this));
        }
        values.put(option.name(), value);
        value.map(option.type().formatter()).ifPresent(formatted -> texts.put(option.name(), formatted));
        return value;
    }

    /** Returns the value of an option that is set or has a default. */
    public <T> T get(Option<T> option) {
        return find(option).orElseThrow(() -> new IllegalStateException("--" + option.name() + " has no value"));
    }

    /** Returns the items of a list option, or none if it is unset. */
    public <T> List<T> getList(Option<List<T>> option) {
        return find(option).orElse(List.of());
    }

    public boolean has(Option<?> option) {
        return find(option).isPresent();
    }

    /** Returns whether the user chose the value, as opposed to the option being unset or defaulted. */
    public boolean isGiven(Option<?> option) {
        return givenNames.contains(option.name());
    }

    boolean isAcceptedByTask(Option<?> option) {
        List<TaskType> tasks = getTasksListing(option);
        return tasks.isEmpty() || tasks.contains(get(Options.TASK));
    }

    static List<TaskType> getTasksListing(Option<?> option) {
        return Options.TASK_TYPES.stream()
                .filter(task -> task.getOptions().stream()
                        .anyMatch(listed -> listed.name().equals(option.name())))
                .toList();
    }

    boolean isAutoOptimizer() {
        return get(Options.OPTIMIZER) == OptimizerType.AUTO;
    }

    Model createModel() {
        return get(Options.ARCHITECTURE).createModel(getList(Options.HIDDEN));
    }

    Loss createLoss() {
        return get(Options.LOSS).createLoss(this);
    }

    /** Returns the text of every option that has a value, sorted by name. */
    Map<String, String> getTexts() {
        return Collections.unmodifiableMap(texts);
    }

    Set<String> getGivenNames() {
        return givenNames;
    }
}

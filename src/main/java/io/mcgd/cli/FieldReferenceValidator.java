package io.mcgd.cli;

import static io.mcgd.base.InputException.require;

import io.mcgd.config.Option;
import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.FieldMapping;
import io.mcgd.data.SchemaObserver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Detects options that reference a field or class that has not occurred in the input. For example, a misspelt --ignore
 * would silently leak the target into the features.
 */
final class FieldReferenceValidator implements SchemaObserver {
    private static final Logger LOG = LoggerFactory.getLogger(FieldReferenceValidator.class);
    private static final long SAMPLES_BEFORE_WARNING = 1000;

    /** On a slow stream, the warning is logged this long after the first sample. */
    private static final Duration TIME_BEFORE_WARNING = Duration.ofSeconds(10);

    private static final int MAX_TRACKED_NAMES = 1000;
    private static final int MAX_DISPLAYED_NAMES = 30;

    private record FieldReference(String option, String field) {
        boolean matches(String name) {
            boolean requiresExactMatch = option.equals("key") || option.equals("weight");
            return requiresExactMatch ? name.equals(field) : FieldMapping.isWithin(name, field);
        }
    }

    private final TrainingConfig config;
    private final @Nullable TransitionFieldValidator transitionValidator;
    private final List<FieldReference> unmatchedReferences;
    private final Set<String> seenFields = new LinkedHashSet<>();
    private final Set<String> seenLabels = new LinkedHashSet<>();
    private boolean positiveMatched;

    // Accessed only by the training thread.
    private boolean started;
    private long startNanos;
    private boolean warned;

    FieldReferenceValidator(TrainingConfig config) {
        this.config = config;
        transitionValidator = config.getTask().learnsFromTransitions()
                ? new TransitionFieldValidator(config.getFieldMapping())
                : null;
        unmatchedReferences = new ArrayList<>(findReferences(config));
    }

    private static List<FieldReference> findReferences(TrainingConfig config) {
        return Stream.of(
                        toReferences(Options.WEIGHT, config.find(Options.WEIGHT).stream()),
                        toReferences(Options.KEY, config.find(Options.KEY).stream()),
                        toReferences(Options.IGNORE, config.getList(Options.IGNORE).stream()),
                        toReferences(Options.CATEGORICAL, config.getList(Options.CATEGORICAL).stream()),
                        toReferences(Options.NUMERIC, config.getList(Options.NUMERIC).stream()),
                        toReferences(Options.TEXT_FIELDS, config.getList(Options.TEXT_FIELDS).stream()),
                        toReferences(
                                Options.CROSS,
                                config.getList(Options.CROSS).stream().flatMap(pair -> Stream.of(pair.split(":")))))
                .flatMap(references -> references)
                .distinct()
                .toList();
    }

    private static Stream<FieldReference> toReferences(Option<?> option, Stream<String> fields) {
        return fields.map(field -> new FieldReference(option.name(), field));
    }

    /** Returns the job's field mapping, with this validator as its observer. */
    FieldMapping getFieldMapping() {
        return config.getFieldMapping().withObserver(this);
    }

    /** Returns the names by which the job refers to fields. */
    Stream<String> getReferencedFields() {
        return Stream.of(
                        config.find(Options.LABEL).stream(),
                        config.getLagFields().stream(),
                        findReferences(config).stream().map(FieldReference::field),
                        transitionValidator == null ? Stream.<String>empty() : transitionValidator.getImplicitFields())
                .flatMap(names -> names);
    }

    /** A header lists every field, so an option that matches no column is rejected immediately. */
    void validateColumns(List<String> columns, String file) {
        for (FieldReference reference : Stream.concat(
                        toReferences(Options.LABEL, config.find(Options.LABEL).stream()),
                        findReferences(config).stream())
                .toList()) {
            require(
                    columns.isEmpty()
                            || columns.stream()
                                    .anyMatch(column -> FieldMapping.isWithin(column, reference.field)
                                            || FieldMapping.isWithin(reference.field, column)),
                    "--%s names '%s', which %s lacks; its fields are %s.",
                    reference.option,
                    reference.field,
                    file,
                    formatNames(columns, reference.field));
        }
    }

    @Override
    public synchronized void onField(String name) {
        if (transitionValidator != null) {
            transitionValidator.onField(name);
        }
        if (!unmatchedReferences.isEmpty()) {
            unmatchedReferences.removeIf(reference -> reference.matches(name));
            trackName(seenFields, name.replaceFirst("\\.\\d+$", ""));
        }
    }

    @Override
    public synchronized void onLabel(String text, boolean positive) {
        positiveMatched |= positive;
        trackName(seenLabels, text);
    }

    private static void trackName(Set<String> seen, String name) {
        if (seen.size() < MAX_TRACKED_NAMES) {
            seen.add(name);
        }
    }

    void warnOnce(long sampleCount) {
        warnOnce(sampleCount, System.nanoTime(), LOG::warn);
    }

    /**
     * Emits the warnings once, after {@code SAMPLES_BEFORE_WARNING} samples or {@code TIME_BEFORE_WARNING}, by when
     * every name should have occurred.
     */
    void warnOnce(long sampleCount, long nowNanos, Consumer<String> warningConsumer) {
        if (!started && sampleCount > 0) {
            started = true;
            startNanos = nowNanos;
        }
        boolean due = sampleCount >= SAMPLES_BEFORE_WARNING || nowNanos - startNanos >= TIME_BEFORE_WARNING.toNanos();
        if (started && due && !warned) {
            warned = true;
            getWarnings().forEach(warning -> warningConsumer.accept("So far, " + warning));
        }
    }

    /** Returns one message for each referenced name that has not occurred, and one for unread transition fields. */
    synchronized List<String> getWarnings() {
        Stream<String> fieldWarnings = unmatchedReferences.stream()
                .filter(_ -> !seenFields.isEmpty())
                .map(reference -> "--%s names '%s', which no record has had; the fields seen are %s."
                        .formatted(reference.option, reference.field, formatNames(seenFields, reference.field)));
        return Stream.of(
                        fieldWarnings,
                        getPositiveLabelWarning().stream(),
                        getTransitionValidator().flatMap(TransitionFieldValidator::getWarning).stream())
                .flatMap(warnings -> warnings)
                .toList();
    }

    /** Returns empty unless the task learns from transitions. */
    Optional<TransitionFieldValidator> getTransitionValidator() {
        return Optional.ofNullable(transitionValidator);
    }

    /** Fails if no label matched --positive, because a single-class model is useless whatever its scores. */
    void requirePositiveLabelSeen() {
        Optional<String> warning = getPositiveLabelWarning();
        require(warning.isEmpty(), "%s", warning.orElse(""));
    }

    private synchronized Optional<String> getPositiveLabelWarning() {
        if (positiveMatched || seenLabels.isEmpty()) {
            return Optional.empty();
        }
        String positive = config.get(Options.POSITIVE);
        return Optional.of("--positive names '%s', which no label has matched; the labels seen include %s."
                .formatted(positive, formatNames(seenLabels, positive)));
    }

    /** Lists names similar to {@code requestedName} first, so that truncation does not omit them. */
    static String formatNames(Collection<String> names, String requestedName) {
        String lowerCase = requestedName.toLowerCase(Locale.ROOT);
        return names.stream()
                        .sorted(Comparator.comparing(name -> !isEitherPrefix(name.toLowerCase(Locale.ROOT), lowerCase)))
                        .limit(MAX_DISPLAYED_NAMES)
                        .map(name -> "%.80s".formatted(name.replaceAll("\\p{Cc}", " ")))
                        .collect(Collectors.joining(", "))
                + (names.size() > MAX_DISPLAYED_NAMES ? " and more" : "");
    }

    private static boolean isEitherPrefix(String first, String second) {
        return first.startsWith(second) || second.startsWith(first);
    }
}

package io.mcgd.cli;

import static io.mcgd.base.InputException.require;
import static io.mcgd.decode.TransitionReader.NEXT_PREFIX;
import static io.mcgd.decode.TransitionReader.OBSERVATION_FIELD;

import io.mcgd.data.FieldMapping;
import io.mcgd.decode.EpisodeFlag;
import io.mcgd.decode.TransitionReader;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Detects fields that a value or control job does not read, although they may identify the actor, end an episode or hold
 * the next observation. Thread-safe.
 */
final class TransitionFieldValidator {
    private static final String NEXT_OBSERVATION_FIELD = NEXT_PREFIX + OBSERVATION_FIELD;
    private static final Pattern NEXT_OBSERVATION_ALIAS =
            Pattern.compile("(?i)(next|new)_?(obs|observation|state)s?|(obs|observation|state)s?_?(next|tp1)");
    private static final int MAX_TRACKED_FIELDS = 30;

    private final FieldMapping fieldMapping;
    private final Set<String> unreadFields = new LinkedHashSet<>();
    private final Map<EpisodeFlag, String> flagFields = new EnumMap<>(EpisodeFlag.class);
    private boolean hasNextObservation;

    TransitionFieldValidator(FieldMapping fieldMapping) {
        this.fieldMapping = fieldMapping;
    }

    /** Returns the field names that the job reads without an option that names them. */
    Stream<String> getImplicitFields() {
        return Stream.concat(
                Stream.of(OBSERVATION_FIELD, NEXT_OBSERVATION_FIELD),
                TransitionReader.getStepFields(fieldMapping.targetType()).stream());
    }

    synchronized void onField(String name) {
        if (fieldMapping.ignored().stream().anyMatch(ignored -> FieldMapping.isWithin(name, ignored))) {
            return;
        }
        EpisodeFlag flag = EpisodeFlag.find(name);
        if (flag != null) {
            flagFields.putIfAbsent(flag, name);
        }
        hasNextObservation |= FieldMapping.isWithin(name, NEXT_OBSERVATION_FIELD);
        // A value job has no use for the action, which is nevertheless a standard field.
        boolean isKnown = flag != null
                || Stream.concat(getImplicitFields(), Stream.of("action", fieldMapping.label(), fieldMapping.key()))
                        .anyMatch(known -> known != null
                                && (FieldMapping.isWithin(name, known) || FieldMapping.isWithin(known, name)));
        if (!isKnown && unreadFields.size() < MAX_TRACKED_FIELDS) {
            unreadFields.add(name.replaceFirst("(?s)\\..*", ""));
        }
    }

    /** Returns a clause that lists the unread fields, or empty if there are none. */
    synchronized Optional<String> describeUnreadFields() {
        return unreadFields.isEmpty()
                ? Optional.empty()
                : Optional.of("these fields are not read: " + FieldReferenceValidator.formatNames(unreadFields, ""));
    }

    synchronized Optional<String> getWarning() {
        List<String> remedies = new ArrayList<>();
        findNextObservationError().ifPresent(remedies::add);
        if (fieldMapping.key() == null && !hasNextObservation) {
            remedies.add(
                    "if one identifies the actor, give it as --key, because records without a key form one trajectory");
        }
        if (flagFields.isEmpty()) {
            remedies.add("if one ends an episode, rename it to terminated or truncated");
        }
        return describeUnreadFields()
                .filter(_ -> !remedies.isEmpty())
                .map(fields -> fields + "; " + String.join("; ", remedies) + ". List the others in --ignore.");
    }

    /** Fails if the model would lack every next observation or every episode end that the input has. */
    synchronized void requireUsableFields(boolean hasRejections) {
        Optional<String> error = findNextObservationError();
        require(error.isEmpty(), "%s, or list it in --ignore to use each key's next obs.", error.orElse(""));
        require(
                !hasRejections || !flagFields.keySet().equals(Set.of(EpisodeFlag.DONE)),
                "%s does not distinguish termination from truncation, so no episode end was learned; rename it to terminated, or to truncated for a time limit.",
                flagFields.getOrDefault(EpisodeFlag.DONE, ""));
    }

    private Optional<String> findNextObservationError() {
        return unreadFields.stream()
                .filter(field -> !hasNextObservation
                        && NEXT_OBSERVATION_ALIAS.matcher(field).matches())
                .findFirst()
                .map(field -> "the next observation is read only from next_obs, so rename " + field);
    }
}

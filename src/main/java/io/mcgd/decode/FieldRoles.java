package io.mcgd.decode;

import io.mcgd.data.FieldMapping;
import io.mcgd.data.FieldType;
import io.mcgd.data.TargetType;
import io.mcgd.data.Typing;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves what the options say about a field path. */
record FieldRoles(FieldMapping fieldMapping) {
    private static final Pattern INDEX_SEGMENT = Pattern.compile("\\d+(\\..*)?");

    /** @param name {@code path}, or for a path within {@code next_obs} the corresponding one in {@code obs} */
    FieldNode.Role resolveRole(String path, String name) {
        if (path.equals(fieldMapping.label())) {
            return FieldNode.Role.LABEL;
        }
        if (path.equals(fieldMapping.weight())) {
            return FieldNode.Role.WEIGHT;
        }
        if (findLongestMatch(fieldMapping.ignored(), name) >= 0) {
            return FieldNode.Role.NONE;
        }
        boolean isObservation = FieldMapping.isWithin(name, TransitionReader.OBSERVATION_FIELD);
        if (fieldMapping.targetType().isTransition() && (!path.equals(name) || !isObservation)) {
            // Scoring has no label (reward) field and reads only the observation.
            boolean isTraining = fieldMapping.label() != null;
            if (!isTraining || !isObservation) {
                return isTraining && TransitionReader.isTransitionField(fieldMapping.targetType(), path)
                        ? FieldNode.Role.STEP
                        : FieldNode.Role.NONE;
            }
        }
        if (findDeclaredType(name) instanceof FieldType.Categorical) {
            return FieldNode.Role.CATEGORY;
        }
        return path.equals(fieldMapping.key()) ? FieldNode.Role.NONE : FieldNode.Role.FEATURE;
    }

    /** Returns the type from the option that names {@code name} or its nearest parent; null if none does. */
    @Nullable
    FieldType findDeclaredType(String name) {
        int categorical = findLongestMatch(fieldMapping.categorical(), name);
        int numeric = findLongestMatch(fieldMapping.typeOptions().numeric(), name);
        int text = findLongestMatch(fieldMapping.typeOptions().text(), name);
        if (categorical > Math.max(numeric, text)) {
            return FieldType.Categorical.PLAIN;
        }
        return numeric == text ? null : numeric > text ? FieldType.Numeric.PLAIN : new FieldType.Text();
    }

    /** Returns the length of the longest of {@code parents} that {@code name} is within, or -1. */
    private static int findLongestMatch(List<String> parents, String name) {
        int length = -1;
        for (String parent : parents) {
            length = FieldMapping.isWithin(name, parent) ? Math.max(length, parent.length()) : length;
        }
        return length;
    }

    /** Returns whether the type of {@code name} is in the schema. A lag of a class is spelled as its label is. */
    boolean isTyped(String name) {
        return fieldMapping.tileWidths().isEmpty()
                && !(fieldMapping.targetType() == TargetType.CLASS && name.startsWith(fieldMapping.label() + "_lag"));
    }

    /**
     * Returns whether a list in the field {@code name} is a set, because an option declares categories or text in it or in
     * its members. The positions in an observation are always significant.
     */
    boolean isSet(String name) {
        if (!hasFieldTyping() || fieldMapping.targetType().isTransition()) {
            return false;
        }
        FieldType declaredType = findDeclaredType(name);
        return (declaredType != null && !(declaredType instanceof FieldType.Numeric))
                || Stream.concat(fieldMapping.categorical().stream(), fieldMapping.typeOptions().text().stream())
                        .anyMatch(field -> field.startsWith(name + ".")
                                && !INDEX_SEGMENT
                                        .matcher(field.substring(name.length() + 1))
                                        .matches());
    }

    boolean isCrossed(String name) {
        return fieldMapping.crosses().stream()
                .anyMatch(cross ->
                        FieldMapping.isWithin(name, cross.first()) || FieldMapping.isWithin(name, cross.second()));
    }

    boolean hasFieldTyping() {
        return fieldMapping.typeOptions().typing() == Typing.FIELD;
    }
}

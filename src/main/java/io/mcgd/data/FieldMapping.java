package io.mcgd.data;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Assigns a role to each field of a record. Every field not named here is a feature, except in a transition, where only
 * {@code obs} is.
 *
 * @param label the label field; null if the format has its own label position, or if labels are not needed
 * @param positive the label of the positive class; null for the conventional pairs, such as 0 and 1
 * @param key the field that identifies a sample's trajectory; null to use the Kafka record's key
 * @param crosses pairs of fields whose interactions are added as features
 * @param tileWidths tile widths for the numeric features of an observation; empty to disable tile coding
 * @param observer notified of the fields and labels that occur in the input
 */
public record FieldMapping(
        TargetType targetType,
        @Nullable String label,
        @Nullable String positive,
        @Nullable String weight,
        @Nullable String key,
        List<String> ignored,
        List<String> categorical,
        TypeOptions typeOptions,
        List<Cross> crosses,
        List<Double> tileWidths,
        SchemaObserver observer) {
    /** Creates a mapping that types each value on its own, without tile coding or an observer. */
    public FieldMapping(
            TargetType targetType,
            @Nullable String label,
            @Nullable String positive,
            @Nullable String weight,
            @Nullable String key,
            List<String> ignored,
            List<String> categorical,
            List<Cross> crosses) {
        this(
                targetType,
                label,
                positive,
                weight,
                key,
                ignored,
                categorical,
                TypeOptions.PER_VALUE,
                crosses,
                List.of(),
                SchemaObserver.NONE);
    }

    public FieldMapping withObserver(SchemaObserver newObserver) {
        return new FieldMapping(
                targetType,
                label,
                positive,
                weight,
                key,
                ignored,
                categorical,
                typeOptions,
                crosses,
                tileWidths,
                newObserver);
    }

    /** Returns whether {@code field} equals {@code parent}, is nested in it, or is in the namespace of that name. */
    public static boolean isWithin(String field, String parent) {
        return field.startsWith(parent)
                && (field.length() == parent.length() || ".^".indexOf(field.charAt(parent.length())) >= 0);
    }

    public record Cross(String first, String second) {}
}

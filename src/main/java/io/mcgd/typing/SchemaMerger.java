package io.mcgd.typing;

import io.mcgd.data.DateOrder;
import io.mcgd.data.FieldSchema;
import io.mcgd.data.FieldType;
import java.util.LinkedHashMap;
import java.util.Map;

/** Merges the schemas of learners that each see a part of the values. Repeating a merge changes nothing. */
public final class SchemaMerger {
    private SchemaMerger() {}

    public static FieldSchema merge(FieldSchema first, FieldSchema second) {
        Map<String, FieldSchema.Field> fields = new LinkedHashMap<>(first.fields());
        second.fields().forEach((name, field) -> {
            if (fields.containsKey(name) || fields.size() < SchemaInference.MAX_FIELDS) {
                fields.merge(name, field, SchemaMerger::mergeFields);
            }
        });
        return new FieldSchema(fields, first.requiresFormat2() || second.requiresFormat2());
    }

    private static FieldSchema.Field mergeFields(FieldSchema.Field first, FieldSchema.Field second) {
        FieldType type = mergeTypes(first.type(), second.type());
        return new FieldSchema.Field(
                type, type.equals(second.type()) ? second.advice() : type.equals(first.type()) ? first.advice() : "");
    }

    /** Returns the type that needed more evidence, with the parameters of both. On a conflict, {@code first} wins. */
    static FieldType mergeTypes(FieldType first, FieldType second) {
        if (first instanceof FieldType.Numeric a && second instanceof FieldType.Numeric b) {
            return new FieldType.Numeric(
                    a.unit().isEmpty() ? b.unit() : a.unit(),
                    a.decimalSeparator().isEmpty() ? b.decimalSeparator() : a.decimalSeparator(),
                    a.hasText() || b.hasText());
        }
        if (first instanceof FieldType.Categorical a && second instanceof FieldType.Categorical b) {
            return new FieldType.Categorical(
                    a.isList() || b.isList(), a.isExact() || b.isExact(), a.hasNumbers() || b.hasNumbers());
        }
        if (first instanceof FieldType.Time a && second instanceof FieldType.Time b) {
            boolean takesSecondOrder =
                    a.dateOrder() == null || (a.dateOrder() == DateOrder.UNKNOWN && b.dateOrder() != null);
            return new FieldType.Time(
                    takesSecondOrder ? b.dateOrder() : a.dateOrder(),
                    a.numberFormat() == null ? b.numberFormat() : a.numberFormat());
        }
        FieldType winner = getRank(first) >= getRank(second) ? first : second;
        return winner instanceof FieldType.Numeric numeric
                ? new FieldType.Numeric(numeric.unit(), numeric.decimalSeparator(), true)
                : winner;
    }

    /** A numeric field keeps the categories of one that had no numbers, so it loses nothing by winning. */
    private static int getRank(FieldType type) {
        return switch (type) {
            case FieldType.Categorical categorical -> categorical.hasNumbers() ? 2 : 0;
            case FieldType.Numeric _ -> 1;
            case FieldType.DelimitedSet _ -> 3;
            case FieldType.Text _ -> 4;
            case FieldType.Time _ -> 5;
        };
    }
}

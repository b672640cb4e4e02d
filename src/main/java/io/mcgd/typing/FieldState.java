package io.mcgd.typing;

import static java.util.Objects.requireNonNullElse;

import io.mcgd.data.DateOrder;
import io.mcgd.data.FieldSchema;
import io.mcgd.data.FieldType;
import io.mcgd.data.FieldValue;
import io.mcgd.decode.Quantity;
import io.mcgd.decode.ValueSyntax;
import io.mcgd.state.StateSerializer;
import org.jspecify.annotations.Nullable;

/**
 * What is known about one field. Immutable, so that other threads can read it, and can test whether a value changes it.
 *
 * @param evidence null once the kind of type is settled
 * @param textEvidence the other text in a settled numeric field; null once that has been judged
 * @param sampleCount the number of samples with a value; saturates at {@link #MIN_SAMPLE_COUNT_TO_PUBLISH}
 * @param advice see {@link FieldSchema.Field#advice}
 */
record FieldState(
        FieldType type,
        @Nullable TypeEvidence evidence,
        @Nullable TypeEvidence textEvidence,
        SpellingTracker spellings,
        int sampleCount,
        boolean requiresFormat2,
        String advice) {
    /** The name of a rarer field may be data, such as an address that is the key of a map. */
    static final int MIN_SAMPLE_COUNT_TO_PUBLISH = 3;

    static final FieldState UNDECIDED = new FieldState(
            FieldType.Categorical.PLAIN, TypeEvidence.EMPTY, TypeEvidence.EMPTY, SpellingTracker.EMPTY, 0, false, "");

    static FieldState ofSettled(FieldType type, int sampleCount) {
        return new FieldState(type, null, TypeEvidence.EMPTY, SpellingTracker.EMPTY, sampleCount, false, "");
    }

    /** Returns the state of a field whose type comes from a warm start or from other learners. */
    static FieldState ofAdopted(FieldType type) {
        TypeEvidence evidence = type.equals(FieldType.Categorical.PLAIN) ? TypeEvidence.ESTABLISHED_WORDS : null;
        return new FieldState(
                type, evidence, TypeEvidence.EMPTY, SpellingTracker.EMPTY, MIN_SAMPLE_COUNT_TO_PUBLISH, false, "");
    }

    /** What does not change about a field: its name and the options. */
    record Context(String name, NameHints hints, boolean isDeclared, DateOrder dateOrder) {}

    /** Returns the state after {@code value}; this instance if it changes nothing. */
    @SuppressWarnings("ReferenceEquality") // Unchanged parts keep their identity, which is cheaper to compare.
    FieldState add(FieldValue value, Context context) {
        FieldType newType = type;
        TypeEvidence newEvidence = evidence == null ? null : evidence.add(value, context.hints());
        String newAdvice = advice;
        if (newEvidence != null && newEvidence != evidence) {
            newType = applyEvidence(newEvidence.getType(), context);
            newAdvice = newEvidence.getAdvice(context.name());
            newEvidence = newEvidence.isConclusive(context.hints()) ? null : newEvidence;
        }
        TypeEvidence newTextEvidence = textEvidence;
        if (evidence == null
                && textEvidence != null
                && newType instanceof FieldType.Numeric numeric
                && numeric.hasText()
                && isOtherText(value, numeric)) {
            newTextEvidence = textEvidence.add(value, context.hints());
            if (newTextEvidence.isVaried()) {
                String unit = newTextEvidence.getType() instanceof FieldType.Numeric quantities
                                && numeric.unit().isEmpty()
                        ? quantities.unit()
                        : "";
                if (unit.isEmpty() || unit.equals("%") || Quantity.isMultiplier(unit)) {
                    newAdvice =
                            "%s began with numbers and now has varied text, which is read as categories; write one notation, or name it in --categorical or --text."
                                    .formatted(context.name());
                } else {
                    newType = new FieldType.Numeric(unit, numeric.decimalSeparator(), true);
                }
                newTextEvidence = null;
            }
        }
        newType = TypeRefiner.refine(newType, value, context.isDeclared() && sampleCount < MIN_SAMPLE_COUNT_TO_PUBLISH);
        int newSampleCount = Math.min(sampleCount + (value.isFirstInSample ? 1 : 0), MIN_SAMPLE_COUNT_TO_PUBLISH);
        SpellingTracker newSpellings = spellings;
        if (newType instanceof FieldType.Categorical categorical
                && categorical.hasNumbers()
                && !categorical.isExact()
                && ValueSyntax.isDecimal(value)) {
            SpellingTracker added = spellings.add(value);
            newType = added == null ? new FieldType.Categorical(categorical.isList(), true, true) : newType;
            newSpellings = requireNonNullElse(added, SpellingTracker.EMPTY);
        }
        if (newType == type
                && newEvidence == evidence
                && newSpellings == spellings
                && newTextEvidence == textEvidence
                && newSampleCount == sampleCount) {
            return this;
        }
        return new FieldState(
                newType,
                newEvidence,
                newTextEvidence,
                newSpellings,
                newSampleCount,
                requiresFormat2 && newType.getClass() == type.getClass(),
                newAdvice);
    }

    private static boolean isOtherText(FieldValue value, FieldType.Numeric type) {
        if (ValueSyntax.isDecimal(value)) {
            return false;
        }
        Quantity quantity = Quantity.parse(value);
        return quantity == null
                || !(quantity.unit().isEmpty() || quantity.unit().equals(type.unit()));
    }

    /** Returns {@code inferred}, with the parameters that earlier values have given the same kind of type. */
    private FieldType applyEvidence(FieldType inferred, Context context) {
        if (inferred.getClass() == type.getClass()) {
            return SchemaMerger.mergeTypes(inferred, type);
        }
        return inferred instanceof FieldType.Time && context.dateOrder() != DateOrder.UNKNOWN
                ? new FieldType.Time(context.dateOrder(), null)
                : inferred;
    }

    FieldState withFormat2() {
        return requiresFormat2
                ? this
                : new FieldState(type, evidence, textEvidence, spellings, sampleCount, true, advice);
    }

    /** Returns the state with the type that the job's learners have agreed on. */
    FieldState withMergedType(FieldType merged) {
        return new FieldState(
                merged,
                merged.getClass() == type.getClass() ? evidence : null,
                textEvidence,
                spellings,
                MIN_SAMPLE_COUNT_TO_PUBLISH,
                requiresFormat2,
                advice);
    }

    FieldSchema.Field toField(String name) {
        return new FieldSchema.Field(
                type,
                type instanceof FieldType.Time time && time.dateOrder() == DateOrder.UNKNOWN
                        ? "no date in %s has shown whether the day or the month is first, so neither is a feature yet; set --date-order dmy or mdy."
                                .formatted(name)
                        : advice);
    }

    /** Saves this instance, or returns the loaded one. */
    FieldState serialize(StateSerializer serializer) {
        return new FieldState(
                FieldSchema.serializeType(type, serializer),
                serializeEvidence(evidence, serializer),
                serializeEvidence(textEvidence, serializer),
                spellings.serialize(serializer),
                serializer.readOrWrite(sampleCount),
                serializer.readOrWrite(requiresFormat2),
                serializer.readOrWrite(advice));
    }

    private static @Nullable TypeEvidence serializeEvidence(
            @Nullable TypeEvidence evidence, StateSerializer serializer) {
        return serializer.readOrWrite(evidence != null)
                ? requireNonNullElse(evidence, TypeEvidence.EMPTY).serialize(serializer)
                : null;
    }
}

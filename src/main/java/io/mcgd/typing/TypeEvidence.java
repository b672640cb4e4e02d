package io.mcgd.typing;

import static java.util.Objects.requireNonNullElse;

import io.mcgd.data.FieldType;
import io.mcgd.data.FieldValue;
import io.mcgd.decode.Quantity;
import io.mcgd.decode.ValueSyntax;
import io.mcgd.state.StateSerializer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Currency;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The first distinct values of a field, as hashes and shapes, and the type that they indicate. Each value counts once, so
 * that a repeated placeholder cannot outvote the real values. Immutable.
 */
final class TypeEvidence {
    static final TypeEvidence EMPTY = new TypeEvidence(new long[0], List.of(), 0, 0, false);

    private static final int MAX_DISTINCT_VALUES = 32;
    /** An identifier is a category only if it recurs, which takes more values to observe. */
    private static final int MAX_DISTINCT_IDENTIFIERS = 512;
    /** Most fields are numeric. Settling them early keeps decoding parallel when new fields keep appearing. */
    private static final int DISTINCT_MEASUREMENTS_TO_SETTLE = 3;

    private static final int REPETITIONS_TO_SETTLE = 32;
    private static final int MAX_PLACEHOLDERS = 2;
    private static final Pattern LETTER_PREFIX = Pattern.compile("[A-Z]{3}(?= \\d)");
    /** With fewer distinct values, categories describe a field as well as units, words or set members do. */
    private static final int MIN_DISTINCT_VALUES_TO_SPLIT = 8;

    private static final double MIN_CURRENCY_SHARE = 0.75;
    private static final double MIN_TIME_SHARE_OF_NUMBERS = 0.8;
    private static final double MIN_DELIMITED_SHARE = 0.25;
    private static final double MIN_CODE_SHARE = 0.25;

    /** The evidence for a field that a warm start has as categories without numbers, which may have been placeholders. */
    static final TypeEvidence ESTABLISHED_WORDS = new TypeEvidence(
            new long[1], List.of(new Observation(ValueShape.OTHER, "")), 0, REPETITIONS_TO_SETTLE, false);

    /** @param unit empty unless the value is a quantity with a unit */
    private record Observation(ValueShape shape, String unit) {
        boolean isQuantity() {
            return shape == ValueShape.AMOUNT || shape == ValueShape.QUANTITY;
        }
    }

    private final long[] hashes;
    private final List<Observation> observations;
    // The number of values that equalled an earlier one: of numbers and codes, and of words.
    private final int repeatCount;
    private final int wordRepeatCount;

    private final boolean hasRepeatedIdentifier;
    private final FieldType type;

    private TypeEvidence(
            long[] hashes,
            List<Observation> observations,
            int repeatCount,
            int wordRepeatCount,
            boolean hasRepeatedIdentifier) {
        this.wordRepeatCount = wordRepeatCount;
        this.hashes = hashes;
        this.observations = observations;
        this.repeatCount = repeatCount;
        this.hasRepeatedIdentifier = hasRepeatedIdentifier;
        type = inferType();
    }

    /** Returns this instance if {@code value} adds nothing. */
    TypeEvidence add(FieldValue value, NameHints hints) {
        long hash = value.computeHash();
        for (int i = 0; i < hashes.length; i++) {
            if (hashes[i] == hash) {
                return addRepetition(observations.get(i).shape(), hints);
            }
        }
        Quantity quantity = ValueSyntax.isDecimal(value) || hasNonCurrencyPrefix(value) ? null : Quantity.parse(value);
        long[] newHashes = Arrays.copyOf(hashes, hashes.length + 1);
        newHashes[hashes.length] = hash;
        List<Observation> newObservations = new ArrayList<>(observations);
        newObservations.add(
                new Observation(ValueShape.of(value, quantity, hints), quantity == null ? "" : quantity.unit()));
        return new TypeEvidence(newHashes, newObservations, repeatCount, wordRepeatCount, hasRepeatedIdentifier);
    }

    /** Returns whether {@code value}, like the flight DLH 400, starts with three capitals that are no ISO 4217 code. */
    private static boolean hasNonCurrencyPrefix(FieldValue value) {
        Matcher matcher = LETTER_PREFIX.matcher(value.getText());
        return matcher.lookingAt()
                && Currency.availableCurrencies()
                        .noneMatch(currency -> currency.getCurrencyCode().equals(matcher.group()));
    }

    /**
     * Repeated numbers settle a field, so that a later incident cannot change its type. Repeated words only rule out text and
     * sets: they may be placeholders, and they stay categories if the field becomes numeric or a time.
     */
    private TypeEvidence addRepetition(ValueShape shape, NameHints hints) {
        boolean isTimePlaceholder = hints.isTime() && shape == ValueShape.SHORT_INTEGER && count(shape) == 1;
        if ((shape.isNumber() && !isTimePlaceholder) || shape == ValueShape.CODE) {
            return new TypeEvidence(
                    hashes, observations, repeatCount + 1, wordRepeatCount, count(ValueShape.IDENTIFIER) > 0);
        }
        return shape == ValueShape.OTHER && wordRepeatCount < REPETITIONS_TO_SETTLE && count(shape) > MAX_PLACEHOLDERS
                ? new TypeEvidence(hashes, observations, repeatCount, wordRepeatCount + 1, hasRepeatedIdentifier)
                : this;
    }

    /** Returns the type with the parameters that the shapes determine. The others are at their defaults. */
    FieldType getType() {
        return type;
    }

    private FieldType inferType() {
        int total = observations.size();
        int numberCount = count(observation -> observation.shape().isNumber());
        int timeCount = count(ValueShape.TIME);
        // Short integers are placeholders such as 0 and -1.
        if (2 * timeCount >= total - count(ValueShape.SHORT_INTEGER)
                && timeCount > 0
                && timeCount
                        >= MIN_TIME_SHARE_OF_NUMBERS * (timeCount + numberCount - count(ValueShape.SHORT_INTEGER))) {
            return new FieldType.Time(null, null);
        }
        String unit = findDominantUnit();
        int quantityCount =
                unit == null ? 0 : count(observation -> observation.isQuantity() && isInUnit(observation, unit));
        int numericCount = numberCount + quantityCount;
        boolean hasFractions = count(ValueShape.FRACTION) > 0;
        boolean hasIdentifiers = !hasFractions
                && (hasRepeatedIdentifier
                        || (count(ValueShape.CODE) > quantityCount
                                && count(ValueShape.CODE) >= MIN_CODE_SHARE * total));
        if (numericCount > 0 && !hasIdentifiers && 2 * (numericCount + (hasFractions ? 1 : 0)) >= total) {
            return new FieldType.Numeric(requireNonNullElse(unit, ""), "", numericCount < total);
        }
        boolean canSplit = isVaried() && wordRepeatCount < REPETITIONS_TO_SETTLE;
        if (canSplit && count(ValueShape.DELIMITED) >= MIN_DELIMITED_SHARE * total) {
            return new FieldType.DelimitedSet();
        }
        if (canSplit && 2 * count(ValueShape.SENTENCE) >= total) {
            return new FieldType.Text();
        }
        return new FieldType.Categorical(false, false, numberCount + timeCount > 0);
    }

    /** Returns whether there are too many distinct values for placeholders. */
    boolean isVaried() {
        return observations.size() >= MIN_DISTINCT_VALUES_TO_SPLIT;
    }

    /** Returns the unit of most quantities, which may be empty; null if they do not agree or are too few to tell. */
    private @Nullable String findDominantUnit() {
        List<Observation> quantities =
                observations.stream().filter(Observation::isQuantity).toList();
        // Beside plain numbers, the scale is unclear: consider 900 and 1.2k, or 0.5 and 50%.
        boolean hasPlainNumbers = count(observation -> observation.shape().isNumber()) > 1;
        boolean hasAmounts = count(ValueShape.AMOUNT) > 0;
        int minCount = count(observation -> observation.unit().equals("%")) > 0 ? 1 : MIN_DISTINCT_VALUES_TO_SPLIT;
        if (!hasAmounts
                && (quantities.size() < minCount
                        || (hasPlainNumbers
                                && quantities.stream()
                                        .anyMatch(quantity -> !quantity.unit().isEmpty())))) {
            return null;
        }
        return quantities.stream()
                .map(Observation::unit)
                .sorted(Comparator.comparing(String::isEmpty))
                .filter(unit -> quantities.stream()
                                .filter(quantity -> isInUnit(quantity, unit))
                                .count()
                        >= (hasAmounts ? MIN_CURRENCY_SHARE : 1) * quantities.size())
                .findFirst()
                .orElse(null);
    }

    private static boolean isInUnit(Observation quantity, String unit) {
        return quantity.unit().isEmpty() || quantity.unit().equals(unit);
    }

    /** Returns whether further values are no longer considered. */
    boolean isConclusive(NameHints hints) {
        int total = observations.size();
        if (!(type instanceof FieldType.Numeric)) {
            return total >= MAX_DISTINCT_VALUES
                    || repeatCount >= REPETITIONS_TO_SETTLE
                    || (hasRepeatedIdentifier && type instanceof FieldType.Categorical);
        }
        if (hasOnlyUniqueIdentifiers()) {
            return total >= MAX_DISTINCT_IDENTIFIERS;
        }
        boolean hasOnlyMeasurements =
                !hints.isTime() && count(ValueShape.FRACTION) + count(ValueShape.SHORT_INTEGER) == total;
        return repeatCount >= REPETITIONS_TO_SETTLE
                || total >= (hasOnlyMeasurements ? DISTINCT_MEASUREMENTS_TO_SETTLE : MAX_DISTINCT_VALUES);
    }

    private boolean hasOnlyUniqueIdentifiers() {
        return count(ValueShape.IDENTIFIER) > 0 && count(ValueShape.FRACTION) == 0 && repeatCount == 0;
    }

    /** Returns what the values could not decide about the field {@code name}; empty if nothing. */
    String getAdvice(String name) {
        int total = observations.size();
        if (total >= MAX_DISTINCT_VALUES && type instanceof FieldType.Numeric && hasOnlyUniqueIdentifiers()) {
            return "%s looks like an identifier, but no value has recurred, so it is read as a number; name it in --ignore, --categorical or --numeric."
                    .formatted(name);
        }
        if (!(type instanceof FieldType.Time)
                && findDominantUnit() == null
                && count(Observation::isQuantity) >= MIN_DISTINCT_VALUES_TO_SPLIT) {
            return "%s has numbers in several units, which are read as categories; convert them to one unit, or name it in --categorical."
                    .formatted(name);
        }
        return "";
    }

    private int count(ValueShape shape) {
        return count(observation -> observation.shape() == shape);
    }

    private int count(Predicate<Observation> condition) {
        int count = 0;
        for (Observation observation : observations) {
            count += condition.test(observation) ? 1 : 0;
        }
        return count;
    }

    /** Saves this instance, or returns the loaded one. */
    TypeEvidence serialize(StateSerializer serializer) {
        long[] storedHashes = serializer.readOrWrite(hashes);
        List<Observation> stored = new ArrayList<>();
        for (int i = 0; i < storedHashes.length; i++) {
            Observation observation =
                    serializer.isLoading() ? new Observation(ValueShape.OTHER, "") : observations.get(i);
            stored.add(new Observation(
                    serializer.readOrWrite(observation.shape(), List.of(ValueShape.values())),
                    serializer.readOrWrite(observation.unit())));
        }
        return new TypeEvidence(
                storedHashes,
                stored,
                serializer.readOrWrite(repeatCount),
                serializer.readOrWrite(wordRepeatCount),
                serializer.readOrWrite(hasRepeatedIdentifier));
    }
}

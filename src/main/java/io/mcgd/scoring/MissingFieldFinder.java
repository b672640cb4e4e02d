package io.mcgd.scoring;

import io.mcgd.data.FeatureList;
import io.mcgd.data.FieldType;
import io.mcgd.data.HashedName;
import io.mcgd.data.Sample;
import io.mcgd.features.FeatureIndex;
import io.mcgd.snapshot.Snapshot;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the fields that a model uses and a sample lacks. Thread-safe. */
public final class MissingFieldFinder {
    /** Only the first fields are reported, since a model of optional fields may have thousands. */
    private static final int MAX_FIELDS = Long.SIZE;

    private static final Pattern DERIVED_NAME = Pattern.compile("^\\?|\\*|\\?(missing|present)$|^tile\\d=");
    private static final Pattern SUFFIX = Pattern.compile("\\.(hour|weekday|month)=.*|=.*|\\.\\d+$", Pattern.DOTALL);
    private static final List<String> PREFIX_ENDINGS = List.of("", "=", ".0", ".hour=", ".weekday=", ".month=");
    private static final int MAX_SCANNED_NAMES = 1024;

    private final Snapshot snapshot;
    private final SnapshotTyper typer;
    private final List<String> fields;
    /** The hashes of the names and prefixes that show a field to be present, sorted, with one bit for that field. */
    private final long[] prefixHashes;

    private final long[] fieldBits;

    public MissingFieldFinder(Snapshot snapshot) {
        this.snapshot = snapshot;
        typer = new SnapshotTyper(snapshot);
        fields = snapshot.config().getFeatureConfig().sparse() ? List.of() : listFields(snapshot);
        Map<Long, Long> bitsByHash = new TreeMap<>();
        for (int index = 0; index < fields.size(); index++) {
            for (String ending : PREFIX_ENDINGS) {
                bitsByHash.merge(
                        HashedName.of(fields.get(index) + ending).hash(),
                        1L << index,
                        (first, second) -> first | second);
            }
        }
        prefixHashes = bitsByHash.keySet().stream().mapToLong(Long::longValue).toArray();
        fieldBits = bitsByHash.values().stream().mapToLong(Long::longValue).toArray();
    }

    private static List<String> listFields(Snapshot snapshot) {
        Stream<String> featureFields = snapshot.model().features().getFeatureIndex().getNames().stream()
                .limit(MAX_SCANNED_NAMES)
                .filter(name -> !DERIVED_NAME.matcher(name).find())
                .map(name -> SUFFIX.matcher(name).replaceFirst(""));

        List<String> lagFields = snapshot.config().getLagFields();
        return Stream.concat(lagFields.stream(), featureFields)
                .distinct()
                .filter(field -> !mayBeEmpty(snapshot.schema().findType(field)))
                .limit(MAX_FIELDS)
                .toList();
    }

    private static boolean mayBeEmpty(@Nullable FieldType type) {
        return type instanceof FieldType.Text
                || type instanceof FieldType.DelimitedSet
                || (type instanceof FieldType.Categorical categorical && categorical.isList());
    }

    /** Returns the fields without a value in {@code sample}, which includes its lags. */
    List<String> findMissingFields(Sample sample) {
        long missingBits = fields.isEmpty() ? 0 : -1L >>> (MAX_FIELDS - fields.size());
        for (int entry = sample.categoriesFrom; entry < sample.categoriesTo && missingBits != 0; entry++) {
            missingBits &= ~getFieldBits(sample.categories.getPrefixHash(entry));
        }
        for (int entry = sample.numbersFrom; entry < sample.numbersTo && missingBits != 0; entry++) {
            missingBits &= ~getFieldBits(sample.numbers.getHashes()[entry]);
        }
        return missingBits == 0
                ? List.of()
                : BitSet.valueOf(new long[] {missingBits}).stream()
                        .mapToObj(fields::get)
                        .toList();
    }

    private long getFieldBits(long prefixHash) {
        int index = Arrays.binarySearch(prefixHashes, prefixHash);
        return index < 0 ? 0 : fieldBits[index];
    }

    public boolean isFor(Snapshot other) {
        return snapshot.model().features().equals(other.model().features());
    }

    /** Returns why {@code sample} cannot be meant for this model, if none of its fields is one that the model uses. */
    public Optional<String> findMismatch(Sample sample) {
        boolean hasModelField = sample.hasEmptyModelField
                || sample.isLabelled()
                || snapshot.config().getFeatureConfig().sparse()
                || snapshot.model().features().getFeatureIndex().getFeatureCount() == 1
                || findMissingFields(sample).size() < fields.size()
                || hasModelField(sample.numbers, sample.numbersFrom, sample.numbersTo)
                || hasModelField(sample.categories, sample.categoriesFrom, sample.categoriesTo);
        if (hasModelField) {
            return Optional.empty();
        }
        List<String> expected = fields.isEmpty()
                ? snapshot.schema().fields().keySet().stream().limit(MAX_FIELDS).toList()
                : fields;
        return Optional.of("the record has none of the model's fields, which include " + String.join(", ", expected));
    }

    private boolean hasModelField(FeatureList features, int from, int to) {
        FeatureIndex featureIndex = snapshot.model().features().getFeatureIndex();
        return IntStream.range(from, to)
                        .anyMatch(entry -> featureIndex.isNamed(featureIndex.indexOf(features.getHashes()[entry])))
                || IntStream.range(from, to)
                        .limit(MAX_FIELDS)
                        .anyMatch(entry -> typer.isModelField(
                                SUFFIX.matcher(features.getName(entry)).replaceFirst("")));
    }
}
